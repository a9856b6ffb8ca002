// (a0 b0 + a1 b1) / 2^25 modulo either prime, by Montgomery's reduction, where the sum is below
// 2^25 q. The result is in [0, q), MultiplierLatency moving cycles later.
module vk_ring_multiplier
  import vk_ring_pkg::*;
(
    input  logic   clk_i,
    input  logic   hold_i,
    input  logic   wide_i,
    input  pair_t  a_i,
    input  pair_t  b_i,
    output coeff_t product_o
);

  // Both primes are 256 k + 1. So the inverse modulo 2^25 is 256 j + 1, and the products with k and
  // j are short enough for one multiplier block each. That inverse is q^(2^23 - 1).
  function automatic logic [16:0] j_of(longint q);
    return 17'(power(q, 2 ** 23 - 1, 2 ** MontgomeryBits) >> 8);
  endfunction
  localparam logic [16:0] NarrowJ = j_of(Narrow), WideJ = j_of(Wide);

  logic [15:0] k;
  logic [16:0] j;
  assign k = 16'(modulus(wide_i) >> 8);
  assign j = wide_i ? WideJ : NarrowJ;

  logic [1:0][2*Width-1:0] terms_q;
  logic [2*Width:0] sum_q;
  logic [MontgomeryBits-1:0] m_q;  // m q has the same lower 25 bits as the sum
  coeff_t early_high_q, high_q, taken_q;
  logic [40:0] multiple;  // m q / 256
  logic [Width:0] difference;

  assign multiple = 41'(m_q[23:0]) * 41'(k) + 41'({m_q[24] ? k : 16'd0, 7'd0, m_q[24:8]});
  assign difference = {1'b0, high_q} - {1'b0, taken_q};

  always_ff @(posedge clk_i) begin
    if (!hold_i) begin
      for (int n = 0; n < 2; n++) terms_q[n] <= (2 * Width)'(a_i[n]) * (2 * Width)'(b_i[n]);
      sum_q <= {1'b0, terms_q[0]} + {1'b0, terms_q[1]};
      m_q <= {17'(sum_q[16:0] * j + sum_q[24:8]), sum_q[7:0]};
      {early_high_q, high_q} <= {sum_q[2*Width:MontgomeryBits], early_high_q};
      taken_q <= multiple[40:17];
      product_o <= difference[Width-1:0] + (difference[Width] ? modulus(wide_i) : '0);
    end
  end

  logic unused;
  assign unused = ^multiple[16:0];

endmodule
