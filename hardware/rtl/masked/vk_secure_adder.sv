// {carry_o, sum_o} = x + y + carry_i, all on two Boolean shares. Inside it is the three-share
// threshold Kogge-Stone adder of Schneider, Moradi and Gueneysu, with the carry in as one more
// generate bit below the lowest.
//
// An addition starts in a cycle with valid_i and fresh masks, at most every other cycle. Its result
// stands for the one cycle of valid_o, log2(Width) + 3 cycles later. Between additions every stage
// is zero, so a transition shows no more than a value. Width is a power of two, at least 4.
module vk_secure_adder #(
    parameter int Width = 32
) (
    input  logic                  clk_i,
    input  logic                  rst_ni,
    input  logic                  valid_i,
    input  logic [1:0][Width-1:0] x_i,
    input  logic [1:0][Width-1:0] y_i,
    input  logic [1:0]            carry_i,
    input  logic [4:0][Width-1:0] masks_i,
    input  logic [1:0]            carry_masks_i,
    output logic                  busy_o,         // an addition is under way
    output logic                  valid_o,
    output logic [1:0][Width-1:0] sum_o,
    output logic [1:0]            carry_o
);

  localparam int Levels = $clog2(Width);
  typedef logic [2:0][Width-1:0] shared_t;

  logic [Levels+2:0] valid_q;
  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) valid_q <= '0;
    else valid_q <= {valid_q[Levels+1:0], valid_i};
  end
  assign busy_o  = |valid_q;
  assign valid_o = valid_q[Levels+2];

  // The operands, on three shares.
  shared_t x_q, y_q;
  logic [2:0] carry_q;
  logic [Width-1:0] mask_q;
  vk_ti_expand #(.Width(Width)) u_x (.clk_i, .valid_i, .x_i, .masks_i(masks_i[1:0]), .x_o(x_q));
  vk_ti_expand #(.Width(Width)) u_y (
      .clk_i, .valid_i, .x_i(y_i), .masks_i(masks_i[3:2]), .x_o(y_q)
  );
  vk_ti_expand #(.Width(1)) u_carry (
      .clk_i, .valid_i, .x_i(carry_i), .masks_i(carry_masks_i), .x_o(carry_q)
  );
  vk_flop #(.Width(Width)) u_mask (
      .clk_i, .clear_i(!valid_i), .en_i(1'b1), .d_i(masks_i[4]), .q_o(mask_q)
  );

  shared_t generated;
  vk_ti_uniform_and #(.Width(Width)) u_generate (
      .a_i(x_q), .b_i(y_q), .mask_i(mask_q), .q_o(generated)
  );

  // After level l, place i of g says whether the 2^l bits below bit i give a carry, and p whether
  // they pass one on. Only places from 2^l up still need p. The sum needs x ^ y at the end, and
  // the carry out needs the top bit's generate: they travel along, as `kept`.
  for (genvar l = 0; l <= Levels; l++) begin : g_level
    localparam int Span = 2 ** l;
    shared_t g_d, g_q;
    logic [2:0][Width:0] kept_d, kept_q;

    if (l == 0) begin : g_first
      for (genvar s = 0; s < 3; s++) begin : g_share
        assign g_d[s] = {generated[s][Width-2:0], carry_q[s]};
        assign kept_d[s] = {generated[s][Width-1], x_q[s] ^ y_q[s]};
      end
    end else begin : g_later
      localparam int Half = Span / 2;
      logic [2:0][Width-Half-1:0] lower, passed;
      vk_ti_and #(.Width(Width - Half)) u_pass (
          .a_i(lower), .b_i(g_level[l-1].g_propagate.p_q), .q_o(passed)
      );
      for (genvar s = 0; s < 3; s++) begin : g_share
        localparam int Next = (s + 1) % 3;  // a share that the product may see
        assign lower[s] = g_level[l-1].g_q[s][Width-Half-1:0];
        assign g_d[s] = g_level[l-1].g_q[Next] ^ {passed[s], Half'(0)};
      end
      assign kept_d = g_level[l-1].kept_q;
    end
    vk_ti_flop #(.Width(Width)) u_g (.clk_i, .clear_i(1'b0), .d_i(g_d), .q_o(g_q));
    vk_ti_flop #(.Width(Width + 1)) u_kept (.clk_i, .clear_i(1'b0), .d_i(kept_d), .q_o(kept_q));

    if (l < Levels) begin : g_propagate
      logic [2:0][Width-Span-1:0] p_q;  // places Span and up

      if (l == 0) begin : g_first
        for (genvar s = 0; s < 3; s++) begin : g_share
          assign p_q[s] = kept_q[s][Width-2:0];
        end
      end else begin : g_later
        localparam int Half = Span / 2;
        logic [2:0][Width-Span-1:0] upper, lower, p_d;
        logic [Width-Span-1:0] mask;
        for (genvar s = 0; s < 3; s++) begin : g_share
          assign upper[s] = g_level[l-1].g_propagate.p_q[s][Width-Half-1:Half];
          assign lower[s] = g_level[l-1].g_propagate.p_q[s][Width-Span-1:0];
        end
        // Share 0 of the lower half's g. That of the upper half would cancel in the next level.
        assign mask = g_level[l-1].g_q[0][Width-Half-1:Half];
        vk_ti_uniform_and #(.Width(Width - Span)) u_and (
            .a_i(upper), .b_i(lower), .mask_i(mask), .q_o(p_d)
        );
        vk_ti_flop #(.Width(Width - Span)) u_p (.clk_i, .clear_i(1'b0), .d_i(p_d), .q_o(p_q));
      end
    end
  end

  shared_t carries;
  logic [2:0][Width:0] kept, result_d, result_q;
  logic [2:0] top_passed;
  assign carries = g_level[Levels].g_q;
  assign kept = g_level[Levels].kept_q;
  vk_ti_and #(.Width(1)) u_top (
      .a_i({carries[2][Width-1], carries[1][Width-1], carries[0][Width-1]}),
      .b_i({kept[2][Width-1], kept[1][Width-1], kept[0][Width-1]}),
      .q_o(top_passed)
  );
  for (genvar s = 0; s < 3; s++) begin : g_result
    assign result_d[s] = {kept[(s+1)%3][Width] ^ top_passed[s], kept[s][Width-1:0] ^ carries[s]};
  end
  vk_ti_flop #(.Width(Width + 1)) u_result (.clk_i, .clear_i(1'b0), .d_i(result_d), .q_o(result_q));

  assign {carry_o[0], sum_o[0]} = result_q[0] ^ result_q[1];
  assign {carry_o[1], sum_o[1]} = result_q[2];

`ifndef SYNTHESIS
  logic in_reset;
  assign in_reset = rst_ni !== 1'b1;

  additions_are_apart: assert property (@(posedge clk_i) disable iff (in_reset)
      valid_i |-> !valid_q[0])
    else $error("two additions started in consecutive cycles");
`endif

endmodule
