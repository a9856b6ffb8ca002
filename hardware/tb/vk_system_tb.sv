// Loads a program into vk_system that runs a Keccak permutation, and interrupts it. It prints PASS,
// or stops with an error. Inputs change on the falling edge.
module vk_system_tb
  import vk_system_pkg::*;
#(
    parameter int unsigned Config = ConfigMasked,
    parameter int unsigned Opcode = DefaultOpcode
);

  localparam logic [31:0] FirstWord = 32'h40E1_DDE7;  // of Keccak-f[1600] of zeros
  localparam int Interrupts = 5;

  // After reset, interrupt number n goes to the word n behind the trap address.
  localparam logic [31:0] HandlerAddress = TrapAddress + 4 * 11;
  localparam logic [31:0] Handler[2] = '{
    32'h00042023,           // sw zero, 0(s0)        the console
    32'h30200073            // mret
  };
  localparam logic [31:0] Program[18] = '{
    32'h1A100437,           // lui s0, 0x1A100       the peripherals
    32'hFFF00293,           // addi t0, zero, -1
    32'h30429073,           // csrw mie, t0
    32'h30046073,           // csrsi mstatus, 8      interrupts on
    32'h03200293,           // addi t0, zero, 50
    32'h10002000 | Opcode,  // 1: KeccakShift zero, zero
    32'hFFF28293,           // addi t0, t0, -1
    32'hFE029CE3,           // bnez t0, 1b
    32'h01800313,           // addi t1, zero, 24
    32'h10500000 | Opcode,  // 2: KeccakRound t0
    32'h00128293,           // addi t0, t0, 1
    32'hFE629CE3,           // bne t0, t1, 2b
    32'h10002500 | Opcode,  // KeccakShift a0, zero
    32'h001002B7,           // lui t0, 0x100         the data memory
    32'h00A2A023,           // sw a0, 0(t0)
    32'h0002A583,           // lw a1, 0(t0)
    32'h00B42223,           // sw a1, 4(s0)          exit
    32'h0000006F            // 3: j 3b
  };

  if (Config == ConfigPlain) begin : gen_no_keccak
    $fatal(1, "the program needs the accelerators, so Config must be 1 or 2");
  end

  logic clk_i = 1'b0, rst_ni = 1'b0;
  initial forever #5 clk_i = !clk_i;

  logic irq_i = 1'b0, load_i = 1'b0, console_valid_o, exit_valid_o, fault_o;
  logic [31:0] load_addr_i, load_data_i, exit_o;
  logic unused_zeroizing, unused_ready;
  logic [7:0] unused_console, unused_gpio;

  vk_system #(
      .Config(Config),
      .Opcode(Opcode)
  ) u_dut (
      .zeroize_i      (1'b0),
      .zeroizing_o    (unused_zeroizing),
      .code_hold_i    ('0),
      .data_hold_i    ('0),
      .entropy_valid_i(1'b0),
      .entropy_i      ('0),
      .entropy_ready_o(unused_ready),
      .gpio_i         ('0),
      .gpio_o         (unused_gpio),
      .console_o      (unused_console),
      .*
  );

  int handled = 0;
  always @(posedge clk_i) if (rst_ni && console_valid_o) handled <= handled + 1;

  task automatic load(logic [31:0] address, logic [31:0] word);
    {load_i, load_addr_i, load_data_i} = {1'b1, address, word};
    @(negedge clk_i) load_i = 1'b0;
  endtask

  initial begin
    @(negedge clk_i);
    foreach (Handler[i]) load(HandlerAddress + 4 * i, Handler[i]);
    foreach (Program[i]) load(BootAddress + 4 * i, Program[i]);
    rst_ni = 1'b1;
    repeat (Interrupts) begin
      repeat (60) @(negedge clk_i);
      irq_i = 1'b1;
      @(negedge clk_i) irq_i = 1'b0;
    end
    repeat (1000) @(negedge clk_i);
    if (fault_o || !exit_valid_o) $fatal(1, "the program did not reach its end");
    if (exit_o !== FirstWord) $fatal(1, "Keccak gave the word %h", exit_o);
    if (handled != Interrupts) $fatal(1, "the handler ran %0d times", handled);
    $display("PASS");
    $finish;
  end

endmodule
