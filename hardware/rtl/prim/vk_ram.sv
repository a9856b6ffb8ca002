// A block memory. A read sees the contents from before a write in the same cycle, and the output
// register is zero after a cycle without a read. With hold_i that register keeps what it has.
module vk_ram #(
    parameter int Width = 32,
    parameter int RowBits = 8
) (
    input  logic               clk_i,
    input  logic               hold_i,
    input  logic               read_i,
    input  logic [RowBits-1:0] read_row_i,
    output logic [Width-1:0]   data_o,
    input  logic               write_i,
    input  logic [RowBits-1:0] write_row_i,
    input  logic [Width-1:0]   data_i
);

  (* ram_style = "block" *) logic [Width-1:0] rows[2**RowBits];

  always_ff @(posedge clk_i) begin
    if (write_i) rows[write_row_i] <= data_i;
    if (!hold_i) data_o <= read_i ? rows[read_row_i] : '0;
  end

endmodule
