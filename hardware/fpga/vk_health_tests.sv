// The two continuous tests of NIST SP 800-90B, section 4.4, on a stream of bits.
//
// The limits suppose half a bit of min-entropy in each. Such a source starts a run that is too long
// with a probability below 2^-59, and fails a window with one below 2^-55.
module vk_health_tests (
    input  logic clk_i,
    input  logic rst_ni,
    input  logic valid_i,
    input  logic bit_i,
    output logic started_o,  // a whole window has been tested
    output logic failed_o    // until reset
);

  localparam logic [6:0] RunLimit = 7'd120;
  localparam logic [9:0] ProportionLimit = 10'd845;  // of a window of 1024

  logic last_q, first_q;
  logic [6:0] run_q;
  logic [9:0] place_q, alike_q;  // in the window, and the bits that equal its first

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) begin
      {last_q, first_q, run_q, place_q, alike_q, started_o, failed_o} <= '0;
    end else begin
      if (run_q == RunLimit || alike_q == ProportionLimit) failed_o <= 1'b1;
      if (valid_i) begin
        last_q  <= bit_i;
        run_q   <= bit_i == last_q ? run_q + 7'd1 : 7'd1;
        place_q <= place_q + 10'd1;
        if (place_q == '0) {first_q, alike_q} <= {bit_i, 10'd1};
        else alike_q <= alike_q + 10'(bit_i == first_q);
        if (place_q == '1) started_o <= 1'b1;
      end
    end
  end

endmodule
