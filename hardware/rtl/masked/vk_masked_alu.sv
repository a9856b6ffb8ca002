// The two share queues, and the secure adder and binomial tree that work from them and back into
// them. An instruction is held until done_o; additions then go on in the background.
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
    input  logic [5:0]       mask_level_i,
    input  logic [5:0][31:0] masks_i,
    output logic             mask_take_o
);

  import vk_isa_pkg::*;

  logic [1:0] filled, arriving, carry, carry_q;
  logic [1:0][31:0] first_q, sum, count;
  logic adder_busy, sum_valid, tree_busy, has_first_q;
  logic [7:0] wiped_q;

  // A read of an empty queue waits only if something is on its way.
  logic readable;
  assign readable = &(filled | ~({2{adder_busy}} | arriving));

  logic take_first, add, count_up, copy, reset, write, read, wipe;
  always_comb begin
    {take_first, add, count_up, copy, reset, write, read, wipe} = '0;
    if (req_i) begin
      case (instruction_i)
        Add, AddCarry: begin
          take_first = readable && !has_first_q;
          add = readable && has_first_q && mask_level_i[5] &&
                !(instruction_i == AddCarry && adder_busy);
        end
        BinomialAdd, BinomialAddNot: count_up = readable && !tree_busy && mask_level_i[3];
        BinomialCopy: copy = !tree_busy && !adder_busy;
        BinomialReset: reset = !tree_busy;
        ShareWrite: write = !adder_busy;
        ShareRead: read = readable;
        ShareWipe: wipe = !tree_busy && !adder_busy;
        default: ;
      endcase
    end
    if (clear_i) wipe = !tree_busy && !adder_busy;
  end
  assign done_o = add || count_up || copy || reset || write || read ||
                  (req_i && wipe && &wiped_q);
  assign mask_take_o = add || count_up;

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) begin
      {has_first_q, wiped_q} <= '0;
    end else begin
      has_first_q <= take_first || (has_first_q && !add);
      wiped_q <= wiped_q + 8'(wipe);
    end
  end

  for (genvar s = 0; s < 2; s++) begin : g_share
    vk_share_queue u_queue (
        .clk_i,
        .rst_ni,
        .wipe_i    (wipe),
        .push_i    ((write && open_i[s]) || sum_valid || copy),
        .word_i    (sum_valid ? sum[s] : copy ? count[s] : word_i[s]),
        .pop_i     ((read && open_i[s]) || take_first || add || count_up),
        .filled_o  (filled[s]),
        .arriving_o(arriving[s]),
        .word_o    (word_o[s])
    );
    vk_flop u_first (
        .clk_i, .clear_i(add || clear_i), .en_i(take_first), .d_i(word_o[s]), .q_o(first_q[s])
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
      .y_i          (word_o),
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
      .shift_i(copy),
      .plane_i({word_o[1], word_o[0] ^ {32{instruction_i == BinomialAddNot}}}),
      .masks_i(masks_i[3:0]),
      .busy_o (tree_busy),
      .count_o(count)
  );

  logic unused;
  assign unused = ^{masks_i[5][31:2], mask_level_i[4], mask_level_i[2:0]};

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
