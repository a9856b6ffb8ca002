// Words for the entropy port, from one raw sample in each cycle. Each bit is the XOR of four.
//
// Both the samples and those bits are tested, since a source that only alternates passes the first
// test. No word leaves before both have passed a whole window, or after either has failed. A word is
// also held back for the 128 samples that follow it. That is longer than the tests take to notice a
// stuck source, so no word holds a sample from one.
module vk_entropy_source (
    input  logic        clk_i,
    input  logic        rst_ni,
    input  logic        sample_i,
    output logic        valid_o,   // for one cycle in 128; a word that is not taken then is lost
    output logic [31:0] word_o,
    output logic        failed_o   // until reset
);

  logic [6:0] count_q;
  logic [2:0] recent_q;
  logic [63:0] bits_q;
  logic folding, folded;
  logic [1:0] started, failed;

  assign folding = count_q[1:0] == 2'd3;
  assign folded = ^{recent_q, sample_i};

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) begin
      {count_q, recent_q, bits_q} <= '0;
    end else begin
      count_q  <= count_q + 7'd1;
      recent_q <= {recent_q[1:0], sample_i};
      if (folding) bits_q <= {folded, bits_q[63:1]};
    end
  end

  vk_health_tests u_samples (
      .clk_i, .rst_ni, .valid_i(1'b1), .bit_i(sample_i), .started_o(started[0]), .failed_o(failed[0])
  );
  vk_health_tests u_bits (
      .clk_i, .rst_ni, .valid_i(folding), .bit_i(folded), .started_o(started[1]), .failed_o(failed[1])
  );

  assign failed_o = failed != '0;
  assign valid_o = count_q == '0 && started == '1 && !failed_o;
  assign word_o = bits_q[31:0] & {32{valid_o}};

endmodule
