// A serial line with eight data bits, no parity and one stop bit. It has no buffers.
module vk_uart #(
    parameter int unsigned CyclesPerBit = 25
) (
    input logic clk_i,
    input logic rst_ni,

    output logic       line_o,
    input  logic       send_i,     // not while sending_o
    input  logic [7:0] byte_i,
    output logic       sending_o,

    input  logic       line_i,
    output logic [7:0] byte_o,  // the latest that had its stop bit
    output logic       odd_o    // changes with each such byte
);

  typedef logic [$clog2(CyclesPerBit)-1:0] timer_t;
  localparam timer_t Whole = timer_t'(CyclesPerBit - 1), Half = timer_t'(CyclesPerBit / 2 - 1);
  localparam logic [3:0] FrameBits = 4'd10;

  timer_t out_timer_q, in_timer_q;
  logic [3:0] out_left_q, in_left_q;  // bits of the frame
  logic [8:0] out_q;
  logic [7:0] in_q;
  logic [1:0] line_q;  // line_i has no clock

  assign line_o = out_q[0];
  assign sending_o = send_i || out_left_q != '0;

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) begin
      {out_q, out_left_q, out_timer_q} <= {9'h1FF, 4'd0, Whole};
    end else if (out_left_q == '0) begin
      if (send_i) {out_q, out_left_q} <= {byte_i, 1'b0, FrameBits};
    end else if (out_timer_q == '0) begin
      {out_q, out_left_q, out_timer_q} <= {1'b1, out_q[8:1], out_left_q - 4'd1, Whole};
    end else begin
      out_timer_q <= out_timer_q - 1'b1;
    end
  end

  // Each bit is read in its middle.
  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) begin
      line_q <= '1;
      {in_q, in_left_q, in_timer_q, byte_o, odd_o} <= '0;
    end else begin
      line_q <= {line_q[0], line_i};
      if (in_left_q == '0) begin
        if (!line_q[1]) {in_left_q, in_timer_q} <= {FrameBits, Half};
      end else if (in_timer_q == '0) begin
        {in_q, in_left_q, in_timer_q} <= {line_q[1], in_q[7:1], in_left_q - 4'd1, Whole};
        if (in_left_q == FrameBits && line_q[1]) in_left_q <= '0;  // a spike, not a start bit
        if (in_left_q == 4'd1 && line_q[1]) {byte_o, odd_o} <= {in_q, !odd_o};
      end else begin
        in_timer_q <= in_timer_q - 1'b1;
      end
    end
  end

endmodule
