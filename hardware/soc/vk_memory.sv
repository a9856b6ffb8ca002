// A synchronous single-port RAM of one or four banks, which serves the core's OBI port or the stream
// unit's port. Without wait states it takes a request in every cycle and answers in the next.
//
// Only the words that are asked for are read, since their neighbours may be of another share.
module vk_memory
  import vk_system_pkg::*;
#(
    parameter logic [31:0] Base = '0,
    parameter int unsigned Bytes = 1024,
    parameter int unsigned Banks = 1,
    // Whether the output registers return to zero after a response, or only at the next read.
    parameter bit Forgets = 1'b0
) (
    input logic clk_i,
    input logic rst_ni,

    input  request_t  request_i,
    output logic      gnt_o,
    output response_t response_o,
    input  hold_t     hold_i,

    // Only with four banks. The core must have no request while by_lines_i is set.
    input  logic           by_lines_i,
    input  line_request_t  line_i,
    output logic           line_ready_o,  // a request would be granted
    output line_response_t line_o,

    // Writes a word if the address is in this memory. Only for use under reset.
    input logic        load_i,
    input logic [31:0] load_addr_i,
    input logic [31:0] load_data_i
);

  localparam int unsigned AddrBits = $clog2(Bytes), LowBits = $clog2(4 * Banks);

  logic load, read, pending_q, read_q, line_q, rvalid, line_gnt;
  logic [31:0] addr, word;
  logic [3:0][31:0] line_wdata, words_q;

  assign rvalid = pending_q && !hold_i.response;
  assign line_ready_o = !hold_i.grant && (!pending_q || rvalid);
  assign gnt_o = request_i.req && line_ready_o;
  assign line_gnt = line_i.req && line_ready_o;

  assign load = load_i && in_range(load_addr_i, Base, Bytes);
  assign addr = load ? load_addr_i : by_lines_i ? {line_i.addr, 4'd0} : request_i.addr;
  assign read = (gnt_o && !request_i.we) || (line_gnt && !line_i.we);

  for (genvar b = 0; b < 4; b++) begin : g_bank
    if (b < Banks) begin : g_used
      logic [31:0] words[Bytes/4/Banks];
      logic [31:0] wdata, word_q;
      logic [3:0] chosen, write;
      logic addressed, reads, forgets;

      assign addressed = Banks == 1 || addr[3:2] == b;
      assign chosen = by_lines_i ? line_i.be[b] : request_i.be & {4{addressed}};
      assign wdata = load ? load_data_i : request_i.wdata | line_wdata[b];
      assign write = {4{load && addressed}} | (chosen & {4{(gnt_o || line_gnt) && !read}});
      assign reads = read && (by_lines_i ? line_i.be[b] != '0 : addressed);
      assign forgets = !reads && (read || (Forgets && line_ready_o));

      // An idle memory's address follows the core's operands, so it must not enable the array.
      always_ff @(posedge clk_i) begin
        for (int i = 0; i < 4; i++) begin
          if (write[i]) words[addr[AddrBits-1:LowBits]][8*i+:8] <= wdata[8*i+:8];
        end
        if (forgets) word_q <= '0;
        else if (reads) word_q <= words[addr[AddrBits-1:LowBits]];
      end
      assign words_q[b] = word_q;
    end else begin : g_absent
      assign words_q[b] = '0;
    end
  end

  // The core may work on one share in one memory while a stream has another share in another.
  assign word = words_q[0] | words_q[1] | words_q[2] | words_q[3];
  assign response_o.rvalid = rvalid && !line_q;
  assign line_o.rvalid = rvalid && line_q;
  if (Forgets) begin : g_gates
    vk_gate u_to_core (.open_i(response_o.rvalid && read_q), .d_i(word), .q_o(response_o.rdata));
    vk_gate #(.Width(128)) u_to_line (.open_i(line_q), .d_i(words_q), .q_o(line_o.rdata));
    vk_gate #(.Width(128)) u_from_line (.open_i(line_i.req), .d_i(line_i.wdata), .q_o(line_wdata));
  end else begin : g_core_alone
    assign response_o.rdata = word & {32{rvalid && read_q}};
    assign {line_o.rdata, line_wdata} = '0;
  end

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) begin
      {pending_q, read_q, line_q} <= '0;
    end else begin
      pending_q <= gnt_o || line_gnt || (pending_q && !rvalid);
      if (gnt_o || line_gnt) {read_q, line_q} <= {read, line_gnt};
    end
  end

  logic unused;
  assign unused = ^{addr, line_i, line_wdata};

endmodule
