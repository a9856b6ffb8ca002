// After each reset, fills the system's memories through its load port: the instruction memory and
// the start of the data memory from a ROM, and the rest of the data memory with zeros.
module vk_boot_loader
  import vk_system_pkg::*;
#(
    parameter int unsigned CodeBytes = 1024,
    parameter int unsigned DataBytes = 1024
) (
    input  logic        clk_i,
    input  logic        rst_ni,
    output logic        load_o,
    output logic [31:0] addr_o,
    output logic [31:0] data_o,
    output logic        done_o
);

  // For the stack and the constants. firmware/capture/ulx3s/memory.ld repeats it.
  localparam int unsigned FilledDataBytes = 16 * 1024;
  localparam int unsigned RomWords = (CodeBytes + FilledDataBytes) / 4;
  localparam int unsigned Bits = $clog2(CodeBytes + DataBytes) + 1;

  logic [31:0] rom[RomWords];
`ifdef VERILATOR
  string file;
  initial if ($value$plusargs("rom=%s", file)) $readmemh(file, rom);
`else
  initial $readmemh("rom.hex", rom);
`endif

  logic [Bits-1:0] next_q;
  logic [31:0] next, word_q;
  logic more, in_rom_q;

  assign next = 32'(next_q);
  assign more = next < CodeBytes + DataBytes;
  assign data_o = word_q & {32{in_rom_q}};

  always_ff @(posedge clk_i) begin
    word_q   <= rom[next[2+:$clog2(RomWords)]];
    in_rom_q <= next < 4 * RomWords;
    addr_o   <= next < CodeBytes ? CodeBase + next : DataBase + next - CodeBytes;
    next_q   <= !rst_ni ? '0 : more ? next_q + Bits'(4) : next_q;
    load_o   <= rst_ni && more;
    done_o   <= rst_ni && !more;
  end

endmodule
