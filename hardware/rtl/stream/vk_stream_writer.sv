// Gathers words, or halfwords, into lines on their way to memory.
module vk_stream_writer
  import vk_stream_pkg::*;
(
    input  logic        clk_i,
    input  logic        clear_i,    // empties it, and zeroes the line
    input  logic        start_i,
    input  logic [30:0] address_i,  // of the first halfword
    input  planes_t     planes_i,   // this and halves_i from the cycle after start_i
    input  logic        halves_i,   // each put is a halfword, given twice
    output logic [30:0] next_o,     // where the next put will go

    output logic        ready_o,
    input  logic        put_i,      // only with ready_o
    input  logic [31:0] word_i,
    input  logic        ended_i,    // no more will be put
    output logic        empty_o,

    output logic        req_o,
    input  logic        gnt_i,
    output logic [27:0] line_o,
    output logic [7:0]  filled_o,   // the halfwords of that line
    output line_t       data_o
);

  logic complete_q;
  logic [3:0] plane_q, last_plane;
  assign last_plane = planes_i.last_plane;
  logic [7:0] placed;
  logic signed [9:0] advance;

  assign empty_o = filled_o == '0;
  assign req_o = complete_q || (ended_i && !empty_o);
  assign ready_o = !complete_q || gnt_i;
  assign placed = put_i ? (halves_i ? 8'd1 : 8'd3) << next_o[2:0] : '0;
  assign advance = planes_i.across ? {stride(last_plane, plane_q), 1'b0} : halves_i ? 10'sd1 : 10'sd2;

  always_ff @(posedge clk_i) begin
    if (start_i) {next_o, plane_q} <= {address_i, 4'd0};
    else if (put_i) {next_o, plane_q} <= {next_o + 31'(advance), next_plane(last_plane, plane_q)};
    if (put_i) line_o <= next_o[30:3];
    filled_o <= clear_i ? '0 : (req_o && gnt_i ? '0 : filled_o) | placed;
    complete_q <= !clear_i && (!ready_o || placed[7] || (put_i && planes_i.across));
  end

  for (genvar h = 0; h < 8; h++) begin : g_half
    vk_flop #(.Width(16)) u_words (
        .clk_i, .clear_i, .en_i(placed[h]), .d_i(word_i[16*(h%2)+:16]),
        .q_o(data_o[h/2][16*(h%2)+:16])
    );
  end

endmodule
