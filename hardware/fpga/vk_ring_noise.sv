// Raw noise after Wold and Tan: free ring oscillators, each sampled by a flip-flop of its own, and
// the XOR of those samples. Nobody has measured how much entropy it gives.
module vk_ring_noise (
    input  logic clk_i,
    input  logic enable_i,
    output logic sample_o
);

`ifdef VERILATOR
  // A simulator has no jitter, so the harness supplies each sample.
  import "DPI-C" function bit vk_noise_sample();
  always_ff @(posedge clk_i) sample_o <= enable_i && vk_noise_sample();
`else
  localparam int Rings = 32, Stages = 3;
  logic [Rings-1:0] ends, sampled_q, settled_q;

  for (genvar r = 0; r < Rings; r++) begin : g_ring
    logic [Stages-1:0] node;
    for (genvar s = 0; s < Stages; s++) begin : g_stage
      // A NAND of A and B. Synthesis would fold a ring that was written as logic.
      (* keep *)
      LUT4 #(.INIT(16'h7777)) u_stage (
          .A(node[(s+1)%Stages]), .B(enable_i), .C(1'b0), .D(1'b0), .Z(node[s])
      );
    end
    assign ends[r] = node[0];
  end

  always_ff @(posedge clk_i) {sample_o, settled_q, sampled_q} <= {^settled_q, sampled_q, ends};
`endif

endmodule
