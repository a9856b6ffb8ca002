// The binomial sampler's adder tree, in domain-oriented masking. It counts the ones in each lane of
// up to 15 planes; a sample of width eta is the count over eta planes and eta inverted ones. The
// tree of Fritzmann et al. has a row of half adders per plane. Here one row serves all in turn.
//
// One request at a time, each of one cycle, and only while busy_o is low. add_i takes a plane, with
// fresh masks. count_o is the lowest plane of the count, and shift_i drops it. clear_i zeroes the
// count, and must come first.
module vk_binomial_dom #(
    parameter int Lanes = 32
) (
    input  logic                  clk_i,
    input  logic                  rst_ni,
    input  logic                  clear_i,
    input  logic                  add_i,
    input  logic                  shift_i,
    input  logic [1:0][Lanes-1:0] plane_i,
    input  logic [3:0][Lanes-1:0] masks_i,
    output logic                  busy_o,
    output logic [1:0][Lanes-1:0] count_o
);

  localparam int Bits = 4;
  typedef logic [1:0][Lanes-1:0] shared_t;

  // Bit b is set in the one cycle in which the carry into count[b] stands; it is zero otherwise.
  logic [Bits:0] wave_q;
  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) wave_q <= '0;
    else wave_q <= {wave_q[Bits-1:0], add_i};
  end
  assign busy_o = |wave_q;

  shared_t [Bits-1:0] carry, count_q;
  shared_t [Bits-1:0] above;
  assign above   = count_q >> $bits(shared_t);
  assign count_o = count_q[0];

  // The refresh makes the plane's sharing independent of the count's.
  for (genvar s = 0; s < 2; s++) begin : g_plane
    vk_flop #(.Width(Lanes)) u_plane (
        .clk_i, .clear_i(!add_i), .en_i(1'b1), .d_i(plane_i[s] ^ masks_i[0]), .q_o(carry[0][s])
    );
  end

  for (genvar b = 0; b < Bits; b++) begin : g_bit
    // The count changes a cycle after the carry has gone. Otherwise a cross product would see one
    // share of the carry, and the other as the change in the count.
    for (genvar s = 0; s < 2; s++) begin : g_share
      logic [Lanes-1:0] late_q;
      vk_flop #(.Width(Lanes)) u_late (
          .clk_i, .clear_i(1'b0), .en_i(1'b1), .d_i(carry[b][s]), .q_o(late_q)
      );
      vk_flop #(.Width(Lanes)) u_count (
          .clk_i,
          .clear_i,
          .en_i(wave_q[b+1] || shift_i),
          .d_i (shift_i ? above[b][s] : count_q[b][s] ^ late_q),
          .q_o (count_q[b][s])
      );
    end

    if (b + 1 < Bits) begin : g_carry
      logic [Lanes-1:0] mask_q;
      vk_flop #(.Width(Lanes)) u_mask (
          .clk_i, .clear_i(wave_q[b] || clear_i), .en_i(add_i), .d_i(masks_i[b+1]), .q_o(mask_q)
      );
      vk_dom_and #(.Width(Lanes)) u_and (
          .clk_i,
          .clear_i(!wave_q[b]),
          .en_i   (1'b1),
          .a_i    (count_q[b]),
          .b_i    (carry[b]),
          .mask_i (mask_q),
          .q_o    (carry[b+1])
      );
    end
  end

`ifndef SYNTHESIS
  logic in_reset;
  assign in_reset = rst_ni !== 1'b1;

  tree_is_free: assert property (@(posedge clk_i) disable iff (in_reset)
      $onehot0({busy_o, clear_i, add_i, shift_i}))
    else $error("the tree got a request while it had another");
`endif

endmodule
