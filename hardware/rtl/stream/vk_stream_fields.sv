// Cuts a stream of words into fields, packed as in ByteEncode of FIPS 203. A step takes two fields,
// or with singly_i one, and gives each in a half of pair_o.
module vk_stream_fields (
    input  logic        clk_i,
    input  logic        clear_i,
    input  logic [3:0]  width_i,   // 0 is 16
    input  logic        singly_i,
    input  logic [1:0]  skip_i,    // bytes before the first field
    input  logic        valid_i,
    input  logic [31:0] word_i,
    output logic        pop_o,
    output logic        ready_o,
    input  logic        step_i,    // only with ready_o
    output logic [31:0] pair_o
);

  logic begun_q, skipping, moves;
  logic [4:0] width, offset_q;  // the last 31 - offset_q bits of rest_q are yet to be taken
  logic [5:0] reach;
  logic [15:0] kept;
  logic [30:0] rest_q;
  logic [31:0] window;

  assign width = {width_i == '0, width_i};
  assign kept = ~(16'hFFFF << width);
  assign skipping = !begun_q && skip_i != '0;
  assign reach = 6'(offset_q) + (skipping ? 6'({skip_i, 3'd0}) : singly_i ? 6'(width) : {width, 1'b0});
  assign ready_o = !skipping && (valid_i || !reach[5]);
  assign moves = step_i || (skipping && valid_i);
  assign pop_o = moves && reach[5];

  assign window = 32'({word_i, rest_q} >> offset_q);
  assign pair_o = {16'(window >> width) & kept, window[15:0] & kept};

  always_ff @(posedge clk_i) begin
    if (clear_i) {begun_q, offset_q} <= {1'b0, 5'd31};
    else if (moves) {begun_q, offset_q} <= {1'b1, reach[4:0]};
  end

  vk_flop #(.Width(31)) u_words (.clk_i, .clear_i, .en_i(pop_o), .d_i(word_i[31:1]), .q_o(rest_q));

endmodule
