// Keccak's chi on two shares, for Width rows of five bits at a time. The input sharing must be
// uniform, and the output sharing is then uniform too.
//
// It is the circuit of five Toffoli gates by Daemen et al., on a row (a, b, c, d, e) and a spare
// bit r. Both shares of r start as the same fresh mask:
//
//   first   r ^= ~e & a,   a ^= ~b & c,   c ^= ~d & e
//   then    e ^= ~a & b,   b ^= ~c & d,   d ^= r
//
// A gate adds its cross product in one cycle and its inner product in the next. So whatever sees a
// cross product sees it under a share of the gate's target, which hides it as a mask would.
//
// After clear_i, each step_i takes rows and a mask. The result for the rows of step n stands at
// rows_o during step n + 4. Steps may pause.
module vk_masked_chi #(
    parameter int Width = 32
) (
    input  logic                       clk_i,
    input  logic                       clear_i,
    input  logic                       step_i,
    input  logic [1:0][4:0][Width-1:0] rows_i,  // [share][a to e][row]
    input  logic [Width-1:0]           mask_i,
    output logic [1:0][4:0][Width-1:0] rows_o
);

  typedef logic [Width-1:0] bits_t;
  typedef struct packed {bits_t e, d, c, b, a;} row_t;

  // The row, as it stands after each cycle.
  row_t [1:0] given_q, crossed_q, early_q, late_q;

  for (genvar s = 0; s < 2; s++) begin : g_share
    localparam bits_t Not = s == 0 ? '1 : '0;  // inverting one share inverts the value
    row_t own, crossed, early, late;
    bits_t mask_q, crossed_r_q, early_r_q;
    bits_t first_a_q, first_c_q, early_b_q, early_d_q;  // operands whose place holds a target

    vk_flop #(.Width(6 * Width)) u_given (
        .clk_i, .clear_i, .en_i(step_i), .d_i({rows_i[s], mask_i}), .q_o({given_q[s], mask_q})
    );

    assign own = given_q[s];
    always_comb begin
      crossed   = own;
      crossed.a = own.a ^ ((own.b ^ Not) & given_q[1-s].c);
      crossed.c = own.c ^ ((own.d ^ Not) & given_q[1-s].e);
    end
    vk_flop #(.Width(8 * Width)) u_crossed (
        .clk_i, .clear_i, .en_i(step_i),
        .d_i({crossed, mask_q ^ ((own.e ^ Not) & given_q[1-s].a), own.a, own.c}),
        .q_o({crossed_q[s], crossed_r_q, first_a_q, first_c_q})
    );

    always_comb begin
      early   = crossed_q[s];
      early.a = crossed_q[s].a ^ ((crossed_q[s].b ^ Not) & first_c_q);
      early.c = crossed_q[s].c ^ ((crossed_q[s].d ^ Not) & crossed_q[s].e);
    end
    vk_flop #(.Width(6 * Width)) u_early (
        .clk_i, .clear_i, .en_i(step_i),
        .d_i({early, crossed_r_q ^ ((crossed_q[s].e ^ Not) & first_a_q)}),
        .q_o({early_q[s], early_r_q})
    );

    always_comb begin
      late   = early_q[s];
      late.e = early_q[s].e ^ ((early_q[s].a ^ Not) & early_q[1-s].b);
      late.b = early_q[s].b ^ ((early_q[s].c ^ Not) & early_q[1-s].d);
      late.d = early_q[s].d ^ early_r_q;
    end
    vk_flop #(.Width(7 * Width)) u_late (
        .clk_i, .clear_i, .en_i(step_i),
        .d_i({late, early_q[s].b, early_q[s].d}),
        .q_o({late_q[s], early_b_q, early_d_q})
    );

    assign rows_o[s] = {
      late_q[s].e ^ ((late_q[s].a ^ Not) & early_b_q),
      late_q[s].d,
      late_q[s].c,
      late_q[s].b ^ ((late_q[s].c ^ Not) & early_d_q),
      late_q[s].a
    };
  end

endmodule
