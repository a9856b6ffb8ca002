// The control of `veilkem hw synth`, and no part of the system. Only the boundaries of vk_flop and
// vk_gate keep its two copies apart and its mask in place: without them, the check must fail.
module vk_separation_control (
    input  logic       clk_i,
    input  logic [1:0] x_i,
    input  logic       mask_i,
    output logic [1:0] copies_o,
    output logic       sum_o
);

  logic [1:0] masked;

  for (genvar s = 0; s < 2; s++) begin : g_share
    vk_flop #(.Width(1)) u_copy (
        .clk_i, .clear_i(1'b0), .en_i(1'b1), .d_i(x_i[0]), .q_o(copies_o[s])
    );
    vk_gate #(.Width(1)) u_gate (.open_i(1'b1), .d_i(x_i[s] ^ mask_i), .q_o(masked[s]));
  end

  vk_flop #(.Width(1)) u_sum (.clk_i, .clear_i(1'b0), .en_i(1'b1), .d_i(^masked), .q_o(sum_o));

endmodule
