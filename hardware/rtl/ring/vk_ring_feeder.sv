// Turns a stream's words into pairs for the lanes. For a product of the pairs a and b, the lanes
// get a0 b0 + (gamma a1) b1 and a0 b1 + a1 b0, and the feeder multiplies a1 by gamma.
//
// A wide coefficient is a whole word, with 12 bits in each half. All outputs are zero without
// valid_o.
module vk_ring_feeder
  import vk_ring_pkg::*;
(
    input  logic        clk_i,
    input  logic        restart_i,  // a job starts in the next cycle
    input  job_t        job_i,
    input  logic        put_i,
    input  logic [31:0] value_i,
    input  logic [31:0] factor_i,
    output logic        valid_o,
    output pair_t       value_o,    // b
    output coeff_t      factor_o,   // a0
    output pair_t       crossed_o   // gamma a1, and a1
);

  typedef struct packed {
    logic  valid;
    pair_t value;
    pair_t factor;
  } fed_t;

  logic by_words, odd_q, completes, valid_q;
  cell_t count_q;
  coeff_t offset, gamma, twisted;
  pair_t value_q, factor_q;
  fed_t [MultiplierLatency-1:0] waiting_q;

  assign by_words = job_i.wide && (is_product(job_i.op) || job_i.op == JobInverse);
  assign completes = put_i && (odd_q || !by_words);

  // Inverting bit 12 of a signed number adds 2^12. The offset makes that a multiple of the prime.
  always_comb begin
    if (job_i.op == JobSigned) offset = coeff_t'((job_i.wide ? Wide : 2 * Narrow) - 4096);
    else offset = job_i.op == JobLift ? LiftOffset : '0;
  end

  pair_t value, factor;
  assign value = by_words ? {2{value_i[27:16], value_i[11:0]}} :
                            {coeff_t'(value_i[31:16]), coeff_t'(value_i[15:0])};
  assign factor = by_words ? {2{factor_i[27:16], factor_i[11:0]}} :
                             {coeff_t'(factor_i[31:16]), coeff_t'(factor_i[15:0])};

  always_ff @(posedge clk_i) begin
    odd_q <= !restart_i && (odd_q ^ (put_i && by_words));
    count_q <= restart_i ? '0 : count_q + cell_t'(completes);
    valid_q <= completes;
    waiting_q <= {waiting_q[MultiplierLatency-2:0], valid_q ? {1'b1, value_q, factor_q} : fed_t'(0)};
  end

  for (genvar lane = 0; lane < 2; lane++) begin : g_lane
    always_ff @(posedge clk_i) begin
      if (put_i && (!by_words || odd_q == lane)) begin
        value_q[lane]  <= (value[lane] ^ (job_i.op == JobSigned ? 4096 : 0)) + offset;
        factor_q[lane] <= factor[lane];
      end else if (valid_q || restart_i) begin
        {value_q[lane], factor_q[lane]} <= '0;
      end
    end
  end

  vk_ring_table u_gammas (
      .clk_i,
      .hold_i  (1'b0),
      .read_i  (completes),
      .wide_i  (job_i.wide),
      .part_i  (TableGamma),
      .entry_i (count_q | {job_i.quarter, 5'd0}),
      .factor_o(gamma)
  );
  vk_ring_multiplier u_multiplier (
      .clk_i,
      .hold_i   (1'b0),
      .wide_i   (job_i.wide),
      .a_i      (pair_t'(factor_q[1])),
      .b_i      (pair_t'(gamma)),
      .product_o(twisted)
  );

  fed_t due;
  assign due = waiting_q[MultiplierLatency-1];
  assign {valid_o, value_o, factor_o} = {due.valid, due.value, due.factor[0]};
  assign crossed_o = {due.factor[1], twisted};

endmodule
