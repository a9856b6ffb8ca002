// Carries out one command of the stream unit: from a source, through a function, to a sink. At most
// one of the two ends is another unit. Every register that has held a word is zero again when the
// command ends.
module vk_stream_engine
  import vk_stream_pkg::*;
(
    input  logic        clk_i,
    input  logic        rst_ni,
    input  logic        halt_i,       // drops the command

    input  logic        start_i,      // only with free_o
    input  command_t    command_i,
    output logic        free_o,       // no command will be under way in the next cycle
    output logic [31:0] result_o,     // of the command that ends in this cycle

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

  // What the ends of a command are. It is all zero between commands.
  typedef struct packed {
    logic from_memory, from_constant, from_port, from_ring, is_program, wipes;
    logic to_memory, to_comparison, to_port, to_ring;
  } ends_t;

  function automatic ends_t ends_of(source_e source, sink_e sink, function_e fn);
    return {
      source == FromMemory, source == FromConstant, source == FromPort, source == FromRing,
      source inside {FromProgram, FromRounds}, fn == FnWipe,
      sink == ToMemory, sink == ToComparison, sink == ToPort, sink == ToRing
    };
  endfunction

  command_t command_q;
  shape_t shape;
  ends_t ends_q;
  count_t steps_q;
  logic running_q, stepping_q, failed_q, clear, counts;

  assign shape = command_q.shape;
  assign clear = free_o || halt_i;

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) begin
      {running_q, stepping_q, ends_q} <= '0;
    end else if (start_i) begin
      running_q <= 1'b1;
      stepping_q <= command_i.shape.steps != '0 && command_i.shape.fn != FnWipe;
      ends_q <= ends_of(command_i.shape.source, command_i.shape.sink, command_i.shape.fn);
    end else if (clear) begin
      {running_q, stepping_q, ends_q} <= '0;
    end else if (counts) begin
      stepping_q <= steps_q != count_t'(1);
    end
  end

  always_ff @(posedge clk_i) begin
    if (start_i) {command_q, steps_q} <= {command_i, command_i.shape.steps};
    else if (counts) steps_q <= steps_q - 1'b1;
  end

  // ---- the operands ----

  logic first_more, first_room, first_valid, second_more, second_room, second_valid;
  logic ask_first, ask_second, got_first, got_second, fetched, pop, step, advance;
  logic buffer_room, buffer_valid, has_fields, last, uses_second;
  logic [27:0] first_line, second_line;
  logic [3:0] first_wanted, second_wanted;
  logic [31:0] first, second, buffered, fields;

  // For a source other than memory it only counts the words, one by one.
  vk_stream_reader u_first (
      .clk_i,
      .clear_i  (clear),
      .start_i,
      .address_i(command_i.from[31:2]),
      .words_i  (command_i.format.words),
      .planes_i (command_q.format.planes | {!ends_q.from_memory, 4'd0}),
      .more_o   (first_more),
      .room_o   (first_room),
      .line_o   (first_line),
      .wanted_o (first_wanted),
      .walk_i   ((ask_first && memory_gnt_i) || fetched),
      .asked_i  (ask_first && memory_gnt_i && !ends_q.wipes),
      .got_i    (got_first),
      .data_i   (memory_rdata_i),
      .valid_o  (first_valid),
      .word_o   (first),
      .pop_i    (pop && ends_q.from_memory)
  );

  vk_stream_reader u_second (
      .clk_i,
      .clear_i  (clear),
      .start_i,
      .address_i(command_i.second),
      .words_i  (command_i.shape.fn == FnChecksum ? count_t'(1) : command_i.shape.steps),
      .planes_i ('0),
      .more_o   (second_more),
      .room_o   (second_room),
      .line_o   (second_line),
      .wanted_o (second_wanted),
      .walk_i   (ask_second && memory_gnt_i),
      .asked_i  (ask_second && memory_gnt_i),
      .got_i    (got_second),
      .data_i   (memory_rdata_i),
      .valid_o  (second_valid),
      .word_o   (second),
      .pop_i    (step && uses_second)
  );

  logic from_unit;
  assign from_unit = ends_q.from_port || ends_q.from_ring;

  vk_stream_fields u_fields (
      .clk_i,
      .clear_i (clear),
      .width_i (command_q.format.width),
      .singly_i(shape.fn inside {FnSample, FnScale32}),
      .skip_i  (ends_q.from_memory ? command_q.from[1:0] : '0),
      .valid_i (first_valid || ends_q.from_constant || (from_unit && buffer_valid)),
      .word_i  (ends_q.from_constant ? command_q.from : from_unit ? buffered : first),
      .pop_o   (pop),
      .ready_o (has_fields),
      .step_i  (step),
      .pair_o  (fields)
  );

  assign last = steps_q == count_t'(1);
  assign uses_second = command_q.has_second && (shape.fn != FnChecksum || last);
  assign step = advance && stepping_q && has_fields && (!uses_second || second_valid);

  // ---- the function, and its results ----

  logic computing, has_result, partner_q, writer_ready, writer_empty, store, taken, sampled_all;
  logic ring_started_q, writing, port_pop;
  logic [31:0] result, partner;
  logic [30:0] next_half;
  logic [27:0] written_line;
  logic [7:0] written_halves;

  vk_stream_function u_function (
      .clk_i,
      .clear_i   (clear),
      .fn_i      (shape.fn),
      .factor_i  (command_q.factor[23:0]),
      .constant_i(command_q.constant),
      .advance_i (advance),
      .valid_i   (step),
      .last_i    (last),
      .a_i       (fields),
      .b_i       (second),
      .busy_o    (computing),
      .valid_o   (has_result),
      .result_o  (result),
      .b_o       (partner)
  );

  assign taken = has_result && (ends_q.to_memory ? writer_ready : ends_q.to_port ? buffer_room :
                                !ends_q.to_ring || ring_started_q);
  assign advance = !has_result || (taken && (!shape.paired || partner_q));
  assign sampled_all = shape.fn == FnSample && next_half[14:0] == command_q.constant[15:1];
  assign store = taken && ends_q.to_memory && !sampled_all;

  vk_stream_writer u_writer (
      .clk_i,
      .clear_i  (clear),
      .start_i,
      .address_i(command_i.to[31:1]),
      .planes_i (command_q.format.planes & {!ends_q.from_memory, 4'hF}),
      .halves_i (shape.fn == FnSample),
      .next_o   (next_half),
      .ready_o  (writer_ready),
      .put_i    (store),
      .word_i   (result),
      .ended_i  (!stepping_q && !computing),
      .empty_o  (writer_empty),
      .req_o    (writing),
      .gnt_i    (memory_gnt_i),
      .line_o   (written_line),
      .filled_o (written_halves),
      .data_o   (memory_wdata_o)
  );

  vk_stream_buffer u_unit (
      .clk_i,
      .clear_i(clear),
      .room_o (buffer_room),
      .push_i (fetched || (taken && ends_q.to_port)),
      .word_i (from_unit ? port_result_i | ring_word_i : partner_q ? partner : result),
      .valid_o(buffer_valid),
      .pop_i  (from_unit ? pop : port_pop),
      .word_o (buffered)
  );

  // ---- memory: one transfer under way, and writes go first ----

  logic pending_q, pending_first_q, pending_second_q;

  assign ask_first = !writing && ends_q.from_memory && first_more && first_room;
  assign ask_second = !writing && !ask_first && command_q.has_second && second_more && second_room;
  assign got_first = memory_rvalid_i && pending_first_q;
  assign got_second = memory_rvalid_i && pending_second_q;

  assign memory_req_o = writing || ask_first || ask_second;
  assign memory_we_o = writing || ends_q.wipes;
  assign memory_addr_o = writing ? written_line : ask_first ? first_line : second_line;
  for (genvar b = 0; b < 16; b++) begin : g_byte
    assign memory_be_o[b] = writing ? written_halves[b/2] :
                            ask_first ? first_wanted[b/4] : second_wanted[b/4];
  end

  always_ff @(posedge clk_i) begin
    if (clear) begin
      {pending_q, pending_first_q, pending_second_q, partner_q, failed_q, ring_started_q} <= '0;
    end else begin
      if (!pending_q || memory_rvalid_i) begin
        pending_q <= memory_req_o && memory_gnt_i;
        pending_first_q <= ask_first && memory_gnt_i && !ends_q.wipes;
        pending_second_q <= ask_second && memory_gnt_i;
      end
      if (taken) partner_q <= !advance;
      if (has_result && ends_q.to_comparison && result != partner) failed_q <= 1'b1;
      if (ring_start_o) ring_started_q <= 1'b1;
    end
  end

  assign free_o = !running_q || !(stepping_q || computing || !writer_empty || buffer_valid ||
                                  (ends_q.from_memory && first_more) || (pending_q && !memory_rvalid_i));
  assign result_o = shape.fn == FnSample ? {next_half, 1'b0} : 32'(!failed_q);

  // ---- the other units ----

  logic opening, program_req, turned, fetching;
  logic [9:0] programmed;
  logic [4:0] turn;

  assign opening = (ends_q.from_port || ends_q.to_port || ends_q.is_program) && !open_i[shape.share];
  assign fetching = ends_q.from_port && first_more && buffer_room;
  assign port_pop = ends_q.to_port && !opening && port_done_i;
  assign fetched = (ends_q.from_port && !opening && port_done_i) || (ring_ready_o && ring_valid_i);
  assign counts = step || turned;

  vk_stream_program u_program (
      .clk_i,
      .clear_i      (clear),
      .program_i    ({command_q.constant, command_q.factor}),
      .run_i        (ends_q.is_program && stepping_q && !opening),
      .req_o        (program_req),
      .instruction_o(programmed),
      .done_i       (port_done_i),
      .turned_o     (turned),
      .turn_o       (turn)
  );

  assign port_req_o = opening || program_req || fetching || (ends_q.to_port && buffer_valid);
  always_comb begin
    if (opening) port_instruction_o = vk_isa_pkg::ShareOpen;
    else if (ends_q.is_program) port_instruction_o = programmed;
    else port_instruction_o = ends_q.from_port ? command_q.from[9:0] : command_q.to[9:0];
  end
  assign port_rs1_o = ends_q.to_port ? buffered : ends_q.is_program ? 32'(command_q.from[4:0]) : '0;
  assign port_rs2_o = {command_q.to[15:5], opening ? 5'(shape.share) :
                                           shape.source == FromRounds ? turn : command_q.to[4:0]};

  assign ring_start_o = (ends_q.from_ring || ends_q.to_ring) && !ring_started_q && ring_idle_i;
  assign {ring_job_o, ring_takes_o} = {shape.job, ends_q.from_ring};
  assign {ring_put_o, ring_value_o, ring_factor_o} = {taken && ends_q.to_ring, result, partner};
  assign ring_ready_o = ends_q.from_ring && buffer_room;

  logic unused;
  assign unused = ^{command_q, shape};

`ifndef SYNTHESIS
  logic in_reset;
  assign in_reset = rst_ni !== 1'b1;

  one_end_is_a_unit: assert property (@(posedge clk_i) disable iff (in_reset)
      !((from_unit || ends_q.is_program) && (ends_q.to_port || ends_q.to_ring)))
    else $error("a stream led from a unit to a unit");
`endif

endmodule
