// Adds one fresh mask to both shares of a word, in one enabled cycle. Any sharing will do.
module vk_refresh #(
    parameter int Width = 32
) (
    input  logic                  clk_i,
    input  logic                  clear_i,
    input  logic                  step_i,
    input  logic [1:0][Width-1:0] word_i,
    input  logic [Width-1:0]      mask_i,
    output logic [1:0][Width-1:0] word_o
);

  for (genvar s = 0; s < 2; s++) begin : g_share
    vk_flop #(.Width(Width)) u_word (
        .clk_i, .clear_i, .en_i(step_i), .d_i(word_i[s] ^ mask_i), .q_o(word_o[s])
    );
  end

endmodule
