// Runs the patched core beside a coprocessor that subtracts. A defined instruction must reach it, and
// an undefined one must trap. It prints PASS, or stops with an error.
module vk_cv32e40p_tb #(
    parameter int unsigned Opcode = 'h77
);

  localparam logic [31:0] Start = 12, IllegalInstruction = 2;
  localparam logic [31:0] Program[9] = '{
    32'h342022F3,           // csrr t0, mcause       the trap vector
    32'h00502023,           // sw t0, 0(zero)
    32'h0000006F,           // 1: j 1b
    32'h3E800293,           // addi t0, zero, 1000   the start
    32'h03A00313,           // addi t1, zero, 58
    32'h1062A500 | Opcode,  // KeccakShift a0, t0, t1
    32'h00A02023,           // sw a0, 0(zero)
    32'h1062F500 | Opcode,  // funct3 7, which is not defined
    32'h0000006F            // 2: j 2b
  };

  logic clk_i = 1'b0, rst_ni = 1'b0;
  initial forever #5 clk_i = !clk_i;

  logic instr_req_o, instr_rvalid_i, data_req_o, data_rvalid_i, apu_req_o;
  logic [31:0] instr_addr_o, instr_rdata_i, data_wdata_o, rs1, rs2, unused_operand;
  logic [9:0] instruction;
  logic [4:0] unused_flags;

  // verilator lint_off PINCONNECTEMPTY
  cv32e40p_core #(
      .CUSTOM(2),
      .CUSTOM_OPCODE(7'(Opcode))
  ) u_dut (
      .boot_addr_i(Start), .fetch_enable_i(1'b1),
      .mtvec_addr_i('0), .dm_halt_addr_i('0), .dm_exception_addr_i('0), .hart_id_i('0),
      .pulp_clock_en_i(1'b0), .scan_cg_en_i(1'b0), .irq_i('0), .debug_req_i(1'b0),
      .instr_gnt_i(instr_req_o), .data_gnt_i(data_req_o), .data_rdata_i('0),
      .apu_operands_o({unused_operand, rs2, rs1}), .apu_flags_o({unused_flags, instruction}),
      .apu_gnt_i(apu_req_o), .apu_rvalid_i(apu_req_o), .apu_result_i(rs1 - rs2), .apu_flags_i('0),
      .data_we_o(), .data_be_o(), .data_addr_o(), .apu_busy_o(), .apu_op_o(), .irq_ack_o(),
      .irq_id_o(), .debug_havereset_o(), .debug_running_o(), .debug_halted_o(), .core_sleep_o(),
      .*
  );
  // verilator lint_on PINCONNECTEMPTY

  logic [63:0] stored = '0;  // the last two words
  int requests = 0;
  always @(posedge clk_i) begin
    {instr_rvalid_i, data_rvalid_i} <= {instr_req_o, data_req_o};
    instr_rdata_i <= instr_addr_o / 4 < $size(Program) ? Program[instr_addr_o/4] : '0;
    if (data_req_o) stored <= {stored[31:0], data_wdata_o};
    if (apu_req_o) begin
      requests <= requests + 1;
      if (instruction !== vk_isa_pkg::KeccakShift) $fatal(1, "the port named %h", instruction);
    end
  end

  initial begin
    repeat (2) @(negedge clk_i);
    rst_ni = 1'b1;
    repeat (100) @(negedge clk_i);
    if (requests != 1) $fatal(1, "the port had %0d requests", requests);
    if (stored !== {32'd1000 - 32'd58, IllegalInstruction}) $fatal(1, "the core stored %h", stored);
    $display("PASS");
    $finish;
  end

endmodule
