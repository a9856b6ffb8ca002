// Drives vk_accelerators as a core would: a Keccak permutation, a scaling on the NTT unit, a
// stream and a zeroize. It prints PASS, or stops with an error. Inputs change on the falling edge.
module vk_accelerators_tb #(
    parameter int Masked = 1
);
  import vk_isa_pkg::*;

  localparam logic [63:0] FirstLane = 64'hF125_8F79_40E1_DDE7;  // of Keccak-f[1600] of zeros
  localparam int StateWords = 50, Rounds = 24, Shares = Masked != 0 ? 2 : 1;
  localparam int Q = 3329;

  logic clk_i = 1'b0, rst_ni = 1'b0;
  initial forever #5 clk_i = !clk_i;

  logic zeroize_i = 1'b0, req_i = 1'b0, bus_req_i = 1'b0, bus_we_i = 1'b0;
  logic zeroizing_o, done_o, entropy_ready_o, bus_gnt_o, bus_rvalid_o;
  logic [6:0] funct7_i;
  logic [2:0] funct3_i;
  logic [15:0] bus_addr_i;
  logic [31:0] rs1_i, rs2_i, result_o, bus_wdata_i, bus_rdata_o, entropy_i = '0;

  logic streaming_o, near_o, memory_req_o, memory_we_o, memory_rvalid_i = 1'b0;
  logic [15:0] memory_be_o;
  logic [31:4] memory_addr_o;
  logic [127:0] memory_wdata_o, memory_rdata_i, stored_q;

  vk_accelerators #(.Masked(Masked != 0)) u_dut (.entropy_valid_i(1'b1), .memory_gnt_i(1'b1), .*);

  // A memory in which each word is its line's address. It keeps the last line that is stored.
  always @(posedge clk_i) begin
    {memory_rvalid_i, memory_rdata_i} <= {memory_req_o, {4{memory_addr_o, 4'd0}}};
    if (streaming_o && near_o && memory_req_o && memory_we_o && &memory_be_o) begin
      stored_q <= memory_wdata_o;
    end
  end

  always @(posedge clk_i) if (entropy_ready_o) entropy_i <= $urandom;

  // What the latest rising edge saw.
  logic done_q, granted_q;
  logic [31:0] result_q;
  always @(posedge clk_i) {done_q, granted_q, result_q} <= {done_o, bus_gnt_o, result_o};

  task automatic execute(instruction_e instruction, logic [31:0] rs1 = '0, logic [31:0] rs2 = '0);
    {req_i, funct7_i, funct3_i, rs1_i, rs2_i} = {1'b1, instruction, rs1, rs2};
    @(negedge clk_i);
    while (!done_q) @(negedge clk_i);
    {req_i, rs1_i, rs2_i} = '0;
  endtask

  task automatic transfer(logic write, logic [15:0] address, logic [31:0] word = '0);
    {bus_req_i, bus_we_i, bus_addr_i, bus_wdata_i} = {1'b1, write, address, word};
    @(negedge clk_i);
    while (!granted_q) @(negedge clk_i);
    {bus_req_i, bus_wdata_i} = '0;
    if (!bus_rvalid_o) $fatal(1, "no response followed a grant");
  endtask

  task automatic check_keccak();
    logic [31:0] mask = Masked != 0 ? $urandom : '0;
    logic [63:0] lane = '0;
    if (Masked != 0) repeat (8) execute(MaskSeed);
    for (int share = 0; share < Shares; share++) begin
      if (Masked != 0) execute(ShareOpen, '0, share);
      repeat (StateWords) execute(KeccakShift, mask);
    end
    if (Masked != 0) execute(ChiRefresh);
    for (int round = 0; round < Rounds; round++) begin
      if (Masked != 0) execute(KeccakLinear);
      execute(Masked != 0 ? ChiCompute : KeccakRound, '0, round);
    end
    for (int share = 0; share < Shares; share++) begin
      if (Masked != 0) execute(ShareOpen, '0, share);
      repeat (2) begin
        execute(KeccakShift);
        lane = {lane[31:0] ^ result_q, lane[63:32]};
      end
    end
    if (lane !== FirstLane) $fatal(1, "Keccak gave the lane %h", lane);
  endtask

  // docs/ntt-unit.md has the registers.
  task automatic check_ntt_unit();
    transfer(1'b1, 16'h00, Q);  // MODULUS
    transfer(1'b1, 16'h04, 32'h570CFF);  // INVERSE
    transfer(1'b1, 16'h08, 8);  // SHAPE
    transfer(1'b1, 16'h14, (17 << 24) % Q);  // FACTOR
    transfer(1'b1, 16'h20, 1234);  // ONE
    transfer(1'b1, 16'h10, 0);  // CURSOR
    transfer(1'b0, 16'h20);
    if (bus_rdata_o !== 17 * 1234 % Q) $fatal(1, "the NTT unit gave %0d", bus_rdata_o);
  endtask

  // docs/stream-unit.md has the shape: four steps of the function that adds.
  task automatic check_stream();
    execute(StreamShape, 4 | 3 << 14, 2000);
    execute(StreamConstants, Q);
    execute(StreamRun, 3008, 4000);
    if (stored_q !== {4{32'((2000 + 3008) % Q)}}) $fatal(1, "the stream stored %h", stored_q);
  endtask

  // The state still holds most of the permutation's result, and a reset alone would leave it.
  task automatic check_zeroize();
    zeroize_i = 1'b1;
    @(negedge clk_i) zeroize_i = 1'b0;
    while (zeroizing_o) @(negedge clk_i);
    rst_ni = 1'b0;
    @(negedge clk_i) rst_ni = 1'b1;
    repeat (StateWords) begin
      execute(KeccakShift);
      if (result_q !== '0) $fatal(1, "the word %h outlasted a zeroize", result_q);
    end
  endtask

  initial begin
    repeat (2) @(negedge clk_i);
    rst_ni = 1'b1;
    check_keccak();
    check_ntt_unit();
    check_stream();
    check_zeroize();
    $display("PASS");
    $finish;
  end

  initial begin
    repeat (50_000) @(negedge clk_i);
    $fatal(1, "the accelerators stalled");
  end

endmodule
