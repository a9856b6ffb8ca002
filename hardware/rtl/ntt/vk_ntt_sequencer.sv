// Turns a command into steps, one each cycle: a pass for each layer of a transform, or one pass
// over the coefficients, and then perhaps a pass that scales.
//
// One table serves both wrappings and both directions. Block b of a layer with m blocks takes entry
// m + b, or entry b if the wrapping is positive. The inverse of entry k > 0 is the negative of the
// entry that mirrors k between two powers of two.
module vk_ntt_sequencer
  import vk_ntt_pkg::*;
(
  input  logic     clk_i,
  input  logic     rst_ni,
  input  logic     stop_i,  // drops the command
  input  shape_t   shape_i,
  input  coeff_t   factor_i,
  input  logic     start_i,
  input  command_t command_i,
  input  logic     datapath_busy_i,
  output step_t    step_o,
  output logic     busy_o
);

  // A pass reads a cell at least n / 4 steps after the pass before it did. From this size on, that
  // is time enough for the result to be there.
  localparam cell_t SeamlessN = 32;

  function automatic index_t mirror(index_t k);
    index_t below = '0;
    for (int i = MostLogN - 2; i >= 0; i--) below[i] = below[i+1] | k[i+1];
    return k ^ below;
  endfunction

  command_t command_q;
  index_t step_q, block_q;
  index_t span_q, blocks_q;  // powers of two: a butterfly's distance, and the blocks of this layer

  index_t half_n, least_span, in_block, entry;
  logic transform, pass_ends, last_layer, stepping;
  cell_t base, lower;

  assign half_n = shape_i.n[MostLogN:1];
  assign least_span = shape_i.early ? 2 : 1;
  assign in_block = span_q - 1;
  assign transform = command_q.op inside {OpForward, OpInverse};
  assign pass_ends = step_q == (transform ? half_n : index_t'(shape_i.n)) - 1'b1;
  assign last_layer = command_q.op == OpForward ? span_q <= least_span : blocks_q <= 1;
  assign busy_o = command_q.op != OpNone;
  assign stepping = busy_o && !(step_q == 0 && shape_i.n < SeamlessN && datapath_busy_i);

  assign base = command_q.on_y ? shape_i.n : '0;
  assign lower = base | (transform ? {step_q & ~in_block, 1'b0} | {1'b0, step_q & in_block} :
                                     {1'b0, step_q});
  assign entry = shape_i.cyclic ? block_q : blocks_q | block_q;

  // Pair i of a base-case product is reduced modulo X^2 - w if i is even, and X^2 + w if it is odd,
  // where w belongs to block i / 2 of the last layer. Its odd coefficient takes entry 0, a one.
  index_t fold_entry;
  assign fold_entry = step_q[0] ? '0 : (shape_i.cyclic ? '0 : half_n >> 1) | step_q >> 2;

  always_comb begin
    step_o = '0;
    if (stepping) begin
      step_o.lower = lower;
      step_o.upper_row = lower[MostLogN:1] ^ (transform ? span_q >> 1 : half_n);
      step_o.reads_lower = 1'b1;
      step_o.has_upper = command_q.op != OpScale;
      step_o.has_twiddle = transform || command_q.op == OpFold;
      step_o.factor = step_o.has_twiddle ? '0 : factor_i;
      unique case (command_q.op)
        OpForward: begin
          step_o.kind = StepForward;
          step_o.twiddle = shape_i.table_base | entry;
        end
        OpInverse: begin
          step_o.kind = StepInverse;
          step_o.twiddle = shape_i.table_base | mirror(entry);
          step_o.exchanged = entry == 0;
        end
        OpFold: begin
          step_o.kind = step_q[1:0] == 2 ? StepSubtract : StepAdd;
          step_o.twiddle = shape_i.table_base | fold_entry;
        end
        OpMultiply: step_o.kind = StepMultiply;
        OpAdd:      step_o.kind = StepAdd;
        OpSubtract: step_o.kind = StepSubtract;
        default:    step_o.kind = StepScale;
      endcase
    end
  end

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) begin
      command_q <= '0;
      {step_q, block_q, span_q, blocks_q} <= '0;
    end else if (stop_i) begin
      command_q <= '0;
      {step_q, block_q} <= '0;
    end else if (start_i) begin
      command_q <= command_i;
      span_q <= command_i.op == OpForward ? half_n : least_span;
      blocks_q <= command_i.op == OpForward ? 1 : half_n >> shape_i.early;
    end else if (stepping && !pass_ends) begin
      step_q <= step_q + 1;
      if ((step_q & in_block) == in_block) block_q <= block_q + 1;
    end else if (stepping) begin
      {step_q, block_q} <= '0;
      if (transform && !last_layer) begin
        span_q <= command_q.op == OpForward ? span_q >> 1 : span_q << 1;
        blocks_q <= command_q.op == OpForward ? blocks_q << 1 : blocks_q >> 1;
      end else begin
        command_q.op <= command_q.then_scale ? OpScale : OpNone;
        command_q.then_scale <= 1'b0;
      end
    end
  end

endmodule
