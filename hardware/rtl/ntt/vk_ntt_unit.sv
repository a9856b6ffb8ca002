// Polynomial arithmetic on an OBI port, after Fritzmann et al., section 3. This module holds the
// registers; docs/ntt-unit.md is the manual.
//
// An access waits for its grant until what came before cannot disturb it, so software never polls.
// No timing or address depends on a coefficient. Reading a cell clears it, and every register on
// the way of a coefficient returns to zero by itself.
//
// clear_i, without a request, ends a command and zeroes the factor. Once the last steps have
// drained, it zeroes a pair of cells in each cycle, round and round. The table is public and stays.
module vk_ntt_unit
  import vk_ntt_pkg::*;
(
  input  logic        clk_i,
  input  logic        rst_ni,
  input  logic        clear_i,
  input  logic        req_i,
  output logic        gnt_o,
  input  logic [15:0] addr_i,
  input  logic        we_i,
  input  logic [31:0] wdata_i,
  output logic        rvalid_o,
  output logic [31:0] rdata_o
);

  modulus_t modulus_q;
  shape_t shape_q;
  cell_t cursor_q;
  coeff_t factor_q;
  logic [Width-33:0] high_q;
  logic [31:0] tag_q;

  // ---- requests ----

  register_e register;
  logic feeds, feeder_ready, feeder_busy, sequencer_busy, datapath_busy;
  logic write, read, feed, take, in_pairs, write_table, sweep;
  coeff_t long_word;

  assign register = addr_i[15:6] == 0 && addr_i[1:0] == 0 ? register_e'(addr_i[5:2]) : RegUnused;
  assign in_pairs = register inside {PortPair, PortAddPair, PortProduct, PortAddProduct};
  assign feeds = we_i && (in_pairs || register inside {PortOne, PortAddOne});

  // The cursor only rises between two accesses that wait for the datapath, so words that are fed
  // one behind the other never need each other's results.
  logic commanded_q, commanded;
  assign commanded = sequencer_busy || (commanded_q && datapath_busy);

  always_comb begin
    if (commanded) gnt_o = 1'b0;
    else if (feeds) gnt_o = req_i && feeder_ready;
    else if (we_i && register inside {RegFactor, RegHigh}) gnt_o = req_i;
    else gnt_o = req_i && !feeder_busy && !datapath_busy;
  end

  assign write = gnt_o && we_i;
  assign read = gnt_o && !we_i;
  assign feed = gnt_o && feeds;
  assign take = read && register inside {PortOne, PortPair};
  assign write_table = write && register == PortTable;
  assign sweep = clear_i && !datapath_busy;
  assign long_word = {high_q, wdata_i};

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) begin
      modulus_q <= '0;
      shape_q <= '0;
      {cursor_q, factor_q, tag_q, commanded_q} <= '0;
    end else begin
      commanded_q <= commanded;
      if (feed || take || write_table || sweep) cursor_q <= cursor_q + (in_pairs || sweep ? 2 : 1);
      if (clear_i) factor_q <= '0;
      if (write) begin
        unique case (register)
          RegModulus: begin
            modulus_q.lifted <= narrow_t'(wdata_i) == 0;
            modulus_q.q <= narrow_t'(wdata_i) == 0 ? LiftedPrime : coeff_t'(narrow_t'(wdata_i));
          end
          RegInverse: modulus_q.inverse <= narrow_t'(wdata_i);
          RegShape: begin
            shape_q <= '{
                n: cell_t'(1) << wdata_i[3:0],
                cyclic: wdata_i[4],
                early: wdata_i[5],
                table_base: wdata_i[16+:MostLogN]
            };
            cursor_q <= '0;
          end
          RegCommand: cursor_q <= '0;
          RegCursor:  cursor_q <= cell_t'(wdata_i);
          RegFactor:  factor_q <= long_word;
          RegTag:     tag_q <= wdata_i;
          PortTable:  tag_q <= '0;
          default:    ;
        endcase
      end
    end
  end

  // ---- responses ----

  logic took_one_q, took_pair_q, read_high_q, read_tag_q;
  coeff_t taken, taken_other;

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) begin
      {rvalid_o, took_one_q, took_pair_q, read_high_q, read_tag_q, high_q} <= '0;
    end else begin
      rvalid_o <= gnt_o;
      took_one_q <= take && !in_pairs;
      took_pair_q <= take && in_pairs;
      read_high_q <= read && register == RegHigh;
      read_tag_q <= read && register == RegTag;
      if (write) high_q <= register == RegHigh ? wdata_i[Width-33:0] : '0;
      if (clear_i) high_q <= '0;
    end
  end

  // The top of the cell last taken, until the next access is over.
  logic [Width-33:0] taken_high_q;
  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) taken_high_q <= '0;
    else if (clear_i) taken_high_q <= '0;
    else if (rvalid_o) taken_high_q <= took_one_q ? taken[Width-1:32] : '0;
  end

  assign rdata_o = (took_one_q ? taken[31:0] : '0) |
                   (took_pair_q ? {taken_other[15:0], taken[15:0]} : '0) |
                   (read_high_q ? 32'(taken_high_q) : '0) | (read_tag_q ? tag_q : '0);

  logic unused_other;
  assign unused_other = ^taken_other[Width-1:16];

  // ---- the parts ----

  step_t fed_step, sequenced_step;

  vk_ntt_feeder u_feeder (
    .clk_i,
    .rst_ni,
    .q_i     (modulus_q.q),
    .n_i     (shape_q.n),
    .start_i (feed),
    .port_i  (register),
    .cursor_i(cursor_q),
    .value_i (long_word),
    .factor_i(factor_q),
    .step_o  (fed_step),
    .ready_o (feeder_ready),
    .busy_o  (feeder_busy)
  );

  vk_ntt_sequencer u_sequencer (
    .clk_i,
    .rst_ni,
    .stop_i         (clear_i),
    .shape_i        (shape_q),
    .factor_i       (factor_q),
    .start_i        (write && register == RegCommand),
    .command_i      (command_t'(wdata_i[$bits(command_t)-1:0])),
    .datapath_busy_i(datapath_busy),
    .step_o         (sequenced_step),
    .busy_o         (sequencer_busy)
  );

  vk_ntt_datapath u_datapath (
    .clk_i,
    .rst_ni,
    .modulus_i    (modulus_q),
    .step_i       (fed_step | sequenced_step),
    .busy_o       (datapath_busy),
    .cursor_i     (cursor_q),
    .take_i       (take),
    .take_other_i (in_pairs),
    .sweep_i      (sweep),
    .taken_o      (taken),
    .taken_other_o(taken_other),
    .write_table_i(write_table),
    .twiddle_i    (long_word)
  );

`ifndef SYNTHESIS
  logic in_reset;
  assign in_reset = rst_ni !== 1'b1;

  datapath_has_one_user: assert property (@(posedge clk_i) disable iff (in_reset)
      $onehot0({fed_step.kind != StepNone, sequenced_step.kind != StepNone, take}) &&
      !(take && datapath_busy))
    else $error("two users met in the NTT unit's datapath");
`endif

endmodule
