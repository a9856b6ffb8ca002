// Wires alone. Synthesis cannot look through their boundary, so a LUT must end here. That keeps it
// from copying logic to save a level, where area counts for more.
(* keep_hierarchy *)
module vk_cut #(
    parameter int Width = 32
) (
    input  logic [Width-1:0] d_i,
    output logic [Width-1:0] q_o
);

  assign q_o = d_i;

endmodule
