// Up to four words on their way into the stream unit. A place is reserved when its word is asked
// for, so an answer never has to wait. clear_i empties the buffer and zeroes it.
module vk_stream_buffer (
    input  logic        clk_i,
    input  logic        clear_i,
    input  logic        reserve_i,  // only with room_o
    input  logic        push_i,
    input  logic [31:0] word_i,
    input  logic        pop_i,
    output logic        room_o,
    output logic        awaits_o,   // a reserved word has yet to come
    output logic [2:0]  level_o,
    output logic [31:0] first_o,
    output logic [31:0] second_o
);

  logic [2:0] reserved_q, written_q, read_q;
  logic [3:0][31:0] words_q;

  always_ff @(posedge clk_i) begin
    reserved_q <= clear_i ? '0 : reserved_q + 3'(reserve_i);
    written_q  <= clear_i ? '0 : written_q + 3'(push_i);
    read_q     <= clear_i ? '0 : read_q + 3'(pop_i);
  end

  for (genvar w = 0; w < 4; w++) begin : g_word
    vk_flop u_word (
        .clk_i, .clear_i, .en_i(push_i && written_q[1:0] == w), .d_i(word_i), .q_o(words_q[w])
    );
  end

  assign room_o = reserved_q != (read_q ^ 3'd4);
  assign awaits_o = reserved_q != written_q;
  assign level_o = written_q - read_q;
  assign first_o = words_q[read_q[1:0]];
  assign second_o = words_q[2'(read_q+3'd1)];

`ifndef SYNTHESIS
  no_word_too_many: assert property (@(posedge clk_i) disable iff (clear_i) reserve_i |-> room_o)
    else $error("a stream asked for a word that has no place");
  no_word_unasked: assert property (@(posedge clk_i) disable iff (clear_i) push_i |-> awaits_o)
    else $error("a stream was given a word that it did not ask for");
`endif

endmodule
