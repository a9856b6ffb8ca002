// Walks over words in memory, and gives them one by one. It asks for the rest of a line at a time,
// and for no word outside its walk, which may belong to another share. It holds two lines.
module vk_stream_reader
  import vk_stream_pkg::*;
(
    input  logic        clk_i,
    input  logic        clear_i,    // empties it, and zeroes the lines
    input  logic        start_i,
    input  logic [29:0] address_i,  // of the first word
    input  count_t      words_i,
    input  planes_t     planes_i,   // from the cycle after start_i

    output logic        more_o,     // there are words to ask for
    output logic        room_o,
    output logic [27:0] line_o,
    output logic [3:0]  wanted_o,   // the words of that line
    input  logic        walk_i,     // moves on
    input  logic        asked_i,    // with walk_i and room_o: the line will come
    input  logic        got_i,
    input  line_t       data_i,

    output logic        valid_o,
    output logic [31:0] word_o,
    input  logic        pop_i       // only with valid_o
);

  logic [29:0] address_q;
  count_t left_q, left;
  logic [3:0] plane_q, last_plane;
  assign last_plane = planes_i.last_plane;
  logic [1:0] extra, last;  // the words after the first, and the last one's place

  always_comb begin
    if (planes_i.across) extra = '0;
    else if (left_q[13:2] == '0 && left_q[1:0] <= ~address_q[1:0]) extra = left_q[1:0] - 2'd1;
    else extra = ~address_q[1:0];
  end
  assign last = address_q[1:0] + extra;
  assign line_o = address_q[29:2];
  assign wanted_o = 4'hF << address_q[1:0] & 4'hF >> ~last;
  assign left = left_q + ~count_t'(extra);

  always_ff @(posedge clk_i) begin
    if (start_i) begin
      {address_q, left_q, more_o, plane_q} <= {address_i, words_i, words_i != '0, 4'd0};
    end else if (clear_i) begin
      more_o <= 1'b0;
    end else if (walk_i) begin
      // Only a walk's last line is left early, so a step to the next line will do.
      address_q <= planes_i.across ? address_q + 30'(stride(last_plane, plane_q)) :
                                     {address_q[29:2], 2'd0} + 30'd4;
      {left_q, more_o, plane_q} <= {left, left != '0, next_plane(last_plane, plane_q)};
    end
  end

  logic [1:0] asked_q, got_q, used_q;
  logic [1:0][1:0] at_q, last_q;
  line_t [1:0] lines_q;
  logic head;

  assign head = used_q[0];
  assign room_o = asked_q != (used_q ^ 2'd2);
  assign valid_o = got_q != used_q;
  assign word_o = lines_q[head][at_q[head]];

  always_ff @(posedge clk_i) begin
    asked_q <= clear_i ? '0 : asked_q + 2'(asked_i);
    got_q   <= clear_i ? '0 : got_q + 2'(got_i);
    used_q  <= clear_i ? '0 : used_q + 2'(pop_i && at_q[head] == last_q[head]);
    if (pop_i) at_q[head] <= at_q[head] + 2'd1;
    if (asked_i) {at_q[asked_q[0]], last_q[asked_q[0]]} <= {address_q[1:0], last};
  end

  for (genvar n = 0; n < 2; n++) begin : g_line
    vk_flop #(.Width(128)) u_words (
        .clk_i, .clear_i, .en_i(got_i && got_q[0] == n), .d_i(data_i), .q_o(lines_q[n])
    );
  end

`ifndef SYNTHESIS
  no_line_too_many: assert property (@(posedge clk_i) disable iff (clear_i) asked_i |-> room_o)
    else $error("a stream asked for a line that has no place");
  no_line_unasked: assert property (@(posedge clk_i) disable iff (clear_i)
      got_i |-> got_q != asked_q)
    else $error("a stream was given a line that it did not ask for");
`endif

endmodule
