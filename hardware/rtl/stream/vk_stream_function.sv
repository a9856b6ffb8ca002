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

  logic valid_q, last_q, gives, adds, subtracts;
  logic [1:0] count_q;  // steps since the last result, or of a packing's four; a checksum's stays 1
  logic [1:0][15:0] a_q, b_q, halves;
  logic [1:0][34:0] scaled;
  logic [1:0] below;
  logic [23:0] twelves, earlier_q;
  logic [31:0] sum, result;

  assign adds = fn_i == FnAdd;
  assign subtracts = fn_i inside {FnSubtract, FnScale16, FnScale15};

  for (genvar h = 0; h < 2; h++) begin : g_half
    logic [16:0] b, x, moved;
    logic [31:0] addend;

    assign b = adds || subtracts ? 17'(b_q[h]) : '0;
    assign x = 17'(a_q[h]) + (b ^ {17{subtracts}}) + 17'(subtracts);
    assign moved = x + (17'(factor_i[15:0]) ^ {17{!subtracts}}) + 17'(!subtracts);
    assign below[h] = subtracts ? !x[16] : moved[16];

    always_comb begin
      if (fn_i == FnMultiplyAdd) addend = 32'(b_q[h]);
      else if (fn_i == FnResidue) addend = count_q != '0 ? 32'(result_o[16*h+:16]) : '0;
      else addend = constant_i;
    end
    assign scaled[h] = 35'($signed(x) * $signed({1'b0, factor_i})) + 35'(addend);

    always_comb begin
      case (fn_i)
        FnAdd, FnSubtract: halves[h] = below[h] ? x[15:0] : moved[15:0];
        FnScale16, FnResidue: halves[h] = scaled[h][31:16];
        FnScale15: halves[h] = {1'b0, scaled[h][31:17]};
        FnScale32: halves[h] = scaled[0][3+16*h+:16];
        FnTooLarge: halves[h] = 16'(!below[h]);
        FnSample: halves[h] = a_q[0];
        FnMultiplyAdd: halves[h] = scaled[h][15:0] & ~constant_i[16*h+:16];
        default: halves[h] = (a_q[h] ^ (fn_i == FnXor ? b_q[h] : '0)) & ~constant_i[16*h+:16];
      endcase
    end
  end

  logic unused;
  assign unused = ^scaled[1][34:32];

  assign twelves = {a_q[1][11:0], a_q[0][11:0]};
  assign sum = count_q == '0 ? ChecksumFactor : result_o;

  always_comb begin
    {result, gives} = {halves, 1'b1};
    case (fn_i)
      FnResidue: gives = count_q[1];
      FnSample: gives = below[0];
      // As sum_of in src/kernels/portable/checking.c.
      FnChecksum: {result, gives} = {32'(({sum[16:0], sum[31:17]} ^ a_q) * ChecksumFactor), last_q};
      FnPack12: begin
        gives = count_q != '0;
        if (!count_q[1]) result = {twelves[7:0], earlier_q};
        else if (!count_q[0]) result = {twelves[15:0], earlier_q[23:8]};
        else result = {twelves, earlier_q[23:16]};
      end
      default: ;
    endcase
  end

  always_ff @(posedge clk_i) begin
    if (clear_i) begin
      {valid_q, last_q, valid_o, count_q} <= '0;
    end else if (advance_i) begin
      {valid_q, last_q, valid_o} <= {valid_i, last_i, valid_q && gives};
      if (valid_q) begin
        count_q <= fn_i == FnChecksum ? 2'd1 : fn_i == FnResidue && count_q[1] ? '0 : count_q + 2'd1;
      end
    end
  end
  assign busy_o = valid_q || valid_o;

  vk_flop #(.Width(64)) u_operands (
      .clk_i, .clear_i, .en_i(advance_i && valid_i), .d_i({a_i, b_i}), .q_o({a_q, b_q})
  );
  vk_flop #(.Width(88)) u_results (
      .clk_i, .clear_i, .en_i(advance_i && valid_q), .d_i({result, b_q, twelves}),
      .q_o({result_o, b_o, earlier_q})
  );

endmodule
