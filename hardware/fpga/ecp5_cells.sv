// As much of two cells of the ECP5 as the board uses. Yosys's own library cannot tell its
// SystemVerilog reader about their parameters, and takes the place of these later.
`ifndef VERILATOR

(* blackbox *)
module LUT4 #(
    parameter logic [15:0] INIT = '0
) (
    input  A, B, C, D,
    output Z
);
endmodule

(* blackbox *)
module EHXPLLL #(
    parameter CLKI_DIV = 1,
    parameter CLKFB_DIV = 1,
    parameter CLKOP_DIV = 8,
    parameter CLKOP_CPHASE = 0,
    parameter CLKOP_ENABLE = "ENABLED",
    parameter FEEDBK_PATH = "CLKOP"
) (
    input  CLKI, CLKFB, RST, STDBY, PLLWAKESYNC, ENCLKOP,
    input  PHASESEL0, PHASESEL1, PHASEDIR, PHASESTEP, PHASELOADREG,
    output CLKOP, LOCK
);
endmodule

`endif
