// The CV32E40P as RV32IMC, with one interrupt and no debugger. Custom instructions leave by its APU
// port, which hardware/patches connects.
module vk_core
  import vk_system_pkg::*;
#(
    parameter int unsigned Config = ConfigMasked,
    parameter int unsigned Opcode = DefaultOpcode
) (
    input logic clk_i,
    input logic rst_ni,

    // One cycle is enough: the request then waits until the core takes it.
    input logic irq_i,

    output request_t  fetch_o,
    input  logic      fetch_gnt_i,
    input  response_t fetched_i,

    output request_t  data_o,
    input  logic      data_gnt_i,
    input  response_t data_i,
    input  logic      data_waiting_i,

    // Each custom instruction is presented once, and stays until it is done.
    output logic        custom_req_o,
    output logic [ 6:0] funct7_o,
    output logic [ 2:0] funct3_o,
    output logic [31:0] rs1_o,
    output logic [31:0] rs2_o,
    input  logic        custom_done_i,
    input  logic [31:0] custom_result_i
);

  localparam int unsigned MachineExternalInterrupt = 11;

  // Any other would take the place of standard instructions.
  if (!(Opcode inside {DefaultOpcode, 'h0B, 'h2B, 'h5B, 'h7B})) begin : gen_bad_opcode
    $fatal(1, "Opcode must be 0x77, or a custom opcode: 0x0B, 0x2B, 0x5B or 0x7B");
  end

  logic apu_req, apu_done, irq_q, irq_taken;
  logic [31:0] unused_operand;
  logic [4:0] unused_flags, unused_irq_id;
  logic [5:0] unused_op;
  logic [4:0] unused_status;

  // While a load or store waits, the core cannot retire the next instruction and repeats its
  // request. An instruction with state would run twice, so it is held back until then.
  assign custom_req_o = apu_req && !data_waiting_i;
  assign apu_done = custom_req_o && custom_done_i;

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) irq_q <= 1'b0;
    else irq_q <= irq_i || (irq_q && !irq_taken);
  end

  assign fetch_o.we = 1'b0;
  assign fetch_o.be = '1;
  assign fetch_o.wdata = '0;

  cv32e40p_core #(
      .CUSTOM(Config),
      .CUSTOM_OPCODE(7'(Opcode)),
      .NUM_MHPMCOUNTERS(0)
  ) u_cv32e40p (
      .clk_i,
      .rst_ni,
      .pulp_clock_en_i    (1'b0),
      .scan_cg_en_i       (1'b0),
      .boot_addr_i        (BootAddress),
      .mtvec_addr_i       (TrapAddress),
      .dm_halt_addr_i     (TrapAddress),
      .dm_exception_addr_i(TrapAddress),
      .hart_id_i          ('0),

      .instr_req_o   (fetch_o.req),
      .instr_addr_o  (fetch_o.addr),
      .instr_gnt_i   (fetch_gnt_i),
      .instr_rvalid_i(fetched_i.rvalid),
      .instr_rdata_i (fetched_i.rdata),

      .data_req_o   (data_o.req),
      .data_we_o    (data_o.we),
      .data_be_o    (data_o.be),
      .data_addr_o  (data_o.addr),
      .data_wdata_o (data_o.wdata),
      .data_gnt_i,
      .data_rvalid_i(data_i.rvalid),
      .data_rdata_i (data_i.rdata),

      .apu_req_o     (apu_req),
      .apu_operands_o({unused_operand, rs2_o, rs1_o}),
      .apu_flags_o   ({unused_flags, funct7_o, funct3_o}),
      .apu_op_o      (unused_op),
      .apu_busy_o    (unused_status[0]),
      .apu_gnt_i     (apu_done),
      .apu_rvalid_i  (apu_done),
      .apu_result_i  (custom_result_i),
      .apu_flags_i   ('0),

      .irq_i            (32'(irq_q) << MachineExternalInterrupt),
      .irq_ack_o        (irq_taken),
      .irq_id_o         (unused_irq_id),
      .debug_req_i      (1'b0),
      .debug_havereset_o(unused_status[2]),
      .debug_running_o  (unused_status[3]),
      .debug_halted_o   (unused_status[4]),
      .fetch_enable_i   (1'b1),
      .core_sleep_o     (unused_status[1])
  );

endmodule
