// One share of the Keccak state, with its round. One request at a time.
//
// Its 50 words, in the byte order of FIPS 202, enter and leave by shifting: word_o is the first, and
// word_i becomes the last. Its rows go round in the same way, 32 at a time: the lower half of the
// first plane, its upper half, and so on.
module vk_keccak_state #(
    parameter bit HasChi = 1'b1
) (
    input  logic             clk_i,
    input  logic             shift_i,
    input  logic [31:0]      word_i,
    output logic [31:0]      word_o,
    input  logic             shift_rows_i,
    input  logic [4:0][31:0] rows_i,
    output logic [4:0][31:0] rows_o,
    input  logic             apply_i,   // the round
    input  logic             linear_i,
    input  logic [4:0]       round_i
);

  logic [4:0][4:0][1:0][31:0] state_q, next_rows;  // [y][x][half]
  logic [1599:0] after;

  for (genvar x = 0; x < 5; x++) begin : g_x
    assign rows_o[x] = state_q[0][x][0];
    assign next_rows[4][x] = {rows_i[x], state_q[4][x][1]};
    for (genvar y = 0; y < 4; y++) begin : g_y
      assign next_rows[y][x] = {state_q[y+1][x][0], state_q[y][x][1]};
    end
  end

  logic by_words, by_rows, linear;
  vk_cut #(.Width(3)) u_choice (
      .d_i({shift_i, shift_rows_i, linear_i || shift_i}), .q_o({by_words, by_rows, linear})
  );

  vk_keccak_round #(.HasChi(HasChi)) u_round (
      .state_i (state_q),
      .bypass_i(by_words),
      .other_i (1600'({word_i, state_q} >> 32)),
      .linear_i(linear),
      .round_i,
      .state_o (after)
  );
  vk_flop #(.Width(1600)) u_state (
      .clk_i,
      .clear_i(1'b0),
      .en_i   (shift_i || shift_rows_i || apply_i),
      .d_i    (by_rows ? next_rows : after),
      .q_o    (state_q)
  );
  assign word_o = state_q[0][0][0];

endmodule
