// One share of the operands and results of the adder and the tree: up to 256 words, first in, first
// out. The core can so hand over a whole polynomial of one share before it touches the other.
//
// wipe_i empties it and zeroes one more cell, so 256 cycles of it zero them all.
(* keep_hierarchy *)
module vk_share_queue (
    input  logic        clk_i,
    input  logic        rst_ni,
    input  logic        wipe_i,
    input  logic        push_i,
    input  logic [31:0] word_i,      // zero with wipe_i
    input  logic        pop_i,       // ignored unless filled_o
    output logic        filled_o,    // word_o is the oldest word
    output logic        arriving_o,  // a word was pushed in the last cycle, and is not counted yet
    output logic [31:0] word_o
);

  logic [31:0] cells[256];
  logic [8:0] write_q, written_q, read_q, write_d, read_d;

  assign filled_o = read_q != written_q;
  assign arriving_o = write_q != written_q;
  assign write_d = write_q + 9'(push_i || wipe_i);
  assign read_d = wipe_i ? write_d : read_q + 9'(pop_i && filled_o);

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) {write_q, written_q, read_q} <= '0;
    else {write_q, written_q, read_q} <= {write_d, wipe_i ? write_d : write_q, read_d};
  end

  always_ff @(posedge clk_i) begin
    if (push_i || wipe_i) cells[write_q[7:0]] <= word_i;
    word_o <= cells[read_d[7:0]];
  end

`ifndef SYNTHESIS
  logic in_reset;
  assign in_reset = rst_ni !== 1'b1;

  no_overflow: assert property (@(posedge clk_i) disable iff (in_reset)
      push_i |-> 9'(write_q - read_d) < 9'd256)
    else $error("a word was pushed into a full queue");
`endif

endmodule
