// The masked system on a ULX3S board with an LFE5U-85F. ulx3s.lpf gives the pins, and
// firmware/capture/ulx3s/board.c the other side of the general-purpose register.
module vk_ulx3s #(
    parameter int unsigned Megahertz = 25
) (
    input  logic       clk_25mhz_i,
    input  logic       button_ni,    // resets the system while it is pressed
    input  logic       uart_i,
    output logic       uart_o,
    output logic       trigger_o,
    output logic [2:0] leds_o        // the entropy source has failed; a crash; running
);

  localparam int unsigned CodeBytes = 64 * 1024;
  localparam int unsigned DataBytes = 64 * 1024;
  localparam int unsigned ShareBytes = 4 * 1024;

  logic clk, locked;
  vk_pll #(.Megahertz(Megahertz)) u_pll (.clk_25mhz_i, .clk_o(clk), .locked_o(locked));

  // Configuration clears this register, so the board starts in reset.
  logic [1:0] awake_q = '0;
  logic rst_n;
  always_ff @(posedge clk) awake_q <= {awake_q[0], locked && button_ni};
  assign rst_n = awake_q[1];

  logic load, loaded;
  logic [31:0] load_addr, load_data;
  vk_boot_loader #(.CodeBytes(CodeBytes), .DataBytes(DataBytes)) u_loader (
      .clk_i(clk), .rst_ni(rst_n),
      .load_o(load), .addr_o(load_addr), .data_o(load_data), .done_o(loaded)
  );

  logic noise, entropy_valid, unused_ready, entropy_failed;
  logic [31:0] entropy;
  vk_ring_noise u_noise (.clk_i(clk), .enable_i(rst_n), .sample_o(noise));
  vk_entropy_source u_entropy (
      .clk_i(clk), .rst_ni(loaded), .sample_i(noise),
      .valid_o(entropy_valid), .word_o(entropy), .failed_o(entropy_failed)
  );

  // A bit lasts a microsecond.
  logic send, sending, odd;
  logic [7:0] to_send, received;
  vk_uart #(.CyclesPerBit(Megahertz)) u_uart (
      .clk_i(clk), .rst_ni(loaded),
      .line_o(uart_o), .send_i(send), .byte_i(to_send), .sending_o(sending),
      .line_i(uart_i), .byte_o(received), .odd_o(odd)
  );

  // The firmware exits only after a trap. Whatever stops it must not leave shares in the units.
  logic exited, fault, stopped_q, unused_zeroizing;
  logic [31:0] unused_exit;
  logic [7:1] unused_outputs;
  always_ff @(posedge clk) stopped_q <= exited || fault || entropy_failed;

  vk_system #(.CodeBytes(CodeBytes), .DataBytes(DataBytes), .ShareBytes(ShareBytes)) u_system (
      .clk_i          (clk),
      .rst_ni         (loaded),
      .irq_i          (1'b0),
      .zeroize_i      (stopped_q),
      .zeroizing_o    (unused_zeroizing),
      .load_i         (load),
      .load_addr_i    (load_addr),
      .load_data_i    (load_data),
      .code_hold_i    ('0),
      .data_hold_i    ('0),
      .entropy_valid_i(entropy_valid),
      .entropy_i      (entropy),
      .entropy_ready_o(unused_ready),
      .gpio_i         ({5'd0, entropy_failed, sending, odd, received}),
      .gpio_o         ({unused_outputs, trigger_o}),
      .console_valid_o(send),
      .console_o      (to_send),
      .exit_valid_o   (exited),
      .exit_o         (unused_exit),
      .fault_o        (fault)
  );

  assign leds_o = {entropy_failed, exited || fault, loaded && !stopped_q};

endmodule
