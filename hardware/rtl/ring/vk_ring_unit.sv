// Transforms and products in the rings of ML-KEM and Saber, two coefficients at a time. Only the
// stream unit reaches it. docs/ring-unit.md is the manual.
//
// It holds one polynomial, and so one share. Taking a cell clears it, and every register on the way
// of a coefficient returns to zero by itself. No timing or address depends on a coefficient.
//
// clear_i, held for 160 cycles without a request, ends a job and zeroes all cells.
module vk_ring_unit
  import vk_ring_pkg::*;
(
    input  logic        clk_i,
    input  logic        rst_ni,
    input  logic        clear_i,

    input  logic        start_i,    // only with idle_o
    input  job_t        job_i,
    input  logic        takes_i,    // the job's results go out; otherwise its operands come in
    output logic        idle_o,

    input  logic        put_i,
    input  logic [31:0] value_i,
    input  logic [31:0] factor_i,   // zero but for a product

    output logic        valid_o,
    output logic [31:0] word_o,     // zero without valid_o
    input  logic        ready_i
);

  // A step reads, gathers its operands, multiplies, and adds. Then its results are due.
  localparam int unsigned Stages = MultiplierLatency + 3;

  job_t job_q;
  step_t step, reading, due;
  step_t [Stages-1:0] steps_q;
  logic hold, fed, by_words, odd_q;
  pair_t value, crossed, value_q, crossed_q, sum_q, difference_q;
  pair_t [1:0] bank_data;
  coeff_t factor, factor_q, entry;

  vk_ring_feeder u_feeder (
      .clk_i,
      .restart_i(start_i || clear_i),
      .job_i    (job_q),
      .put_i,
      .value_i,
      .factor_i,
      .valid_o  (fed),
      .value_o  (value),
      .factor_o (factor),
      .crossed_o(crossed)
  );

  vk_ring_sequencer u_sequencer (
      .clk_i,
      .rst_ni,
      .sweep_i(clear_i),
      .hold_i (hold),
      .start_i,
      .takes_i,
      .job_i  (job_q),
      .fed_i  (fed),
      .idle_o,
      .step_o (step)
  );

  assign {due, reading} = {steps_q[Stages-1], steps_q[0]};
  assign by_words = job_q.wide && job_q.op != JobLift;
  assign valid_o = due.gives;
  assign hold = valid_o && !clear_i && !(ready_i && (odd_q || !by_words));

  always_comb begin
    if (!valid_o) word_o = '0;
    else if (by_words) word_o = {4'd0, sum_q[odd_q][23:12], 4'd0, sum_q[odd_q][11:0]};
    else word_o = {sum_q[1][15:0], sum_q[0][15:0]};
  end

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) begin
      {job_q, steps_q, odd_q} <= '0;
    end else begin
      if (start_i) job_q <= job_i;
      if (!hold) steps_q <= {steps_q[Stages-2:0], step};
      odd_q <= hold && (odd_q || ready_i);
    end
  end

  always_ff @(posedge clk_i) {value_q, factor_q, crossed_q} <= {value, factor, crossed};

  vk_ring_table u_table (
      .clk_i,
      .hold_i  (hold),
      .read_i  (step.has_entry),
      .wide_i  (job_q.wide),
      .part_i  (step.part),
      .entry_i (step.entry),
      .factor_o(entry)
  );

  for (genvar bank = 0; bank < 2; bank++) begin : g_bank
    logic has_lower, gets_lower;
    assign has_lower = ^step.lower == 1'(bank);
    assign gets_lower = ^due.lower == 1'(bank);

    vk_ram #(.Width(2 * Width), .RowBits(6)) u_bank (
        .clk_i,
        .hold_i     (hold),
        .read_i     (has_lower ? step.reads_lower : step.reads_upper),
        .read_row_i (has_lower ? step.lower[6:1] : step.upper_row),
        .data_o     (bank_data[bank]),
        .write_i    (gets_lower ? due.valid : due.writes_upper),
        .write_row_i(gets_lower ? due.lower[6:1] : due.upper_row),
        .data_i     (due.gives ? '0 : gets_lower ? sum_q : difference_q)
    );
  end

  logic u_bank;
  coeff_t w_q, q;
  assign u_bank = ^reading.lower ^ reading.exchanged;
  assign q = modulus(job_q.wide);

  always_ff @(posedge clk_i) if (!hold) w_q <= entry | factor_q;

  for (genvar lane = 0; lane < 2; lane++) begin : g_lane
    coeff_t [MultiplierLatency:0] u_q;
    coeff_t v_q, other_q, crossing_q, product;
    logic [Width:0] sum, less, difference;

    vk_ring_multiplier u_multiplier (
        .clk_i,
        .hold_i   (hold),
        .wide_i   (job_q.wide),
        .a_i      ({other_q, v_q}),
        .b_i      ({crossing_q, w_q}),
        .product_o(product)
    );

    assign sum = {1'b0, u_q[MultiplierLatency]} + {1'b0, product};
    assign less = sum - {1'b0, q};
    assign difference = {1'b0, u_q[MultiplierLatency]} - {1'b0, product};

    always_ff @(posedge clk_i) begin
      {other_q, crossing_q} <= {value_q[1-lane], crossed_q[lane]};
      if (!hold) begin
        u_q <= {u_q[MultiplierLatency-1:0], bank_data[u_bank][lane]};
        v_q <= bank_data[!u_bank][lane] | value_q[lane];
        sum_q[lane] <= less[Width] ? sum[Width-1:0] : less[Width-1:0];
        difference_q[lane] <= difference[Width-1:0] + (difference[Width] ? q : '0);
      end
    end
  end

  logic unused;
  assign unused = ^{reading, due};

`ifndef SYNTHESIS
  logic in_reset;
  assign in_reset = rst_ni !== 1'b1;

  jobs_do_not_overlap: assert property (@(posedge clk_i) disable iff (in_reset)
      (!start_i || (idle_o && !valid_o)) && (!put_i || !idle_o))
    else $error("the ring unit got a job while it had one, or a word while it had none");
`endif

endmodule
