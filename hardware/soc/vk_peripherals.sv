// The console, the exit register, the cycle counter, the entropy port and general-purpose pins.
module vk_peripherals
  import vk_system_pkg::*;
(
    input logic clk_i,
    input logic rst_ni,

    input  request_t  request_i,
    output logic      gnt_o,
    output response_t response_o,

    output logic        console_valid_o,
    output logic [ 7:0] console_o,
    output logic        exit_valid_o,
    output logic [31:0] exit_o,

    input  logic [15:0] gpio_i,
    output logic [ 7:0] gpio_o,

    // From the source. A word waits here, and goes to one reader: the core or the coprocessor.
    input  logic        entropy_valid_i,
    input  logic [31:0] entropy_i,
    output logic        entropy_ready_o,

    output logic        seed_valid_o,
    output logic [31:0] seed_o,
    input  logic        seed_ready_i
);

  // Word offsets.
  localparam logic [2:0] Console = 3'd0;  // write: a character
  localparam logic [2:0] Exit = 3'd1;  // write: the program's result
  localparam logic [2:0] CyclesLow = 3'd2;  // read: the cycles since reset
  localparam logic [2:0] CyclesHigh = 3'd3;
  localparam logic [2:0] EntropyReady = 3'd4;  // read: 1 if a word waits
  localparam logic [2:0] Entropy = 3'd5;  // read: takes a word, and stalls until there is one
  localparam logic [2:0] Gpio = 3'd7;  // read: gpio_i; write: gpio_o

  logic [2:0] offset;
  logic read, write, wants_entropy, entropy_taken, full_q;
  logic [31:0] entropy_q, rdata;
  logic [63:0] cycles_q;

  assign offset = request_i.addr[4:2];
  assign wants_entropy = request_i.req && !request_i.we && offset == Entropy;
  assign gnt_o = request_i.req && (full_q || !wants_entropy);
  assign read = gnt_o && !request_i.we;
  assign write = gnt_o && request_i.we;

  // The word is cleared before the next comes, since the two may become shares of one value.
  assign entropy_ready_o = !full_q;
  assign entropy_taken = full_q && (wants_entropy || seed_ready_i);
  assign seed_valid_o = full_q && !wants_entropy;
  assign seed_o = entropy_q & {32{seed_valid_o && seed_ready_i}};

  assign rdata = ({32{read && offset == CyclesLow}} & cycles_q[31:0])
               | ({32{read && offset == CyclesHigh}} & cycles_q[63:32])
               | 32'(read && offset == EntropyReady && full_q)
               | ({32{read && offset == Gpio}} & 32'(gpio_i))
               | ({32{wants_entropy}} & entropy_q);

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) begin
      response_o      <= '0;
      cycles_q        <= '0;
      full_q          <= 1'b0;
      entropy_q       <= '0;
      console_valid_o <= 1'b0;
      console_o       <= '0;
      exit_valid_o    <= 1'b0;
      exit_o          <= '0;
      gpio_o          <= '0;
    end else begin
      response_o <= '{rvalid: gnt_o, rdata: rdata};
      cycles_q   <= cycles_q + 1;

      if (entropy_taken) begin
        full_q    <= 1'b0;
        entropy_q <= '0;
      end else if (entropy_valid_i && entropy_ready_o) begin
        full_q    <= 1'b1;
        entropy_q <= entropy_i;
      end

      console_valid_o <= write && offset == Console;
      if (write && offset == Console) console_o <= request_i.wdata[7:0];
      if (write && offset == Gpio) gpio_o <= request_i.wdata[7:0];
      if (write && offset == Exit) begin
        exit_valid_o <= 1'b1;
        exit_o       <= request_i.wdata;
      end
    end
  end

  logic unused_request;
  assign unused_request = ^{request_i.be, request_i.addr[31:5], request_i.addr[1:0]};

endmodule
