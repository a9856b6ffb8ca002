// The tightly coupled accelerators behind the core's custom instructions (vk_isa_pkg).
//
// req_i and the operands stand until done_o, which may come in the same cycle. The core reaches
// one share at a time: the other's gates are held shut by a register, and both are shut for a cycle
// in between, so no glitch or transition on the way to the core joins the two.
//
// clear_i, held for 266 cycles without a request, leaves no share and no mask. Each share goes as
// it does in an instruction: zeros are shifted into the Keccak states, and the queues are wiped.
module vk_coprocessor #(
    parameter bit Masked = 1'b1
) (
    input  logic        clk_i,
    input  logic        rst_ni,
    input  logic        clear_i,
    input  logic        req_i,
    input  logic [6:0]  funct7_i,
    input  logic [2:0]  funct3_i,
    input  logic [31:0] rs1_i,
    input  logic [15:0] rs2_i,
    output logic        done_o,
    output logic [31:0] result_o,
    output logic [1:0]  open_o,
    input  logic        entropy_valid_i,
    input  logic [31:0] entropy_i,
    output logic        entropy_ready_o
);

  import vk_isa_pkg::*;

  logic [9:0] instruction;  // zero is none
  assign instruction = req_i ? {funct7_i, funct3_i} : '0;

  logic [1:0] open;
  logic [1:0][31:0] keccak_in, keccak_out;
  logic keccak_done, keccak_take, mask_valid, masked_done;
  logic [31:0] mask;

  vk_keccak_unit #(.Masked(Masked)) u_keccak (
      .clk_i,
      .rst_ni,
      .shift_i     (clear_i ? 2'b11 : instruction == KeccakShift ? open : '0),
      .word_i      (keccak_in),
      .word_o      (keccak_out),
      .complete_i  (instruction == KeccakRound),
      .linear_i    (instruction == KeccakLinear),
      .chi_i       (instruction == ChiCompute),
      .refresh_i   (instruction == ChiRefresh),
      .round_i     (rs2_i[4:0]),
      .done_o      (keccak_done),
      .mask_valid_i(mask_valid),
      .mask_i      (mask),
      .mask_take_o (keccak_take)
  );

  assign done_o = instruction == KeccakShift || instruction == KeccakRound ||
                  instruction == KeccakLinear || keccak_done || masked_done;

  assign open_o = open;

  if (Masked) begin : g_masked
    logic opening, seed, mask_read, source_valid, source_take, alu_done, alu_take, slicing;
    logic wiping, others_take, pooling, pool_filled, pool_full, unused_arriving;
    logic [31:0] source_mask, sliced;
    logic [5:0] mask_level;
    logic [5:0][31:0] masks, pooled;
    logic [1:0][31:0] alu_in, alu_out, from_share;

    assign opening = instruction == ShareOpen;
    always_ff @(posedge clk_i or negedge rst_ni) begin
      if (!rst_ni) open <= 2'b01;
      else if (opening) open <= open == '0 ? {rs2_i[0], !rs2_i[0]} : '0;
    end

    // The slicer takes from the open share's queue, and gives to it, in the place of the core.
    logic takes, gives, writing, reading;
    logic [31:0] to_core;
    assign takes = instruction inside {SliceTakeWord, SliceTakePlane};
    assign gives = instruction inside {SliceGivePlane, SliceGiveWord};
    assign writing = gives ||
        instruction inside {KeccakShift, ShareWrite, ShareEnter, AddHalves, AddUpper};
    assign reading = instruction == KeccakShift || takes || (instruction == ShareRead && alu_done);
    for (genvar s = 0; s < 2; s++) begin : g_share
      logic [31:0] to_share, wanted;
      vk_gate u_in (.open_i(open[s] && writing), .d_i(gives ? sliced : rs1_i), .q_o(to_share));
      assign {keccak_in[s], alu_in[s]} = {2{to_share}};
      assign wanted = instruction == KeccakShift ? keccak_out[s] : alu_out[s];
      vk_gate u_out (.open_i(open[s] && reading), .d_i(wanted), .q_o(from_share[s]));
    end

    assign entropy_ready_o = instruction == MaskSeed;
    assign seed = entropy_ready_o && entropy_valid_i;
    vk_mask_source u_source (
        .clk_i,
        .rst_ni,
        .clear_i,
        .seed_i     (seed),
        .seed_word_i(rs1_i ^ entropy_i),
        .valid_o    (source_valid),
        .mask_o     (source_mask),
        .take_i     (source_take)
    );

    assign {mask_valid, mask} = {mask_level[0], masks[0]};
    assign mask_read = instruction == MaskRead && mask_valid;
    assign others_take = clear_i || seed || mask_read || keccak_take || wiping;
    vk_mask_buffer u_buffer (
        .clk_i,
        .rst_ni,
        .source_valid_i(source_valid && !seed && !clear_i && !wiping),
        .source_i      (source_mask),
        .source_take_o (source_take),
        .level_o       (mask_level),
        .masks_o       (masks),
        .take_i        (others_take || pooling)
    );

    // While no one else wants masks, whole sets gather here for the adder and the tree.
    assign pooling = mask_level[5] && !pool_full && !others_take;
    vk_queue #(.Parts(6)) u_pool (
        .clk_i,
        .rst_ni,
        .drop_i    (seed),
        .wipe_i    (wiping),
        .push_i    (pooling),
        .word_i    (masks),
        .pop_i     (alu_take),
        .filled_o  (pool_filled),
        .arriving_o(unused_arriving),
        .full_o    (pool_full),
        .word_o    (pooled)
    );

    vk_masked_alu u_alu (
        .clk_i,
        .rst_ni,
        .clear_i,
        .req_i,
        .instruction_i({funct7_i, funct3_i}),
        .done_o       (alu_done),
        .open_i       (open),
        .word_i       (alu_in),
        .word_o       (alu_out),
        .modulus_i    (rs2_i),
        .masks_valid_i(pool_filled),
        .masks_i      (pooled),
        .mask_take_o  (alu_take),
        .wiping_o     (wiping)
    );

    assign slicing = instruction inside {
      SliceReset, SliceWriteWord, SliceReadPlane, SliceWritePlane, SliceReadWord
    };
    vk_bit_slicer u_slicer (
        .clk_i,
        .clear_i,
        .reset_i      (instruction == SliceReset),
        .write_word_i (instruction == SliceWriteWord || (instruction == SliceTakeWord && alu_done)),
        .read_plane_i (instruction == SliceReadPlane || (instruction == SliceGivePlane && alu_done)),
        .write_plane_i(instruction == SliceWritePlane || (instruction == SliceTakePlane && alu_done)),
        .read_word_i  (instruction == SliceReadWord || (instruction == SliceGiveWord && alu_done)),
        .data_i       (takes ? to_core : gives ? '0 : rs1_i),
        .data_o       (sliced)
    );

    logic unused_levels;
    assign unused_levels = ^mask_level[4:1];

    assign masked_done = (opening && open == '0) || seed || mask_read || alu_done || slicing;
    assign to_core = from_share[0] | from_share[1];
    assign result_o = takes || gives ? '0 : to_core | sliced | (mask_read ? mask : '0);

`ifndef SYNTHESIS
    logic in_reset;
    assign in_reset = rst_ni !== 1'b1;

    // As the units' own ports see it.
    logic [1:0] pool_users;
    logic [2:0] mask_users;
    assign pool_users = {u_alu.u_adder.valid_i, u_alu.u_tree.add_i};
    assign mask_users = {u_pool.push_i, u_keccak.g_masked.u_chi.step_i, mask_read};

    one_share_open: assert property (@(posedge clk_i) disable iff (in_reset)
        $onehot0(open))
      else $error("both shares are open");
    shut_between_shares: assert property (@(posedge clk_i) disable iff (in_reset)
        open != '0 |=> open == '0 || $stable(open))
      else $error("one share opened in the cycle in which the other shut");
    shut_share_is_cut_off: assert property (@(posedge clk_i) disable iff (in_reset)
        (open[0] || {alu_in[0], from_share[0]} == '0) &&
        (open[1] || {alu_in[1], from_share[1]} == '0))
      else $error("a word passed the gate of a shut share");
    masks_serve_one_unit: assert property (@(posedge clk_i) disable iff (in_reset)
        $onehot0(mask_users) && $onehot0(pool_users))
      else $error("two units used the same masks at once");
    masks_are_there: assert property (@(posedge clk_i) disable iff (in_reset)
        (mask_users == '0 || mask_level[0]) && (!mask_users[2] || mask_level[5]) &&
        (pool_users == '0 || pool_filled))
      else $error("a unit ran without all its masks");
    masks_are_spent: assert property (@(posedge clk_i) disable iff (in_reset)
        (mask_users == '0 || u_buffer.take_i) && (pool_users == '0 || u_pool.pop_i))
      else $error("used masks stayed in the buffer, to serve again");
`endif
  end else begin : g_public
    logic unused;
    assign unused = ^{entropy_valid_i, entropy_i, keccak_take, keccak_out[1], rs2_i[15:5]};
    assign {open, keccak_in} = {2'b01, 32'd0, clear_i ? 32'd0 : rs1_i};
    assign {mask_valid, mask, masked_done, entropy_ready_o} = '0;
    assign result_o = instruction == KeccakShift ? keccak_out[0] : '0;
  end

endmodule
