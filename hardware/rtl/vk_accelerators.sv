// All the accelerators: the coprocessor on the core's instruction port, and the NTT unit on its bus.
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
    output logic [31:0] bus_rdata_o
);

  assign zeroizing_o = zeroize_i;

  vk_coprocessor #(.Masked(Masked)) u_coprocessor (.*);

  vk_ntt_unit u_ntt (
      .clk_i,
      .rst_ni,
      .req_i   (bus_req_i),
      .gnt_o   (bus_gnt_o),
      .addr_i  (bus_addr_i),
      .we_i    (bus_we_i),
      .wdata_i (bus_wdata_i),
      .rvalid_o(bus_rvalid_o),
      .rdata_o (bus_rdata_o)
  );

endmodule
