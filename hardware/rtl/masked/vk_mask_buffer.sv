// Gathers masks, for an accelerator that needs several words at once. The first level_o words are
// fresh and the others zero. take_i uses them all up, needed or not.
module vk_mask_buffer #(
    parameter int Words = 6
) (
    input  logic                   clk_i,
    input  logic                   rst_ni,
    input  logic                   source_valid_i,
    input  logic [31:0]            source_i,
    output logic                   source_take_o,
    output logic [Words-1:0]       level_o,         // bit n: more than n words
    output logic [Words-1:0][31:0] masks_o,
    input  logic                   take_i
);

  assign source_take_o = source_valid_i && (take_i || !level_o[Words-1]);

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) level_o <= '0;
    else if (take_i) level_o <= Words'(source_take_o);
    else if (source_take_o) level_o <= {level_o[Words-2:0], 1'b1};
  end

  vk_flop u_newest (
      .clk_i, .clear_i(take_i && !source_take_o), .en_i(source_take_o), .d_i(source_i),
      .q_o(masks_o[0])
  );
  vk_flop #(.Width(32 * (Words - 1))) u_older (
      .clk_i, .clear_i(take_i), .en_i(source_take_o), .d_i(masks_o[Words-2:0]),
      .q_o(masks_o[Words-1:1])
  );

`ifndef SYNTHESIS
  logic in_reset;
  assign in_reset = rst_ni !== 1'b1;

  taken_masks_are_gone: assert property (@(posedge clk_i) disable iff (in_reset)
      take_i |=> level_o == Words'($past(source_take_o)) &&
                 masks_o == (32 * Words)'($past(source_take_o ? source_i : '0)))
    else $error("the buffer kept a mask after it was taken");
`endif

endmodule
