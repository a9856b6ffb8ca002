// The coprocessor, and the masks that reach the ports of each unit in it.
module watched_coprocessor (
    input  logic             clk_i,
    input  logic             rst_ni,
    input  logic             req_i,
    input  logic [6:0]       funct7_i,
    input  logic [2:0]       funct3_i,
    input  logic [31:0]      rs1_i,
    input  logic [31:0]      rs2_i,
    output logic             done_o,
    output logic [31:0]      result_o,
    input  logic             entropy_valid_i,
    input  logic [31:0]      entropy_i,
    output logic             entropy_ready_o,
    output logic [1:0]       defined_o,      // in the masked system, and in the public one
    output logic [2:0]       mask_count_o,   // the words that a unit uses in this cycle
    output logic [4:0][31:0] masks_o,
    output logic [1:0]       carry_masks_o   // the adder's, with its five words
);

  vk_coprocessor u (.clear_i(1'b0), .rs2_i(rs2_i[15:0]), .open_o(), .*);

  for (genvar masked = 0; masked < 2; masked++) begin : g_defined
    assign defined_o[masked] = vk_isa_pkg::is_defined(funct7_i, funct3_i, 1'(masked));
  end

  assign carry_masks_o = u.g_masked.u_alu.u_adder.carry_masks_i;
  always_comb begin
    {mask_count_o, masks_o} = '0;
    if (u.g_masked.u_alu.u_adder.valid_i) begin
      {mask_count_o, masks_o} = {3'd5, u.g_masked.u_alu.u_adder.masks_i};
    end else if (u.g_masked.u_alu.u_tree.add_i) begin
      {mask_count_o, masks_o} = {3'd4, 160'(u.g_masked.u_alu.u_tree.masks_i)};
    end else if (u.u_keccak.mask_take_o) begin
      {mask_count_o, masks_o} = {3'd1, 160'(u.u_keccak.mask_i)};
    end
  end

endmodule
