// The two share queues, and the secure adder and binomial tree that work from them and back into
// them. An instruction is held until done_o; additions then go on in the background. Each addition
// and each plane for the tree uses up one set of masks.
//
// clear_i, without a request, is a ShareWipe that also drops the first operand of an addition.
module vk_masked_alu (
    input  logic             clk_i,
    input  logic             rst_ni,
    input  logic             clear_i,
    input  logic             req_i,
    input  logic [9:0]       instruction_i,
    output logic             done_o,         // never for another unit's instruction
    input  logic [1:0]       open_i,         // the share that the core may reach, one-hot
    input  logic [1:0][31:0] word_i,         // zero but for the share that is written
    output logic [1:0][31:0] word_o,
    input  logic [15:0]      modulus_i,      // for AddCorrection
    input  logic             masks_valid_i,
    input  logic [5:0][31:0] masks_i,
    output logic             mask_take_o,
    output logic             wiping_o
);

  import vk_isa_pkg::*;

  localparam int unsigned AdderLatency = 8;

  logic [1:0] filled, arriving, unused_full, carry, carry_q;
  logic [1:0][31:0] first_q, operand, sum, count;
  logic adder_busy, sum_valid, tree_busy, has_first_q, has_upper_q;
  logic [7:0] wiped_q;
  logic [AdderLatency-1:0] uppers_q;  // the additions under way of which only the upper half counts

  // A read of an empty queue waits only if something is on its way.
  logic readable;
  assign readable = &(filled | ~({2{adder_busy}} | arriving));

  logic take_first, add, count_up, drop, copy, reset, write, read, wipe;
  always_comb begin
    {take_first, add, count_up, drop, copy, reset, write, read, wipe} = '0;
    if (req_i) begin
      case (instruction_i)
        Add, AddCarry, AddHalves, AddUpper, AddCorrection: begin
          take_first = readable && !has_first_q;
          add = readable && has_first_q && masks_valid_i &&
                !(instruction_i == AddCarry && adder_busy);
        end
        BinomialAdd, BinomialAddNot: count_up = readable && !tree_busy && masks_valid_i;
        BinomialDrop: drop = !tree_busy;
        BinomialCopy: copy = !tree_busy && !adder_busy;
        BinomialReset: reset = !tree_busy;
        ShareWrite, ShareEnter, SliceGivePlane, SliceGiveWord: write = !adder_busy;
        ShareRead, SliceTakeWord, SliceTakePlane: read = readable;
        ShareWipe: wipe = !tree_busy && !adder_busy;
        default: ;
      endcase
    end
    if (clear_i) wipe = !tree_busy && !adder_busy;
  end
  assign done_o = add || count_up || drop || copy || reset || write || read ||
                  (req_i && wipe && &wiped_q);
  assign mask_take_o = add || count_up;
  assign wiping_o = wipe;

  logic both_queued, corrects, in_halves, upper_due, sum_due;
  assign both_queued = instruction_i inside {Add, AddCarry};
  assign corrects = instruction_i == AddCorrection;
  assign in_halves = corrects || instruction_i == AddHalves;
  assign upper_due = uppers_q[AdderLatency-1];
  assign sum_due = sum_valid && (has_upper_q || !upper_due);

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) begin
      {has_first_q, wiped_q, uppers_q, has_upper_q} <= '0;
    end else begin
      has_first_q <= take_first || (has_first_q && !add);
      wiped_q <= wiped_q + 8'(wipe);
      uppers_q <= {uppers_q[AdderLatency-2:0], add && instruction_i == AddUpper};
      has_upper_q <= !wipe && (has_upper_q ^ upper_due);
    end
  end

  for (genvar s = 0; s < 2; s++) begin : g_share
    logic [1:0][15:0] correction;
    logic [15:0] upper_q;

    // The modulus where a half's top bit is clear. Each share of that bit gives 0 or the modulus,
    // and inverting share 0 inverts the bit.
    for (genvar h = 0; h < 2; h++) begin : g_half
      assign correction[h] = word_o[s][16*h+15] ^ (s == 0) ? modulus_i : '0;
    end
    assign operand[s] = word_o[s] & ~(in_halves ? 32'h8000_8000 : '0);

    vk_queue u_queue (
        .clk_i,
        .rst_ni,
        .drop_i    (1'b0),
        .wipe_i    (wipe),
        .push_i    ((write && (open_i[s] || instruction_i == ShareEnter)) || sum_due || copy),
        .word_i    (sum_valid ? {sum[s][31:16], upper_due ? upper_q : sum[s][15:0]} :
                    copy ? count[s] : word_i[s]),
        .pop_i     ((read && open_i[s]) || (take_first && both_queued) || add || count_up),
        .filled_o  (filled[s]),
        .arriving_o(arriving[s]),
        .full_o    (unused_full[s]),
        .word_o    (word_o[s])
    );
    vk_flop u_first (
        .clk_i,
        .clear_i(add || clear_i),
        .en_i   (take_first),
        .d_i    (both_queued ? word_o[s] : corrects ? correction : word_i[s]),
        .q_o    (first_q[s])
    );
    vk_flop #(.Width(16)) u_upper (
        .clk_i, .clear_i(sum_due || wipe), .en_i(upper_due), .d_i(sum[s][31:16]), .q_o(upper_q)
    );
    vk_flop #(.Width(1)) u_carry (
        .clk_i, .clear_i(wipe), .en_i(sum_valid), .d_i(carry[s]), .q_o(carry_q[s])
    );
  end

  vk_secure_adder u_adder (
      .clk_i,
      .rst_ni,
      .valid_i      (add),
      .x_i          (first_q),
      .y_i          (operand),
      .carry_i      (instruction_i == AddCarry ? carry_q : '0),
      .masks_i      (masks_i[4:0]),
      .carry_masks_i(masks_i[5][1:0]),
      .busy_o       (adder_busy),
      .valid_o      (sum_valid),
      .sum_o        (sum),
      .carry_o      (carry)
  );

  vk_binomial_dom u_tree (
      .clk_i,
      .rst_ni,
      .clear_i(reset || wipe),
      .add_i  (count_up),
      .shift_i(copy || drop),
      .plane_i({word_o[1], word_o[0] ^ {32{instruction_i == BinomialAddNot}}}),
      .masks_i(masks_i[3:0]),
      .busy_o (tree_busy),
      .count_o(count)
  );

  logic unused;
  assign unused = ^masks_i[5][31:2];

`ifndef SYNTHESIS
  logic in_reset;
  assign in_reset = rst_ni !== 1'b1;

  logic [1:0] wanted;
  assign wanted = (read ? open_i : '0) | {2{take_first || add || count_up}};

  no_underflow: assert property (@(posedge clk_i) disable iff (in_reset)
      (wanted & ~filled) == '0)
    else $error("a word was taken from an empty queue");
  one_writer_per_queue: assert property (@(posedge clk_i) disable iff (in_reset)
      $onehot0({write, sum_valid, copy, wipe}))
    else $error("two words went to a queue at once");
`endif

endmodule
