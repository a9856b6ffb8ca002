// Up to two words between the stream unit and another unit, so that neither's timing depends on the
// other's within a cycle. clear_i empties the buffer and zeroes it.
module vk_stream_buffer (
    input  logic        clk_i,
    input  logic        clear_i,
    output logic        room_o,
    input  logic        push_i,   // only with room_o
    input  logic [31:0] word_i,
    output logic        valid_o,
    input  logic        pop_i,    // only with valid_o
    output logic [31:0] word_o
);

  logic [1:0] written_q, read_q;
  logic [1:0][31:0] words_q;

  always_ff @(posedge clk_i) begin
    written_q <= clear_i ? '0 : written_q + 2'(push_i);
    read_q    <= clear_i ? '0 : read_q + 2'(pop_i);
  end

  for (genvar w = 0; w < 2; w++) begin : g_word
    vk_flop u_words (
        .clk_i, .clear_i, .en_i(push_i && written_q[0] == w), .d_i(word_i), .q_o(words_q[w])
    );
  end

  assign room_o = written_q != (read_q ^ 2'd2);
  assign valid_o = written_q != read_q;
  assign word_o = words_q[read_q[0]];

endmodule
