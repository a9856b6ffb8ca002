// Moves whole polynomials between memory and the coprocessor, and computes on the way, so that the
// core need not touch them. docs/stream-unit.md is the manual.
//
// It stands between the core and the coprocessor, and passes on every instruction but its own. A
// stream is one instruction, and holds one share: every register is zero again when it is done.
// The core gives addresses and constants, and gets back only a verdict or an address.
module vk_stream_unit
  import vk_stream_pkg::*;
(
    input  logic        clk_i,
    input  logic        rst_ni,
    input  logic        halt_i,  // until reset: zeroes the words, and keeps a late one from the core

    input  logic        req_i,
    input  logic [9:0]  instruction_i,
    input  logic [31:0] rs1_i,
    input  logic [31:0] rs2_i,
    output logic        done_o,
    output logic [31:0] result_o,

    output logic        port_req_o,
    output logic [9:0]  port_instruction_o,
    output logic [31:0] port_rs1_o,
    input  logic        port_done_i,
    input  logic [31:0] port_result_i,

    // An OBI master with one transfer under way. It uses the bus only while streaming_o is set.
    output logic        streaming_o,
    output logic        memory_req_o,
    input  logic        memory_gnt_i,
    output logic [31:0] memory_addr_o,
    output logic        memory_we_o,
    output logic [3:0]  memory_be_o,
    output logic [31:0] memory_wdata_o,
    input  logic        memory_rvalid_i,
    input  logic [31:0] memory_rdata_i
);

  import vk_isa_pkg::*;

  // ---- the instructions ----

  shape_t shape_q;  // its words and steps count down
  logic [31:0] from_q, second_q, to_q, constant_q;
  logic [23:0] factor_q;
  logic [8:0] seconds_q;  // words of the second operand that have yet to be asked for
  logic [4:0] offset_q;   // of the next field in the first word
  logic has_second_q, failed_q, second_half_q;

  logic own, shaping, setting, starting, finished, idle;
  assign own = instruction_i inside {StreamShape, StreamConstants, StreamRun};
  assign shaping = req_i && instruction_i == StreamShape;
  assign setting = req_i && instruction_i == StreamConstants;
  assign starting = req_i && instruction_i == StreamRun && !streaming_o;

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) streaming_o <= 1'b0;
    else if (!halt_i) streaming_o <= starting || (streaming_o && !finished);
  end
  assign idle = !streaming_o || finished || halt_i;

  // ---- operands ----

  logic ask_first, ask_second, got_first, got_second, step, advance, last;
  logic first_room, first_awaits, second_room, uses_second;
  logic [2:0] first_level, second_level;
  logic [31:0] first, next, second, from_port, window, unused_word;
  logic [15:0] kept;
  logic [4:0] width;
  logic [5:0] reach;
  logic unused_awaits;

  vk_stream_buffer u_first (
      .clk_i,
      .clear_i  (idle),
      .reserve_i(ask_first),
      .push_i   (got_first),
      .word_i   (shape_q.source == EndMemory ? memory_rdata_i : from_port),
      .pop_i    (step && reach[5]),
      .room_o   (first_room),
      .awaits_o (first_awaits),
      .level_o  (first_level),
      .first_o  (first),
      .second_o (next)
  );

  vk_stream_buffer u_second (
      .clk_i,
      .clear_i  (idle),
      .reserve_i(ask_second),
      .push_i   (got_second),
      .word_i   (memory_rdata_i),
      .pop_i    (step && uses_second),
      .room_o   (second_room),
      .awaits_o (unused_awaits),
      .level_o  (second_level),
      .first_o  (second),
      .second_o (unused_word)
  );

  assign width = {shape_q.width == '0, shape_q.width};
  assign kept = ~(16'hFFFF << width);
  assign reach = 6'(offset_q) + (shape_q.fn inside {FnSample, FnScale32} ? 6'(width) : {width, 1'b0});
  assign window = 32'({next, first} >> offset_q);

  logic has_fields, starved;
  assign has_fields = first_level > 3'(reach > 6'd32);
  assign starved = !has_fields && !first_awaits && shape_q.words == '0;
  assign last = shape_q.steps == 9'd1;
  assign uses_second = has_second_q && (shape_q.fn != FnChecksum || last);
  assign step = advance && shape_q.steps != '0 && has_fields &&
                (!uses_second || second_level != '0);

  logic computing, has_result;
  logic [31:0] result, partner;

  vk_stream_function u_function (
      .clk_i,
      .clear_i   (idle),
      .fn_i      (shape_q.fn),
      .factor_i  (factor_q),
      .constant_i(constant_q),
      .advance_i (advance),
      .valid_i   (step),
      .last_i    (last),
      .a_i       ({16'(window >> width) & kept, window[15:0] & kept}),
      .b_i       (second),
      .busy_o    (computing),
      .valid_o   (has_result),
      .result_o  (result),
      .b_o       (partner)
  );

  // ---- transfers: one waits for the bus, and one for the coprocessor. Results go first. ----

  logic bus_q, bus_second_q, pending_q, pending_read_q, pending_second_q, port_q, port_writes_q;
  logic bus_free, port_free, full, to_bus, to_port, store, put, given;
  logic wants_first, load_first, fetch_first, load;
  logic [31:0] outgoing, port_word_q;

  assign memory_req_o = bus_q && (!pending_q || memory_rvalid_i);
  assign bus_free = !bus_q || (memory_req_o && memory_gnt_i);
  assign port_free = !port_q || port_done_i;

  assign full = shape_q.fn == FnSample && to_q == constant_q;
  assign to_bus = has_result && shape_q.sink == EndMemory && !full;
  assign to_port = has_result && shape_q.sink inside {EndKeccak, EndQueue};
  assign store = to_bus && bus_free;
  assign put = to_port && port_free;
  assign given = has_result && (store || put || !(to_bus || to_port));
  assign advance = !has_result || (given && (shape_q.partner == Alone || second_half_q));

  always_comb begin
    if (second_half_q == (shape_q.partner == AfterZero)) outgoing = result;
    else outgoing = shape_q.partner == ThenSecond ? partner : '0;
  end

  assign wants_first = streaming_o && shape_q.words != '0 && shape_q.steps != '0 && first_room;
  assign load = bus_free && !to_bus;
  assign load_first = load && wants_first && shape_q.source == EndMemory && !ask_second;
  assign fetch_first = port_free && !to_port && wants_first && shape_q.source != EndMemory;
  assign ask_first = load_first || fetch_first;
  assign ask_second = load && streaming_o && seconds_q != '0 && shape_q.steps != '0 &&
                      second_room && !(bus_second_q && wants_first && shape_q.source == EndMemory);

  assign got_second = memory_rvalid_i && pending_read_q && pending_second_q;
  assign got_first = (memory_rvalid_i && pending_read_q && !pending_second_q) ||
                     (port_q && port_done_i && !port_writes_q);
  assign finished = streaming_o && !halt_i && shape_q.steps == '0 && !computing &&
                    !(bus_q || pending_q || port_q);

  always_ff @(posedge clk_i) begin
    if (idle) begin
      {bus_q, bus_second_q, pending_q, pending_read_q, pending_second_q} <= '0;
      {port_q, port_writes_q, second_half_q, failed_q} <= '0;
      {memory_addr_o, memory_we_o, memory_be_o} <= '0;
    end else begin
      if (bus_free) bus_q <= store || load_first || ask_second;
      if (store || load_first || ask_second) begin
        bus_second_q <= ask_second;
        memory_we_o <= store;
        memory_addr_o <= (store ? to_q : ask_second ? second_q : from_q) & ~32'd3;
        memory_be_o <= store && shape_q.fn == FnSample ? {{2{to_q[1]}}, {2{!to_q[1]}}} : '1;
      end
      if (!pending_q || memory_rvalid_i) begin
        pending_q <= memory_req_o && memory_gnt_i;
        pending_read_q <= memory_req_o && memory_gnt_i && !memory_we_o;
        pending_second_q <= bus_second_q;
      end
      if (port_free) {port_q, port_writes_q} <= {put || fetch_first, put};
      if (given) second_half_q <= !advance;
      if (has_result && shape_q.sink == EndOther && result != partner) failed_q <= 1'b1;
      if (starved && shape_q.steps != '0) failed_q <= 1'b1;
    end
  end

  vk_flop u_stored (.clk_i, .clear_i(idle), .en_i(store), .d_i(outgoing), .q_o(memory_wdata_o));
  vk_flop u_put (
      .clk_i, .clear_i(idle || (port_free && !put)), .en_i(put), .d_i(outgoing), .q_o(port_word_q)
  );

  // ---- addresses and counts. A stream uses up its shape and its constants. ----

  shape_t shape;
  assign shape = shape_t'(rs1_i);

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) begin
      {shape_q, factor_q, constant_q, has_second_q, seconds_q, from_q, second_q, to_q} <= '0;
      offset_q <= '0;
    end else if (finished || halt_i) begin
      {shape_q, factor_q, constant_q, has_second_q, seconds_q} <= '0;
    end else if (shaping) begin
      {shape_q, second_q, has_second_q} <= {shape, rs2_i, rs2_i != '0};
    end else if (setting) begin
      {factor_q, constant_q} <= {rs1_i[23:0], rs2_i};
    end else if (starting) begin
      {from_q, to_q, offset_q} <= {rs1_i, rs2_i, rs1_i[1:0], 3'd0};
      seconds_q <= !has_second_q ? '0 : shape_q.fn == FnChecksum ? 9'd1 : shape_q.steps;
    end else if (streaming_o) begin
      if (ask_first) {from_q, shape_q.words} <= {from_q + 32'd4, shape_q.words - 9'd1};
      if (ask_second) {second_q, seconds_q} <= {second_q + 32'd4, seconds_q - 9'd1};
      if (store) to_q <= to_q + (shape_q.fn == FnSample ? 32'd2 : 32'd4);
      if (step) {offset_q, shape_q.steps} <= {reach[4:0], shape_q.steps - 9'd1};
      if (starved) shape_q.steps <= '0;
    end
  end

  // ---- the coprocessor's port. Gates keep a stream's words from the core. ----

  end_e at;
  logic [31:0] to_core;
  assign at = port_writes_q ? shape_q.sink : shape_q.source;

  always_comb begin
    if (!streaming_o) port_instruction_o = instruction_i;
    else if (at == EndKeccak) port_instruction_o = KeccakShift;
    else if (at == EndOther) port_instruction_o = MaskRead;
    else port_instruction_o = port_writes_q ? ShareWrite : ShareRead;
  end
  assign port_req_o = streaming_o ? port_q : req_i && !own;
  assign port_rs1_o = streaming_o ? port_word_q : rs1_i;

  vk_gate u_from_port (.open_i(streaming_o), .d_i(port_result_i), .q_o(from_port));
  vk_gate u_to_core (.open_i(!streaming_o), .d_i(port_result_i), .q_o(to_core));

  assign done_o = !halt_i && (shaping || setting || finished || (!streaming_o && port_done_i));
  assign result_o = to_core | (!finished || failed_q ? '0 : shape_q.fn == FnSample ? to_q : 32'd1);

endmodule
