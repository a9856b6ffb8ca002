// Masks from Bernstein's ChaCha8 with a zero nonce: 16 words every 17 cycles.
//
// Each seed_i adds the next word to the key, by XOR, so a weak seed cannot spoil a good key. Masks
// come only after whole seeds of eight words, and a seed discards those that were waiting. The
// block counter goes on from seed to seed, so no block is made twice even if the key stays.
//
// clear_i, held for ten cycles, shifts the key out and puts its zeros in both blocks. No masks come
// after it until a whole seed, so none come from the zero key.
module vk_mask_source (
    input  logic        clk_i,
    input  logic        rst_ni,
    input  logic        clear_i,
    input  logic        seed_i,
    input  logic [31:0] seed_word_i,
    output logic        valid_o,
    output logic [31:0] mask_o,
    input  logic        take_i        // only with valid_o
);

  typedef logic [3:0][3:0][31:0] block_t;  // [row][column]
  localparam logic [127:0] Sigma = 128'h6b206574_79622d32_3320646e_61707865;
  localparam logic [4:0] HalfRounds = 5'd16;

  function automatic logic [31:0] rotate(logic [31:0] word, int by);
    return (word << by) | (word >> (32 - by));
  endfunction

  logic [7:0][31:0] key_q;
  logic [2:0] seeded_q;  // words of a seed that is coming in
  logic keyed_q, working_q, begin_block, hand_over;
  logic [4:0] half_q, left_q;
  logic [31:0] counter_q, work_counter_q, ready_counter_q;
  block_t work_q, stirred, work_d;
  logic [15:0][31:0] ready_q, ready_input;

  // Half a quarter round on each column. After the second half the rows move, so that the next
  // round finds its diagonals, or its columns again, as columns.
  always_comb begin
    for (int i = 0; i < 4; i++) begin
      stirred[0][i] = work_q[0][i] + work_q[1][i];
      stirred[3][i] = half_q[0] ? rotate(work_q[3][i] ^ stirred[0][i], 8) :
                                  rotate(work_q[3][i] ^ stirred[0][i], 16);
      stirred[2][i] = work_q[2][i] + stirred[3][i];
      stirred[1][i] = half_q[0] ? rotate(work_q[1][i] ^ stirred[2][i], 7) :
                                  rotate(work_q[1][i] ^ stirred[2][i], 12);
    end
    for (int row = 0; row < 4; row++) begin
      for (int i = 0; i < 4; i++) begin
        work_d[row][i] = !half_q[0] ? stirred[row][i] :
                         half_q[1] ? stirred[row][(i+4-row)%4] : stirred[row][(i+row)%4];
      end
    end
  end

  assign valid_o = left_q != '0;
  assign hand_over = working_q && half_q == HalfRounds && left_q == 5'(take_i);
  assign begin_block = keyed_q && (!working_q || hand_over);

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) begin
      {key_q, seeded_q, keyed_q, working_q, half_q, left_q, counter_q} <= '0;
    end else if (clear_i) begin
      key_q <= {32'd0, key_q[7:1]};
      {seeded_q, keyed_q, working_q, left_q} <= '0;
    end else if (seed_i) begin
      key_q <= {key_q[0] ^ seed_word_i, key_q[7:1]};
      seeded_q <= seeded_q + 3'd1;
      keyed_q <= seeded_q == 3'd7;
      {working_q, left_q} <= '0;
    end else begin
      left_q <= hand_over ? 5'd16 : left_q - 5'(take_i);
      if (begin_block) begin
        working_q <= 1'b1;
        half_q <= '0;
        counter_q <= counter_q + 32'd1;
      end else if (half_q != HalfRounds) begin
        half_q <= half_q + 5'd1;
      end
    end
  end

  always_ff @(posedge clk_i) begin
    if (begin_block || clear_i) begin
      {work_q, work_counter_q} <= {96'd0, counter_q, key_q, Sigma, counter_q};
    end else if (half_q != HalfRounds) begin
      work_q <= work_d;
    end
    if (hand_over || clear_i) {ready_q, ready_counter_q} <= {work_q, work_counter_q};
  end

  // The block's input is added word by word, on the way out.
  assign ready_input = {96'd0, ready_counter_q, key_q, Sigma};
  assign mask_o = ready_q[4'(-left_q)] + ready_input[4'(-left_q)];

`ifndef SYNTHESIS
  logic in_reset;
  assign in_reset = rst_ni !== 1'b1;

  // The place of a word in the stream: its block, and its number in the block.
  logic [36:0] place, fresh_from_q;
  assign place = {1'b0, ready_counter_q, 4'(-left_q)};
  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) fresh_from_q <= '0;
    else if (take_i) fresh_from_q <= place + 1'b1;
  end

  stream_moves_on: assert property (@(posedge clk_i) disable iff (in_reset)
      take_i |-> valid_o && place >= fresh_from_q)
    else $error("the source gave a word of its stream twice, or one that was not ready");
`endif

endmodule
