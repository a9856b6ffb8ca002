// All the accelerators: the coprocessor on the core's instruction port, and the NTT unit on its bus.
//
// A pulse on zeroize_i clears every share in them, while zeroizing_o is high. From then until reset
// they answer nothing, so an operation under way stalls and cannot go on with the cleared data.
// docs/hardware-safety.md is the manual.
module vk_accelerators #(
    parameter bit Masked = 1'b1
) (
    input  logic        clk_i,
    input  logic        rst_ni,

    input  logic        zeroize_i,
    output logic        zeroizing_o,

    // A custom instruction. It stands with its operands until done_o.
    input  logic        req_i,
    input  logic [6:0]  funct7_i,
    input  logic [2:0]  funct3_i,
    input  logic [31:0] rs1_i,
    input  logic [31:0] rs2_i,
    output logic        done_o,
    output logic [31:0] result_o,

    // A word moves when both valid and ready are set.
    input  logic        entropy_valid_i,
    input  logic [31:0] entropy_i,
    output logic        entropy_ready_o,

    // An OBI port for whole words.
    input  logic        bus_req_i,
    output logic        bus_gnt_o,
    input  logic [15:0] bus_addr_i,
    input  logic        bus_we_i,
    input  logic [31:0] bus_wdata_i,
    output logic        bus_rvalid_o,
    output logic [31:0] bus_rdata_o,

    // An OBI master for the data memory, in use only while streaming_o is set. The core is then
    // waiting for done_o, so the two can share its port.
    output logic        streaming_o,
    output logic        memory_req_o,
    input  logic        memory_gnt_i,
    output logic [31:0] memory_addr_o,
    output logic        memory_we_o,
    output logic [3:0]  memory_be_o,
    output logic [31:0] memory_wdata_o,
    input  logic        memory_rvalid_i,
    input  logic [31:0] memory_rdata_i
);

  // The NTT unit takes longest: up to 16 cycles to drain, and then one for each row of its banks.
  localparam int unsigned ZeroizeCycles = 16 + 2 ** vk_ntt_pkg::MostLogN;

  logic locked_q;
  logic [$clog2(ZeroizeCycles)-1:0] elapsed_q;
  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) begin
      {locked_q, zeroizing_o, elapsed_q} <= '0;
    end else if (zeroize_i) begin
      {locked_q, zeroizing_o} <= '1;
      elapsed_q <= '0;
    end else if (zeroizing_o) begin
      zeroizing_o <= 32'(elapsed_q) != ZeroizeCycles - 1;
      elapsed_q <= elapsed_q + 1'b1;
    end
  end

  logic port_req, port_done;
  logic [9:0] port_instruction;
  logic [31:0] port_rs1, port_result;

  vk_stream_unit u_stream (
      .halt_i            (locked_q),
      .instruction_i     ({funct7_i, funct3_i}),
      .port_req_o        (port_req),
      .port_instruction_o(port_instruction),
      .port_rs1_o        (port_rs1),
      .port_done_i       (port_done),
      .port_result_i     (port_result),
      .*
  );

  vk_coprocessor #(.Masked(Masked)) u_coprocessor (
      .clear_i (zeroizing_o),
      .req_i   (port_req && !locked_q),
      .funct7_i(port_instruction[9:3]),
      .funct3_i(port_instruction[2:0]),
      .rs1_i   (port_rs1),
      .done_o  (port_done),
      .result_o(port_result),
      .*
  );

  vk_ntt_unit u_ntt (
      .clk_i,
      .rst_ni,
      .clear_i (zeroizing_o),
      .req_i   (bus_req_i && !locked_q),
      .gnt_o   (bus_gnt_o),
      .addr_i  (bus_addr_i),
      .we_i    (bus_we_i),
      .wdata_i (bus_wdata_i),
      .rvalid_o(bus_rvalid_o),
      .rdata_o (bus_rdata_o)
  );

`ifndef SYNTHESIS
  logic in_reset;
  assign in_reset = rst_ni !== 1'b1;

  logic granted_q, zeroized_q;
  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) {granted_q, zeroized_q} <= '0;
    else {granted_q, zeroized_q} <= {bus_gnt_o, zeroized_q || zeroize_i};
  end

  instruction_stands: assert property (@(posedge clk_i) disable iff (in_reset)
      req_i && !done_o |=> locked_q || (req_i && $stable({funct7_i, funct3_i, rs1_i, rs2_i})))
    else $error("an instruction changed or left before it was done");
  access_stands: assert property (@(posedge clk_i) disable iff (in_reset)
      bus_req_i && !bus_gnt_o |=>
      locked_q || (bus_req_i && $stable({bus_addr_i, bus_we_i, bus_we_i ? bus_wdata_i : '0})))
    else $error("a bus access changed or left before its grant");
  answers_are_asked_for: assert property (@(posedge clk_i) disable iff (in_reset)
      (req_i || !done_o) && (done_o || result_o == '0) &&
      (bus_req_i || !bus_gnt_o) && (bus_rvalid_o || bus_rdata_o == '0))
    else $error("an answer came without a request, or data without an answer");
  one_response_per_grant: assert property (@(posedge clk_i) disable iff (in_reset)
      bus_rvalid_o == granted_q)
    else $error("a bus response did not come in the cycle after its grant");
  silent_after_zeroize: assert property (@(posedge clk_i) disable iff (in_reset)
      zeroized_q |-> !done_o && !bus_gnt_o && !entropy_ready_o)
    else $error("the accelerators answered between a zeroize and a reset");
`endif

endmodule
