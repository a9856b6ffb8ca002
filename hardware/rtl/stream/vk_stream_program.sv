// Steps through up to four of the coprocessor's instructions, each so many times, round and round.
// An instruction of zero ends the turn early. One with a count of zero takes an idle cycle.
module vk_stream_program (
    input  logic             clk_i,
    input  logic             clear_i,
    input  logic [3:0][15:0] program_i,   // each {count, funct7, funct3}
    input  logic             run_i,
    output logic             req_o,
    output logic [9:0]       instruction_o,
    input  logic             done_i,
    output logic             turned_o,    // a turn ends
    output logic [4:0]       turn_o
);

  logic [1:0] line_q;
  logic [5:0] count, done_q;
  logic [3:0] is_last;
  logic line_ends;

  assign {count, instruction_o} = program_i[line_q];
  assign is_last = {1'b1, program_i[3][9:0] == '0, program_i[2][9:0] == '0, program_i[1][9:0] == '0};
  assign req_o = run_i && count != '0;
  assign line_ends = run_i && (count == '0 || (done_i && done_q == count));
  assign turned_o = line_ends && is_last[line_q];

  always_ff @(posedge clk_i) begin
    if (clear_i) begin
      {line_q, turn_o, done_q} <= 13'd1;
    end else begin
      if (line_ends) {line_q, done_q} <= {turned_o ? 2'd0 : line_q + 2'd1, 6'd1};
      else if (req_o && done_i) done_q <= done_q + 6'd1;
      if (turned_o) turn_o <= turn_o + 5'd1;
    end
  end

endmodule
