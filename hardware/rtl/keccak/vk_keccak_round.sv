// One round of Keccak-f[1600], without registers: complete, or theta, rho and pi alone.
//
// With bypass_i, other_i takes the place of the result of those three. A LUT has room for that
// choice there, and not behind chi.
module vk_keccak_round #(
    parameter bit HasChi = 1'b1
) (
    input  logic [1599:0] state_i,
    input  logic          bypass_i,
    input  logic [1599:0] other_i,
    input  logic          linear_i,
    input  logic [4:0]    round_i,
    output logic [1599:0] state_o
);

  typedef logic [4:0][4:0][63:0] lanes_t;  // [y][x]

  lanes_t given, moved, chosen;
  logic [4:0][63:0] parity, effect, effect_cut;

  assign given = state_i;
  assign chosen = bypass_i ? other_i : moved;
  vk_cut #(.Width(320)) u_effect (.d_i(effect), .q_o(effect_cut));

  for (genvar x = 0; x < 5; x++) begin : g_x
    assign parity[x] = given[0][x] ^ given[1][x] ^ given[2][x] ^ given[3][x] ^ given[4][x];
    assign effect[x] = parity[(x+4)%5] ^ {parity[(x+1)%5][62:0], parity[(x+1)%5][63]};

    for (genvar y = 0; y < 5; y++) begin : g_y
      localparam int Rotation = vk_keccak_pkg::rotation(x, y);
      logic [63:0] lane;

      assign lane = given[y][x] ^ effect_cut[x];
      assign moved[(2*x+3*y)%5][y] = (lane << Rotation) | (lane >> (64 - Rotation));
    end
  end

  if (HasChi) begin : g_chi
    lanes_t rows, mixed;
    logic [63:0] iota;

    vk_cut #(.Width(1664)) u_rows (
        .d_i({chosen, vk_keccak_pkg::round_constant(round_i)}), .q_o({rows, iota})
    );
    for (genvar n = 0; n < 25; n++) begin : g_lane
      assign mixed[n/5][n%5] = rows[n/5][n%5] ^ (~rows[n/5][(n+1)%5] & rows[n/5][(n+2)%5]);
    end
    assign state_o = linear_i ? rows : mixed ^ {1536'd0, iota & vk_keccak_pkg::IotaBits};
  end else begin : g_linear
    logic unused;
    assign unused = ^{linear_i, round_i};
    assign state_o = chosen;
  end

endmodule
