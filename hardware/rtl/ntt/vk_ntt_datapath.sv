// The NTT unit's memories around its butterfly. A step reads its cells in the cycle in which it is
// given, and a step given eight cycles later sees its results.
module vk_ntt_datapath
  import vk_ntt_pkg::*;
(
  input  logic     clk_i,
  input  logic     rst_ni,
  input  modulus_t modulus_i,
  input  step_t    step_i,
  output logic     busy_o,

  // Only while not busy: read and clear the cell at the cursor, and with it the other of its pair.
  // They come out in the next cycle.
  input  cell_t    cursor_i,
  input  logic     take_i,
  input  logic     take_other_i,
  input  logic     sweep_i,  // clears both, and reads neither
  output coeff_t   taken_o,
  output coeff_t   taken_other_o,

  input  logic     write_table_i,  // at the cursor
  input  coeff_t   twiddle_i
);

  localparam int unsigned Stages = MultiplierLatency + 3;

  // Where a step's results go.
  typedef struct packed {
    step_e  kind;
    logic   lower_bank;
    index_t lower_row;
    logic   has_upper;
    index_t upper_row;
  } target_t;

  target_t given, due;
  target_t [Stages-1:0] target_q;
  logic u_bank_q;
  coeff_t value_q, factor_q, twiddle, u, v, lower, upper;
  coeff_t [1:0] bank_data;

  assign given = '{
          kind: step_i.kind,
          lower_bank: ^step_i.lower,
          lower_row: step_i.lower[MostLogN:1],
          has_upper: step_i.has_upper,
          upper_row: step_i.upper_row
      };
  assign due = target_q[Stages-1];

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) target_q <= '0;
    else target_q <= {target_q[Stages-2:0], given};
  end

  always_ff @(posedge clk_i) begin
    u_bank_q <= take_i ? ^cursor_i : given.lower_bank ^ step_i.exchanged;
    value_q  <= step_i.value;
    factor_q <= step_i.factor;
  end

  always_comb begin
    busy_o = 1'b0;
    for (int i = 0; i < Stages; i++) busy_o |= target_q[i].kind != StepNone;
  end

  for (genvar bank = 0; bank < 2; bank++) begin : gen_bank
    logic taken, cleared, given_lower, due_lower;
    assign taken = take_i && (take_other_i || ^cursor_i == 1'(bank));
    assign cleared = taken || sweep_i;
    assign given_lower = given.lower_bank == 1'(bank);
    assign due_lower = due.lower_bank == 1'(bank);

    // While the butterfly is idle its results are zero, and they clear what is taken.
    vk_ram #(.Width(Width), .RowBits(MostLogN)) u_bank (
      .clk_i,
      .hold_i     (1'b0),
      .read_i     (taken || (given_lower ? step_i.reads_lower : given.has_upper)),
      .read_row_i (taken ? cursor_i[MostLogN:1] : given_lower ? given.lower_row : given.upper_row),
      .data_o     (bank_data[bank]),
      .write_i    (cleared || (due_lower ? due.kind != StepNone : due.has_upper)),
      .write_row_i(cleared ? cursor_i[MostLogN:1] : due_lower ? due.lower_row : due.upper_row),
      .data_i     (due_lower ? lower : upper)
    );
  end

  vk_ram #(.Width(Width), .RowBits(MostLogN)) u_table (
    .clk_i,
    .hold_i     (1'b0),
    .read_i     (step_i.has_twiddle),
    .read_row_i (step_i.twiddle),
    .data_o     (twiddle),
    .write_i    (write_table_i),
    .write_row_i(cursor_i[MostLogN-1:0]),
    .data_i     (twiddle_i)
  );

  assign u = bank_data[u_bank_q];
  assign v = bank_data[!u_bank_q];
  assign taken_o = u;
  assign taken_other_o = v;

  // What is taken stays out of the butterfly, which would hold it for some cycles more.
  logic stepping;
  assign stepping = target_q[0].kind != StepNone;

  vk_ntt_butterfly u_butterfly (
    .clk_i,
    .modulus_i,
    .kind_i       (target_q[0].kind),
    .u_i          (stepping ? u : '0),
    .v_i          (stepping ? v | value_q : '0),
    .w_i          (twiddle | factor_q),
    .result_kind_i(due.kind),
    .lower_o      (lower),
    .upper_o      (upper)
  );

endmodule
