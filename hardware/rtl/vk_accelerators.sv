// All the accelerators. The stream unit and the coprocessor are on the core's instruction port, the
// ring unit is behind the stream unit, and the NTT unit is on the core's bus.
//
// A pulse on zeroize_i clears every share in them, while zeroizing_o is high. From then until reset
// they answer nothing, so an operation under way stalls and cannot go on with the cleared data.
// docs/hardware-safety.md is the manual.
module vk_accelerators #(
    parameter bit Masked = 1'b1,
    // An address is near if (address & NearMask) == NearBase. By default all are.
    parameter logic [31:0] NearMask = '0,
    parameter logic [31:0] NearBase = '0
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

    // While streaming_o is set, the core must keep out of the data memory. It may still use the
    // near part of that, unless near_o is set too.
    output logic         streaming_o,
    output logic         near_o,

    // Reads and writes parts of lines of 16 bytes. A request may change until it is granted. There
    // must be no grant while a response is outstanding, unless that comes in the same cycle.
    output logic         memory_req_o,
    input  logic         memory_gnt_i,
    output logic [31:4]  memory_addr_o,
    output logic         memory_we_o,
    output logic [15:0]  memory_be_o,
    output logic [127:0] memory_wdata_o,
    input  logic         memory_rvalid_i,
    input  logic [127:0] memory_rdata_i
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
  logic [1:0] port_open;
  logic [9:0] port_instruction;
  logic [15:0] port_rs2;
  logic [31:0] port_rs1, port_result;

  logic ring_start, ring_takes, ring_idle, ring_put, ring_valid, ring_ready;
  logic [5:0] ring_job;
  logic [31:0] ring_value, ring_factor, ring_word;

  vk_stream_unit #(.NearMask(NearMask), .NearBase(NearBase)) u_stream (
      .halt_i            (locked_q),
      .instruction_i     ({funct7_i, funct3_i}),
      .busy_o            (streaming_o),
      .open_i            (port_open),
      .port_req_o        (port_req),
      .port_instruction_o(port_instruction),
      .port_rs1_o        (port_rs1),
      .port_rs2_o        (port_rs2),
      .port_done_i       (port_done),
      .port_result_i     (port_result),
      .ring_start_o      (ring_start),
      .ring_job_o        (ring_job),
      .ring_takes_o      (ring_takes),
      .ring_idle_i       (ring_idle),
      .ring_put_o        (ring_put),
      .ring_value_o      (ring_value),
      .ring_factor_o     (ring_factor),
      .ring_valid_i      (ring_valid),
      .ring_word_i       (ring_word),
      .ring_ready_o      (ring_ready),
      .*
  );

  vk_coprocessor #(.Masked(Masked)) u_coprocessor (
      .clear_i (zeroizing_o),
      .req_i   (port_req && !locked_q),
      .funct7_i(port_instruction[9:3]),
      .funct3_i(port_instruction[2:0]),
      .rs1_i   (port_rs1),
      .rs2_i   (port_rs2),
      .done_o  (port_done),
      .result_o(port_result),
      .open_o  (port_open),
      .*
  );

  vk_ring_unit u_ring (
      .clk_i,
      .rst_ni,
      .clear_i (zeroizing_o),
      .start_i (ring_start),
      .job_i   (ring_job),
      .takes_i (ring_takes),
      .idle_o  (ring_idle),
      .put_i   (ring_put),
      .value_i (ring_value),
      .factor_i(ring_factor),
      .valid_o (ring_valid),
      .word_o  (ring_word),
      .ready_i (ring_ready)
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
