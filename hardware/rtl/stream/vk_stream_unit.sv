// Moves whole polynomials between memory and the other units, and computes on the way, so that the
// core need not touch them. docs/stream-unit.md is the manual.
//
// It stands between the core and the coprocessor. Its own instructions put commands in a queue, and
// the core goes on while they run. Any other instruction waits until the last command has ended,
// and then passes; its answer comes from a register. The core gives addresses and constants, and
// gets back a verdict or an address.
module vk_stream_unit
  import vk_stream_pkg::*;
#(
    // The addresses for which near_o is raised: those with (address & NearMask) == NearBase.
    parameter logic [31:0] NearMask = '0,
    parameter logic [31:0] NearBase = '0
) (
    input  logic        clk_i,
    input  logic        rst_ni,
    input  logic        halt_i,  // until reset: drops all commands, and zeroes the words

    input  logic        req_i,
    input  logic [9:0]  instruction_i,
    input  logic [31:0] rs1_i,
    input  logic [31:0] rs2_i,
    output logic        done_o,
    output logic [31:0] result_o,

    output logic        busy_o,  // a command has yet to end
    output logic        near_o,  // and since busy_o rose, one has named a near address

    input  logic [1:0]  open_i,
    output logic        port_req_o,
    output logic [9:0]  port_instruction_o,
    output logic [31:0] port_rs1_o,
    output logic [15:0] port_rs2_o,
    input  logic        port_done_i,
    input  logic [31:0] port_result_i,

    output logic        ring_start_o,
    output logic [5:0]  ring_job_o,
    output logic        ring_takes_o,
    input  logic        ring_idle_i,
    output logic        ring_put_o,
    output logic [31:0] ring_value_o,
    output logic [31:0] ring_factor_o,
    input  logic        ring_valid_i,
    input  logic [31:0] ring_word_i,
    output logic        ring_ready_o,

    output logic        memory_req_o,
    input  logic        memory_gnt_i,
    output logic [31:4] memory_addr_o,
    output logic        memory_we_o,
    output logic [15:0] memory_be_o,
    output line_t       memory_wdata_o,
    input  logic        memory_rvalid_i,
    input  line_t       memory_rdata_i
);

  import vk_isa_pkg::*;

  localparam int unsigned Parts = 6, PartBits = 36, CommandBits = 5;

  logic shaping, formatting, setting, posting, running, own;
  assign shaping = req_i && instruction_i == StreamShape;
  assign formatting = req_i && instruction_i == StreamFormat;
  assign setting = req_i && instruction_i == StreamConstants;
  assign posting = req_i && instruction_i == StreamPost;
  assign running = req_i && instruction_i == StreamRun;
  assign own = instruction_i inside {StreamShape, StreamFormat, StreamConstants, StreamPost, StreamRun};

  // ---- a command is put together, and uses up what was said about it ----

  shape_t shape_q;
  format_t format_q;
  command_t given, due;
  logic [29:0] second_q;
  logic [31:0] factor_q, constant_q;
  logic awaited_q, push, full, waiting, arriving, free, drained, names_near;

  always_comb begin
    given = {shape_q, format_q, second_q != '0, second_q, rs1_i, rs2_i, factor_q, constant_q};
    if (format_q.words == '0) given.format.words = shape_q.steps;
  end

  function automatic logic is_near(logic [31:0] address);
    return (address & NearMask) == NearBase;
  endfunction

  assign names_near = (shape_q.source == FromMemory && is_near(rs1_i)) ||
                      (shape_q.sink == ToMemory && is_near(rs2_i)) || is_near({second_q, 2'd0});
  assign push = (posting || (running && !awaited_q)) && !full && !halt_i;
  assign drained = free && !waiting && !arriving;

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) begin
      {busy_o, near_o, awaited_q} <= '0;
    end else begin
      busy_o <= push || !(drained || halt_i);
      near_o <= (push && names_near) || (near_o && !(drained || halt_i));
      awaited_q <= (push && running) || (awaited_q && !drained);
    end
  end

  // This follows a reset by a cycle, so that the registers below need only a synchronous one.
  logic awake_q;
  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) awake_q <= 1'b0;
    else awake_q <= 1'b1;
  end

  always_ff @(posedge clk_i) begin
    if (push || (!awake_q && !req_i)) begin
      {shape_q, second_q, format_q, factor_q, constant_q} <= '0;
    end else begin
      if (shaping) {shape_q, second_q} <= {rs1_i[$bits(shape_t)-1:0], rs2_i[31:2]};
      if (formatting) format_q <= rs1_i[$bits(format_t)-1:0];
      if (setting) {factor_q, constant_q} <= {rs1_i, rs2_i};
    end
  end

  logic [Parts*PartBits-1:0] oldest;
  vk_queue #(.Width(PartBits), .Parts(Parts), .RowBits(CommandBits)) u_commands (
      .clk_i,
      .rst_ni,
      .drop_i    (halt_i),
      .wipe_i    (1'b0),
      .push_i    (push),
      .word_i    ((Parts * PartBits)'(given)),
      .pop_i     (free),
      .filled_o  (waiting),
      .arriving_o(arriving),
      .full_o    (full),
      .word_o    (oldest)
  );
  assign due = oldest[$bits(command_t)-1:0];

  logic unused;
  assign unused = ^oldest[Parts*PartBits-1:$bits(command_t)];

  // ---- the engine, and the coprocessor's port. Gates keep a stream's words from the core. ----

  logic engine_req, answers, passed_q;
  logic [9:0] engine_instruction;
  logic [15:0] engine_rs2;
  logic [31:0] engine_rs1, engine_result, from_port, to_core, passed_word_q;

  vk_stream_engine u_engine (
      .start_i           (free && waiting && !halt_i),
      .command_i         (due),
      .free_o            (free),
      .result_o          (engine_result),
      .port_req_o        (engine_req),
      .port_instruction_o(engine_instruction),
      .port_rs1_o        (engine_rs1),
      .port_rs2_o        (engine_rs2),
      .port_result_i     (from_port),
      .*
  );

  assign port_req_o = busy_o ? engine_req : req_i && !own && !passed_q;
  assign port_instruction_o = busy_o ? engine_instruction : instruction_i;
  assign port_rs1_o = busy_o ? engine_rs1 : rs1_i;
  assign port_rs2_o = busy_o ? engine_rs2 : rs2_i[15:0];

  vk_gate u_from_port (.open_i(busy_o), .d_i(port_result_i), .q_o(from_port));
  vk_gate u_to_core (.open_i(!busy_o), .d_i(port_result_i), .q_o(to_core));

  // The register keeps the coprocessor's logic out of the path on which the core stalls.
  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) {passed_q, passed_word_q} <= '0;
    else {passed_q, passed_word_q} <= {!busy_o && port_done_i, to_core};
  end

  assign answers = awaited_q && drained && !halt_i;
  assign done_o = answers || (!halt_i && (shaping || formatting || setting || (posting && !full) ||
                                          passed_q));
  assign result_o = (halt_i ? '0 : passed_word_q) | (answers ? engine_result : '0);

endmodule
