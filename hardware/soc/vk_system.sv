// The whole system: the core, its memories and peripherals, and the accelerators that Config asks
// for. After reset it runs from BootAddress until the program writes the exit register.
module vk_system
  import vk_system_pkg::*;
#(
    parameter int unsigned Config = ConfigMasked,
    parameter int unsigned Opcode = DefaultOpcode,
    // Powers of two.
    parameter int unsigned CodeBytes = 256 * 1024,
    parameter int unsigned DataBytes = 512 * 1024,
    parameter int unsigned ShareBytes = 64 * 1024
) (
    input logic clk_i,
    input logic rst_ni,

    // Requests the machine external interrupt. One cycle is enough.
    input logic irq_i,

    // Clears the accelerators, but neither the core nor the memories.
    input  logic zeroize_i,
    output logic zeroizing_o,

    // Under reset, this writes a word of the instruction memory or the data memory.
    input logic        load_i,
    input logic [31:0] load_addr_i,
    input logic [31:0] load_data_i,

    // Wait states for the next cycle; zero for none.
    input hold_t code_hold_i,
    input hold_t data_hold_i,

    // A word moves when both valid and ready are set.
    input  logic        entropy_valid_i,
    input  logic [31:0] entropy_i,
    output logic        entropy_ready_o,

    // General-purpose pins. The inputs must be synchronous to clk_i.
    input  logic [15:0] gpio_i,
    output logic [ 7:0] gpio_o,

    output logic        console_valid_o,  // for one cycle
    output logic [ 7:0] console_o,
    output logic        exit_valid_o,     // until reset
    output logic [31:0] exit_o,
    output logic        fault_o           // until reset: an access that nothing answers
);

  localparam int unsigned HalfBytes = DataBytes / 2;
  localparam logic [31:0] FarBase = DataBase + HalfBytes;

  request_t fetch, data;
  response_t fetched, response;
  request_t [Targets-1:0] requests;
  response_t [Targets-1:0] responses;
  line_request_t line;
  line_response_t line_response, unused_line;
  logic fetch_gnt, data_gnt, data_waiting, data_fault;
  logic streaming, streaming_near, line_gnt, line_fault, unused_ready;
  logic [Targets-1:0] select, held, gnt;
  hold_t code_hold_q, data_hold_q;

  logic custom_req, custom_done, seed_valid, seed_ready;
  logic [6:0] funct7;
  logic [2:0] funct3;
  logic [31:0] rs1, rs2, custom_result, seed;

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) begin
      code_hold_q <= '0;
      data_hold_q <= '0;
      fault_o     <= 1'b0;
    end else begin
      code_hold_q <= code_hold_i;
      data_hold_q <= data_hold_i;
      if (data_fault || line_fault) fault_o <= 1'b1;
      if (fetch.req && !in_range(fetch.addr, CodeBase, CodeBytes)) fault_o <= 1'b1;
    end
  end

  vk_core #(
      .Config(Config),
      .Opcode(Opcode)
  ) u_core (
      .clk_i,
      .rst_ni,
      .irq_i,
      .fetch_o        (fetch),
      .fetch_gnt_i    (fetch_gnt),
      .fetched_i      (fetched),
      .data_o         (data),
      .data_gnt_i     (data_gnt),
      .data_i         (response),
      .data_waiting_i (data_waiting),
      .custom_req_o   (custom_req),
      .funct7_o       (funct7),
      .funct3_o       (funct3),
      .rs1_o          (rs1),
      .rs2_o          (rs2),
      .custom_done_i  (custom_done),
      .custom_result_i(custom_result)
  );

  vk_memory #(
      .Base (CodeBase),
      .Bytes(CodeBytes)
  ) u_code (
      .clk_i,
      .rst_ni,
      .request_i   (fetch),
      .gnt_o       (fetch_gnt),
      .response_o  (fetched),
      .hold_i      (code_hold_q),
      .by_lines_i  (1'b0),
      .line_i      ('0),
      .line_ready_o(unused_ready),
      .line_o      (unused_line),
      .load_i,
      .load_addr_i,
      .load_data_i
  );

  assign select[TargetNear] = in_range(data.addr, DataBase, HalfBytes);
  assign select[TargetFar] = in_range(data.addr, FarBase, HalfBytes);
  assign select[TargetShare] = Config == ConfigMasked && in_range(data.addr, ShareBase, ShareBytes);
  assign select[TargetNtt] = Config >= ConfigAccelerated && in_range(data.addr, NttBase, NttBytes)
                          && data.be == '1;  // whole words only
  assign select[TargetPeripherals] = in_range(data.addr, PeripheralBase, PeripheralBytes);

  // The core waits for the stream unit at every target, so it sees the commands as if they had run
  // one by one. Only at the near memory, with its stack and its constants, it can go on beside them.
  always_comb begin
    held = {Targets{streaming}};
    held[TargetNear] = streaming_near;
  end

  vk_bus u_bus (
      .clk_i,
      .rst_ni,
      .request_i  (data),
      .select_i   (select),
      .held_i     (held),
      .may_wait_i (data_hold_q.response),
      .gnt_o      (data_gnt),
      .response_o (response),
      .waiting_o  (data_waiting),
      .fault_o    (data_fault),
      .requests_o (requests),
      .gnt_i      (gnt),
      .responses_i(responses)
  );

  vk_data_memories #(
      .Config    (Config),
      .HalfBytes (HalfBytes),
      .ShareBytes(ShareBytes)
  ) u_memories (
      .clk_i,
      .rst_ni,
      .requests_i (requests[TargetShare:TargetNear]),
      .gnt_o      (gnt[TargetShare:TargetNear]),
      .responses_o(responses[TargetShare:TargetNear]),
      .held_i     (held[TargetShare:TargetNear]),
      .line_i     (line),
      .line_gnt_o (line_gnt),
      .line_o     (line_response),
      .fault_o    (line_fault),
      .hold_i     (data_hold_q),
      .load_i,
      .load_addr_i,
      .load_data_i
  );

  vk_peripherals u_peripherals (
      .clk_i,
      .rst_ni,
      .request_i   (requests[TargetPeripherals]),
      .gnt_o       (gnt[TargetPeripherals]),
      .response_o  (responses[TargetPeripherals]),
      .console_valid_o,
      .console_o,
      .exit_valid_o,
      .exit_o,
      .gpio_i,
      .gpio_o,
      .entropy_valid_i,
      .entropy_i,
      .entropy_ready_o,
      .seed_valid_o(seed_valid),
      .seed_o      (seed),
      .seed_ready_i(seed_ready)
  );

  if (Config != ConfigPlain) begin : gen_accelerators
    vk_accelerators #(
        .Masked  (Config == ConfigMasked),
        .NearMask(~(HalfBytes - 1)),
        .NearBase(DataBase)
    ) u_accelerators (
        .clk_i,
        .rst_ni,
        .zeroize_i,
        .zeroizing_o,
        .req_i          (custom_req),
        .funct7_i       (funct7),
        .funct3_i       (funct3),
        .rs1_i          (rs1),
        .rs2_i          (rs2),
        .done_o         (custom_done),
        .result_o       (custom_result),
        .entropy_valid_i(seed_valid),
        .entropy_i      (seed),
        .entropy_ready_o(seed_ready),
        .bus_req_i      (requests[TargetNtt].req),
        .bus_gnt_o      (gnt[TargetNtt]),
        .bus_addr_i     (requests[TargetNtt].addr[15:0]),
        .bus_we_i       (requests[TargetNtt].we),
        .bus_wdata_i    (requests[TargetNtt].wdata),
        .bus_rvalid_o   (responses[TargetNtt].rvalid),
        .bus_rdata_o    (responses[TargetNtt].rdata),
        .streaming_o    (streaming),
        .near_o         (streaming_near),
        .memory_req_o   (line.req),
        .memory_gnt_i   (line_gnt),
        .memory_addr_o  (line.addr),
        .memory_we_o    (line.we),
        .memory_be_o    (line.be),
        .memory_wdata_o (line.wdata),
        .memory_rvalid_i(line_response.rvalid),
        .memory_rdata_i (line_response.rdata)
    );
  end else begin : gen_no_accelerators
    assign gnt[TargetNtt] = 1'b0;
    assign responses[TargetNtt] = '0;
    assign custom_done = 1'b0;
    assign custom_result = '0;
    assign seed_ready = 1'b0;
    assign zeroizing_o = 1'b0;
    assign {streaming, streaming_near, line} = '0;

    logic unused_custom;
    assign unused_custom = ^{custom_req, funct7, funct3, rs1, rs2, seed_valid, seed, zeroize_i,
                             line_gnt, line_response};
  end

endmodule
