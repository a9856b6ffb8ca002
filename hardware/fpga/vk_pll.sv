// The system's clock, from the board's 25 MHz. Megahertz is a multiple of 5, from 10 to 100.
module vk_pll #(
    parameter int unsigned Megahertz = 25
) (
    input  logic clk_25mhz_i,
    output logic clk_o,
    output logic locked_o
);

`ifdef VERILATOR
  // The simulation drives the pin at the system's clock.
  assign {clk_o, locked_o} = {clk_25mhz_i, Megahertz != 0};
`else
  // The phase detector runs at 5 MHz, and the oscillator close to 600, the middle of its range.
  localparam int OutputDivider = 600 / Megahertz;

  (* ICP_CURRENT = "12", LPF_RESISTOR = "8", MFG_ENABLE_FILTEROPAMP = "1", MFG_GMCREF_SEL = "2" *)
  EHXPLLL #(
      .CLKI_DIV    (5),
      .CLKFB_DIV   (Megahertz / 5),
      .CLKOP_DIV   (OutputDivider),
      .CLKOP_CPHASE(OutputDivider / 2),
      .CLKOP_ENABLE("ENABLED"),
      .FEEDBK_PATH ("CLKOP")
  ) u_pll (
      .CLKI(clk_25mhz_i), .CLKFB(clk_o), .CLKOP(clk_o), .LOCK(locked_o),
      .RST(1'b0), .STDBY(1'b0), .PLLWAKESYNC(1'b0), .ENCLKOP(1'b0),
      .PHASESEL0(1'b0), .PHASESEL1(1'b0), .PHASEDIR(1'b1), .PHASESTEP(1'b1), .PHASELOADREG(1'b1)
  );
`endif

endmodule
