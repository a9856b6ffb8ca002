// The coprocessor's wiring in small: a state of one word for each share, a gadget, and the gates.
module small_wiring (
    input  logic       clk_i,
    input  logic       rst_ni,
    input  logic       req_i,
    input  logic [2:0] funct3_i,
    input  logic [1:0] rs1_i,
    input  logic [1:0] entropy_i,
    output logic       done_o,
    output logic [1:0] result_o
);

  logic [1:0][1:0] state, given, returned, from_share;

  if (1) begin : g_masked
    logic [1:0] open;
    always_ff @(posedge clk_i or negedge rst_ni) begin
      if (!rst_ni) open <= 2'b01;
      else if (req_i) open <= open == '0 ? {funct3_i[0], !funct3_i[0]} : '0;
    end
    for (genvar s = 0; s < 2; s++) begin : g_share
      vk_gate #(.Width(2)) u_in (.open_i(open[s] && req_i), .d_i(rs1_i), .q_o(given[s]));
      vk_gate #(.Width(2)) u_out (.open_i(open[s]), .d_i(state[s]), .q_o(from_share[s]));
    end
  end

  if (1) begin : u_share0
    vk_flop #(.Width(2)) u_state (
        .clk_i, .clear_i(1'b0), .en_i(req_i), .d_i(given[0] | returned[0]), .q_o(state[0])
    );
  end
  if (1) begin : u_share1
    vk_flop #(.Width(2)) u_state (
        .clk_i, .clear_i(1'b0), .en_i(req_i), .d_i(given[1] | returned[1]), .q_o(state[1])
    );
  end

  vk_refresh #(.Width(2)) u_gadget (
      .clk_i, .clear_i(!req_i), .step_i(funct3_i[1]),
      .word_i(state), .mask_i(entropy_i), .word_o(returned)
  );

  assign done_o = req_i;
  assign result_o = from_share[0] | from_share[1];

endmodule
