// Up to 2^RowBits words in block memory, first in, first out. A word is Parts memories wide.
//
// drop_i empties it. wipe_i also zeroes one more row, so 2^RowBits cycles of it zero them all.
(* keep_hierarchy *)
module vk_queue #(
    parameter int Width = 32,
    parameter int Parts = 1,
    parameter int RowBits = 8
) (
    input  logic                        clk_i,
    input  logic                        rst_ni,
    input  logic                        drop_i,
    input  logic                        wipe_i,
    input  logic                        push_i,
    input  logic [Parts-1:0][Width-1:0] word_i,      // zero with wipe_i
    input  logic                        pop_i,       // ignored unless filled_o
    output logic                        filled_o,    // word_o is the oldest word, and otherwise zero
    output logic                        arriving_o,  // the last cycle's word is not counted yet
    output logic                        full_o,
    output logic [Parts-1:0][Width-1:0] word_o
);

  typedef logic [RowBits:0] place_t;
  place_t write_q, read_q, write_d, read_d;
  logic emptying, filled_d;

  assign emptying = drop_i || wipe_i;
  assign write_d = write_q + place_t'(push_i || wipe_i);
  assign read_d = emptying ? write_d : pop_i && filled_o ? read_q + 1'b1 : read_q;
  assign filled_d = !emptying && (pop_i && filled_o ? read_q + 1'b1 != write_q : read_q != write_q);
  assign full_o = (write_q ^ read_q) == place_t'(2 ** RowBits);

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) {write_q, read_q, filled_o, arriving_o} <= '0;
    else {write_q, read_q, filled_o, arriving_o} <= {write_d, read_d, filled_d, push_i && !emptying};
  end

  for (genvar p = 0; p < Parts; p++) begin : g_part
    vk_ram #(.Width(Width), .RowBits(RowBits)) u_rows (
        .clk_i,
        .hold_i     (1'b0),
        .read_i     (filled_d),
        .read_row_i (read_d[RowBits-1:0]),
        .data_o     (word_o[p]),
        .write_i    (push_i || wipe_i),
        .write_row_i(write_q[RowBits-1:0]),
        .data_i     (word_i[p])
    );
  end

`ifndef SYNTHESIS
  logic in_reset;
  assign in_reset = rst_ni !== 1'b1;

  no_overflow: assert property (@(posedge clk_i) disable iff (in_reset)
      push_i |-> !full_o || (pop_i && filled_o))
    else $error("a word was pushed into a full queue");
`endif

endmodule
