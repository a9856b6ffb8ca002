// Keccak-f[1600] on a state of its own, public or on two shares.
//
// One request at a time. shift_i, complete_i and linear_i take a cycle. chi_i and refresh_i send
// the whole state once round, with a mask for each step, and must be held until done_o.
module vk_keccak_unit #(
    parameter bit Masked = 1'b1
) (
    input  logic             clk_i,
    input  logic             rst_ni,
    input  logic [1:0]       shift_i,       // per share
    input  logic [1:0][31:0] word_i,        // zero but for a share that shifts
    output logic [1:0][31:0] word_o,
    input  logic             complete_i,    // a whole round of share 0
    input  logic             linear_i,      // theta, rho and pi of each share
    input  logic             chi_i,         // masked chi, and iota
    input  logic             refresh_i,     // makes the sharing uniform, as chi needs it
    input  logic [4:0]       round_i,
    output logic             done_o,
    input  logic             mask_valid_i,
    input  logic [31:0]      mask_i,
    output logic             mask_take_o
);

  import vk_keccak_pkg::*;

  logic step;
  logic [1:0][31:0] refreshed;
  logic [1:0][4:0][31:0] rows, next_rows;

  vk_keccak_state u_share0 (
      .clk_i,
      .shift_i     (shift_i[0] || (step && refresh_i)),
      .word_i      (word_i[0] | refreshed[0]),
      .word_o      (word_o[0]),
      .shift_rows_i(step && chi_i),
      .rows_i      (next_rows[0]),
      .rows_o      (rows[0]),
      .apply_i     (complete_i || linear_i),
      .linear_i,
      .round_i
  );
  assign mask_take_o = step;

  if (Masked) begin : g_masked
    localparam int Words = 50, HalfPlanes = 10, ChiDelay = 4;
    logic [5:0] steps_q;
    logic [1:0][4:0][31:0] chi_rows;
    logic [63:0] constant;
    logic [31:0] iota;

    assign step   = (chi_i || refresh_i) && mask_valid_i;
    assign done_o = step && steps_q == 6'(chi_i ? HalfPlanes + ChiDelay - 1 : Words);
    always_ff @(posedge clk_i or negedge rst_ni) begin
      if (!rst_ni) steps_q <= '0;
      else if (step) steps_q <= done_o ? '0 : steps_q + 6'd1;
    end

    vk_refresh u_refresh (
        .clk_i, .clear_i(!refresh_i || done_o), .step_i(step),
        .word_i(word_o), .mask_i, .word_o(refreshed)
    );
    vk_masked_chi u_chi (
        .clk_i, .clear_i(!chi_i || done_o), .step_i(step), .rows_i(rows), .mask_i, .rows_o(chi_rows)
    );

    assign constant = round_constant(round_i);
    assign iota = steps_q == 6'(ChiDelay) ? constant[31:0] :
                  steps_q == 6'(ChiDelay + 1) ? constant[63:32] : '0;
    assign next_rows = {chi_rows[1], chi_rows[0] ^ 160'(iota)};

    vk_keccak_state #(.HasChi(1'b0)) u_share1 (
        .clk_i,
        .shift_i     (shift_i[1] || (step && refresh_i)),
        .word_i      (word_i[1] | refreshed[1]),
        .word_o      (word_o[1]),
        .shift_rows_i(step && chi_i),
        .rows_i      (next_rows[1]),
        .rows_o      (rows[1]),
        .apply_i     (linear_i),
        .linear_i    (1'b1),
        .round_i     ('0)
    );
  end else begin : g_public
    logic unused;
    assign unused = ^{rst_ni, shift_i[1], word_i[1], mask_valid_i, mask_i, refreshed[1], rows,
                      next_rows[1]};
    assign {step, done_o, refreshed, next_rows, rows[1], word_o[1]} = '0;
  end

endmodule
