// The stream unit's arithmetic, in two stages that move together. A word is two halves of 16 bits.
// No timing depends on a value, except that FnSample gives nothing for a field that it rejects.
module vk_stream_function
  import vk_stream_pkg::*;
(
    input  logic        clk_i,
    input  logic        clear_i,     // zeroes every register
    input  function_e   fn_i,
    input  logic [23:0] factor_i,
    input  logic [31:0] constant_i,

    input  logic        advance_i,
    input  logic        valid_i,     // a step enters, if the stages advance
    input  logic        last_i,
    input  logic [31:0] a_i,
    input  logic [31:0] b_i,

    output logic        busy_o,
    output logic        valid_o,
    output logic [31:0] result_o,
    output logic [31:0] b_o
);

  localparam logic [31:0] ChecksumFactor = 32'h9E37_79B9;

  logic valid_q, last_q, gives;
  logic [1:0] earlier_q;  // steps that have gone into result_o; a checksum counts only to 1
  logic [1:0][16:0] x_d, x_q;
  logic [1:0][15:0] halves, partner;
  logic [1:0][34:0] scaled;
  logic [1:0] below;
  logic [31:0] b_q, word, sum, result;

  logic adds, subtracts;
  assign adds = fn_i == FnAdd;
  assign subtracts = fn_i inside {FnSubtract, FnScale16, FnScale15};

  for (genvar h = 0; h < 2; h++) begin : g_half
    logic [16:0] b, moved;
    logic [15:0] mixed;
    logic [31:0] addend;

    assign b = adds || subtracts ? 17'(b_i[16*h+:16]) : '0;
    assign x_d[h] = 17'(a_i[16*h+:16]) + (b ^ {17{subtracts}}) + 17'(subtracts);

    assign moved = x_q[h] + (17'(factor_i[15:0]) ^ {17{!subtracts}}) + 17'(!subtracts);
    assign below[h] = subtracts ? !x_q[h][16] : moved[16];
    assign addend = fn_i == FnResidue && earlier_q != '0 ? 32'(result_o[16*h+:16]) : constant_i;
    assign scaled[h] = 35'($signed(x_q[h]) * $signed({1'b0, factor_i})) + 35'(addend);
    assign mixed = fn_i == FnXor ? b_q[16*h+:16] : '0;
    assign partner[h] = fn_i != FnSplit ? b_q[16*h+:16] :
                        factor_i[15:0] & {16{x_q[h][15] ^ factor_i[16]}};

    always_comb begin
      case (fn_i)
        FnAdd, FnSubtract: halves[h] = below[h] ? x_q[h][15:0] : moved[15:0];
        FnScale16, FnResidue: halves[h] = scaled[h][31:16];
        FnScale15: halves[h] = {1'b0, scaled[h][31:17]};
        FnScale32: halves[h] = scaled[0][3+16*h+:16];
        FnTooLarge: halves[h] = 16'(!below[h]);
        FnSample: halves[h] = x_q[0][15:0];
        default: halves[h] = (x_q[h][15:0] ^ mixed) & ~constant_i[16*h+:16];
      endcase
    end
  end

  logic unused;
  assign unused = ^{scaled[1][34:32], scaled[1][15:0], scaled[0][2:0]};

  // As sum_of in src/kernels/portable/checking.c.
  assign word = {x_q[1][15:0], x_q[0][15:0]};
  assign sum = earlier_q == '0 ? ChecksumFactor : result_o;
  assign result = fn_i == FnChecksum ? ({sum[16:0], sum[31:17]} ^ word) * ChecksumFactor : halves;

  always_comb begin
    case (fn_i)
      FnResidue: gives = earlier_q == 2'd2;
      FnOdd: gives = earlier_q != '0;
      FnChecksum: gives = last_q;
      FnSample: gives = below[0];
      default: gives = 1'b1;
    endcase
  end

  always_ff @(posedge clk_i) begin
    if (clear_i) begin
      {valid_q, last_q, valid_o, earlier_q} <= '0;
    end else if (advance_i) begin
      {valid_q, last_q, valid_o} <= {valid_i, last_i, valid_q && gives};
      if (valid_q) earlier_q <= gives ? '0 : fn_i == FnResidue ? earlier_q + 2'd1 : 2'd1;
    end
  end
  assign busy_o = valid_q || valid_o;

  vk_flop #(.Width(66)) u_operands (
      .clk_i, .clear_i, .en_i(advance_i && valid_i), .d_i({x_d, b_i}), .q_o({x_q, b_q})
  );
  vk_flop #(.Width(64)) u_results (
      .clk_i, .clear_i, .en_i(advance_i && valid_q), .d_i({result, partner}), .q_o({result_o, b_o})
  );

endmodule
