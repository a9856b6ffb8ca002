// For simulation only: the system, with a view of its memories and of what the core executes.
module vk_probed_system
  import vk_system_pkg::*;
#(
    parameter int unsigned Config = ConfigMasked,
    parameter int unsigned Opcode = DefaultOpcode
) (
    input logic clk_i,
    input logic rst_ni,

    input  logic        irq_i,
    input  logic        zeroize_i,
    output logic        zeroizing_o,
    input  logic        load_i,
    input  logic [31:0] load_addr_i,
    input  logic [31:0] load_data_i,
    input  logic [ 3:0] hold_i,
    input  logic        one_wait_state_i,  // in the place of hold_i
    input  logic        entropy_valid_i,
    input  logic [31:0] entropy_i,
    output logic        entropy_ready_o,
    input  logic [15:0] gpio_i,
    output logic [ 7:0] gpio_o,
    output logic        console_valid_o,
    output logic [ 7:0] console_o,
    output logic        exit_valid_o,
    output logic [31:0] exit_o,
    output logic        fault_o,

    // The instruction at pc_o leaves the decode stage in this cycle.
    output logic        issue_o,
    output logic [31:0] pc_o,
    output logic [31:0] sp_o,
    output logic        entropy_taken_o,
    output logic        custom_done_o,
    output logic        custom_interrupted_o,  // the core takes an interrupt beside one
    // A command enters the stream unit's queue, starts, or is under way.
    output logic        posted_o,
    output logic        started_o,
    output logic        commanded_o,

    // Neither takes a clock cycle.
    input  logic [ 4:0] register_i,
    output logic [31:0] register_o,
    input  logic [31:0] peek_addr_i,
    output logic        peek_valid_o,
    output logic [31:0] peek_o
);

  localparam int unsigned DataBytes = 512 * 1024;
  localparam int unsigned ShareBytes = 64 * 1024;

  // One wait state: each response is withheld in the cycle after its grant.
  logic data_gnt;
  logic [3:0] hold;
  assign data_gnt = u_system.gnt[TargetShare:TargetNear] != '0 || (u_system.line.req && u_system.line_gnt);
  assign hold = one_wait_state_i ? {data_gnt, 1'b0, u_system.fetch_gnt, 1'b0} : hold_i;

  vk_system #(
      .Config    (Config),
      .Opcode    (Opcode),
      .DataBytes (DataBytes),
      .ShareBytes(ShareBytes)
  ) u_system (
      .code_hold_i(hold[1:0]),
      .data_hold_i(hold[3:2]),
      .*
  );

  assign issue_o = u_system.u_core.u_cv32e40p.id_valid && u_system.u_core.u_cv32e40p.is_decoding;
  assign pc_o = u_system.u_core.u_cv32e40p.pc_id;
  assign sp_o = u_system.u_core.u_cv32e40p.id_stage_i.register_file_i.mem[2];
  assign register_o = u_system.u_core.u_cv32e40p.id_stage_i.register_file_i.mem[register_i];
  assign entropy_taken_o = u_system.u_peripherals.entropy_taken;
  assign custom_done_o = u_system.u_core.apu_done;
  assign custom_interrupted_o = u_system.u_core.apu_req && u_system.u_core.irq_taken;

  if (Config != ConfigPlain) begin : gen_commands
    assign posted_o = u_system.gen_accelerators.u_accelerators.u_stream.push;
    assign started_o = u_system.gen_accelerators.u_accelerators.u_stream.u_engine.start_i;
    assign commanded_o = u_system.gen_accelerators.u_accelerators.u_stream.u_engine.running_q;
  end else begin : gen_no_commands
    assign {posted_o, started_o, commanded_o} = '0;
  end

  logic in_data, in_share;
  logic [Memories-1:0][3:0][31:0] lines;

  assign in_data = in_range(peek_addr_i, DataBase, DataBytes);
  assign in_share = Config == ConfigMasked && in_range(peek_addr_i, ShareBase, ShareBytes);
  assign peek_valid_o = in_data || in_share;
  assign peek_o = lines[in_data ? 32'(peek_addr_i[$clog2(DataBytes)-1]) : TargetShare][peek_addr_i[3:2]];

  `define BANK(m, b) u_system.u_memories.g_memory[m].g_present.u_data.g_bank[b].g_used.words
  for (genvar b = 0; b < 4; b++) begin : gen_bank
    for (genvar m = TargetNear; m <= TargetFar; m++) begin : gen_half
      assign lines[m][b] = `BANK(m, b)[peek_addr_i[$clog2(DataBytes)-2:4]];
    end
    if (Config == ConfigMasked) begin : gen_share
      // It has no initial contents, so a program must not get away with counting on zeros.
      initial for (int i = 0; i < ShareBytes / 16; i++) `BANK(TargetShare, b)[i] = 32'hA5A5_A5A5;
      assign lines[TargetShare][b] = `BANK(TargetShare, b)[peek_addr_i[$clog2(ShareBytes)-1:4]];
    end else begin : gen_no_share
      assign lines[TargetShare][b] = '0;
    end
  end

endmodule
