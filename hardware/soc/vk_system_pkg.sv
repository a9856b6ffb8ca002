// The configurations of the system, its memory map and its bus.
package vk_system_pkg;

  localparam int unsigned ConfigPlain = 0;
  localparam int unsigned ConfigAccelerated = 1;  // the NTT unit and Keccak
  localparam int unsigned ConfigMasked = 2;  // all accelerators, and the second data memory

  // The major opcode of the custom instructions is this, or one of custom-0 to custom-3.
  localparam int unsigned DefaultOpcode = 'h77;

  // firmware/rv32/system.ld and system.h repeat the addresses.
  localparam logic [31:0] TrapAddress = 32'h0000_0000;
  localparam logic [31:0] BootAddress = 32'h0000_0080;

  localparam logic [31:0] CodeBase = 32'h0000_0000;
  localparam logic [31:0] DataBase = 32'h0010_0000;
  localparam logic [31:0] PeripheralBase = 32'h1A10_0000;
  localparam logic [31:0] NttBase = 32'h1B10_0000;
  localparam logic [31:0] ShareBase = 32'h1C10_0000;

  localparam int unsigned PeripheralBytes = 32;
  localparam int unsigned NttBytes = 1 << 16;

  // The targets of the data bus. Near and far are the lower and the upper half of the data memory.
  localparam int unsigned TargetNear = 0;
  localparam int unsigned TargetFar = 1;
  localparam int unsigned TargetShare = 2;
  localparam int unsigned TargetNtt = 3;
  localparam int unsigned TargetPeripherals = 4;
  localparam int unsigned Targets = 5;
  localparam int unsigned Memories = 3;  // the first of them

  // The two directions of an OBI port.
  typedef struct packed {
    logic        req;
    logic        we;
    logic [3:0]  be;
    logic [31:0] addr;
    logic [31:0] wdata;
  } request_t;

  typedef struct packed {
    logic        rvalid;
    logic [31:0] rdata;   // zero unless rvalid
  } response_t;

  // The same for the stream unit's port, which moves up to a line of four words at once.
  typedef struct packed {
    logic             req;
    logic             we;
    logic [3:0][3:0]  be;
    logic [31:4]      addr;
    logic [3:0][31:0] wdata;
  } line_request_t;

  typedef struct packed {
    logic             rvalid;
    logic [3:0][31:0] rdata;   // zero for a word that was not asked for
  } line_response_t;

  // Wait states: a memory withholds its grant, or its response, while the bit is set.
  typedef struct packed {
    logic response;
    logic grant;
  } hold_t;

  // bytes is a power of two, and divides base.
  function automatic logic in_range(logic [31:0] addr, logic [31:0] base, int unsigned bytes);
    return (addr & ~(bytes - 1)) == base;
  endfunction

endpackage
