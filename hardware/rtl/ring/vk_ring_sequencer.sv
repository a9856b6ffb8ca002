// Turns a job into steps: one for each pair that is fed or taken, and 64 for each layer between.
//
// The forward transform does its first layer as the pairs come in, and its last as they go out. The
// inverse uses the same butterflies, in decimation in time, and ends with a twist. A pass reads a
// cell at least 32 steps after the pass before it did, so none has to wait for results.
module vk_ring_sequencer
  import vk_ring_pkg::*;
(
    input  logic  clk_i,
    input  logic  rst_ni,
    input  logic  sweep_i,  // drops the job, and clears one cell after another
    input  logic  hold_i,
    input  logic  start_i,  // only with idle_o
    input  logic  takes_i,
    input  job_t  job_i,    // from the cycle after start_i
    input  logic  fed_i,
    output logic  idle_o,
    output step_t step_o
);

  typedef enum logic [2:0] {Idle, Feeding, Layers, Twisting, Taking} phase_e;

  phase_e phase_q;
  cell_t count_q, place, span_q, block_q, in_block;
  logic forward, in_quarters, stepping, pass_ends;

  assign idle_o = phase_q == Idle;
  assign forward = job_i.op inside {JobForward, JobSigned};
  assign in_quarters = job_i.wide && is_product(job_i.op);
  assign stepping = sweep_i || (phase_q == Feeding ? fed_i : !idle_o && !hold_i);
  assign pass_ends = count_q == (phase_q == Layers ? 7'd63 : in_quarters ? 7'd31 : 7'd127);
  assign place = count_q | {sweep_i ? 2'd0 : job_i.quarter, 5'd0};
  assign in_block = span_q - 1'b1;

  always_comb begin
    step_o = '0;
    {step_o.valid, step_o.has_entry, step_o.lower} = {2'b11, place};
    if (sweep_i) begin
      step_o.has_entry = 1'b0;
    end else if (phase_q == Layers) begin
      step_o.lower = (count_q & ~in_block) << 1 | count_q & in_block;
      step_o.upper_row = step_o.lower[6:1] | span_q[6:1];
      {step_o.reads_lower, step_o.reads_upper, step_o.writes_upper} = '1;
      step_o.part = forward ? TableForward : TableInverse;
      step_o.entry = forward ? block_q : span_q | count_q & in_block;
    end else if (phase_q == Feeding && forward) begin
      {step_o.lower, step_o.upper_row} = {1'b0, place[5:0], place[6:1]};
      {step_o.reads_lower, step_o.writes_upper, step_o.entry[0]} = {3{place[6]}};
    end else if (phase_q == Feeding) begin
      step_o.reads_lower = job_i.op inside {JobAddProduct, JobLift};
      step_o.has_entry = !is_product(job_i.op);
      step_o.part = job_i.op == JobLift ? TableInverse : TableForward;
    end else begin
      {step_o.reads_lower, step_o.gives} = {1'b1, phase_q == Taking};
      {step_o.upper_row, step_o.reads_upper} = {place[6:1], forward};
      step_o.exchanged = !forward || place[0];
      if (forward) {step_o.part, step_o.entry} = {TableGamma, place};
      else if (job_i.op == JobInverse) {step_o.part, step_o.entry} = {TableTwist, place};
      else if (!job_i.wide) step_o.part = TableInverse;
    end
    if (!stepping) step_o = '0;
  end

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) begin
      {phase_q, count_q, span_q, block_q} <= '0;
    end else if (sweep_i) begin
      phase_q <= Idle;
      count_q <= count_q + 1'b1;
    end else if (start_i) begin
      phase_q <= takes_i ? Taking : Feeding;
      count_q <= '0;
    end else if (stepping) begin
      count_q <= pass_ends ? '0 : count_q + 1'b1;
      if ((count_q & in_block) == in_block) block_q <= block_q + 1'b1;
      if (pass_ends && phase_q == Feeding) begin
        phase_q <= forward || job_i.op == JobInverse ? Layers : Idle;
        {span_q, block_q} <= {forward ? 7'd32 : 7'd1, 7'd2};
      end else if (pass_ends && phase_q == Layers) begin
        span_q <= forward ? span_q >> 1 : span_q << 1;
        if (forward ? span_q[1] : span_q[6]) phase_q <= job_i.wide && !forward ? Twisting : Idle;
      end else if (pass_ends) begin
        phase_q <= Idle;
      end
    end
  end

endmodule
