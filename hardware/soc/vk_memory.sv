// A synchronous single-port RAM on an OBI port. Without wait states it takes a request in every
// cycle and answers in the next.
module vk_memory
  import vk_system_pkg::*;
#(
    parameter logic [31:0] Base = '0,
    parameter int unsigned Bytes = 1024
) (
    input logic clk_i,
    input logic rst_ni,

    input  request_t  request_i,
    output logic      gnt_o,
    output response_t response_o,
    input  hold_t     hold_i,

    // Writes a word if the address is in this memory. Only for use under reset.
    input logic        load_i,
    input logic [31:0] load_addr_i,
    input logic [31:0] load_data_i
);

  localparam int unsigned AddrBits = $clog2(Bytes);

  logic [31:0] words[Bytes/4];

  logic load, read, pending_q, read_q, rvalid;
  logic [AddrBits-3:0] index;
  logic [3:0] write;
  logic [31:0] wdata, word_q;

  assign rvalid = pending_q && !hold_i.response;
  assign gnt_o = request_i.req && !hold_i.grant && (!pending_q || rvalid);
  assign response_o = '{rvalid: rvalid, rdata: word_q & {32{rvalid && read_q}}};

  assign load = load_i && in_range(load_addr_i, Base, Bytes);
  assign index = load ? load_addr_i[AddrBits-1:2] : request_i.addr[AddrBits-1:2];
  assign wdata = load ? load_data_i : request_i.wdata;
  assign write = {4{load}} | (request_i.be & {4{gnt_o && request_i.we}});
  assign read = gnt_o && !request_i.we;

  always_ff @(posedge clk_i) begin
    for (int i = 0; i < 4; i++) begin
      if (write[i]) words[index][8*i+:8] <= wdata[8*i+:8];
    end
    if (read) word_q <= words[index];
  end

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) begin
      pending_q <= 1'b0;
      read_q    <= 1'b0;
    end else begin
      pending_q <= gnt_o || (pending_q && !rvalid);
      if (gnt_o) read_q <= read;
    end
  end

  logic unused_addr;
  assign unused_addr = ^{request_i.addr[31:AddrBits], request_i.addr[1:0]};

endmodule
