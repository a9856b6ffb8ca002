// The ring unit's constants, in a ROM. Its output is zero after a cycle without a read.
module vk_ring_table
  import vk_ring_pkg::*;
(
    input  logic   clk_i,
    input  logic   hold_i,
    input  logic   read_i,
    input  logic   wide_i,
    input  table_e part_i,
    input  cell_t  entry_i,
    output coeff_t factor_o
);

  (* rom_style = "block" *) coeff_t entries[1024];

  for (genvar n = 0; n < 1024; n++) begin : g_entry
    localparam coeff_t Entry = entry_of(1'(n >> 9), table_e'(2'(n >> 7)), cell_t'(n));
    initial entries[n] = Entry;
  end

  always_ff @(posedge clk_i) begin
    if (!hold_i) factor_o <= read_i ? entries[{wide_i, part_i, entry_i}] : '0;
  end

endmodule
