// The two halves of the data memory, and the second data memory. Each has a port for the core's
// bus, and they share one for the stream unit, with one transfer at a time.
module vk_data_memories
  import vk_system_pkg::*;
#(
    parameter int unsigned Config = ConfigMasked,
    parameter int unsigned HalfBytes = 1024,
    parameter int unsigned ShareBytes = 1024
) (
    input logic clk_i,
    input logic rst_ni,

    input  request_t  [Memories-1:0] requests_i,
    output logic      [Memories-1:0] gnt_o,
    output response_t [Memories-1:0] responses_o,

    input  logic [Memories-1:0] held_i,  // for the stream unit, and so closed to the core
    input  line_request_t       line_i,
    output logic                line_gnt_o,
    output line_response_t      line_o,
    output logic                fault_o,  // the stream unit named an address outside those

    input hold_t hold_i,

    input logic        load_i,
    input logic [31:0] load_addr_i,
    input logic [31:0] load_data_i
);

  logic [Memories-1:0] select, ready;
  line_response_t [Memories-1:0] lines;

  // The grant does not depend on the address, which comes late in the cycle.
  assign line_gnt_o = &(ready | ~held_i);

  for (genvar m = 0; m < Memories; m++) begin : g_memory
    localparam logic [31:0] Base = m == TargetShare ? ShareBase : DataBase + m * HalfBytes;
    localparam int unsigned Bytes = m == TargetShare ? ShareBytes : HalfBytes;

    if (m != TargetShare || Config == ConfigMasked) begin : g_present
      line_request_t line;
      assign select[m] = held_i[m] && in_range({line_i.addr, 4'd0}, Base, Bytes);
      always_comb begin
        line = line_i;
        line.req = line_i.req && line_gnt_o && select[m];
      end

      vk_memory #(
          .Base   (Base),
          .Bytes  (Bytes),
          .Banks  (4),
          .Forgets(Config != ConfigPlain)
      ) u_data (
          .clk_i,
          .rst_ni,
          .request_i   (requests_i[m]),
          .gnt_o       (gnt_o[m]),
          .response_o  (responses_o[m]),
          .hold_i,
          .by_lines_i  (held_i[m]),
          .line_i      (line),
          .line_ready_o(ready[m]),
          .line_o      (lines[m]),
          .load_i      (load_i && m != TargetShare),
          .load_addr_i,
          .load_data_i
      );
    end else begin : g_absent
      logic unused;
      assign unused = ^requests_i[m];
      assign {select[m], gnt_o[m], responses_o[m], lines[m], ready[m]} = 1;
    end
  end

  always_comb begin
    line_o = '0;
    for (int m = 0; m < Memories; m++) line_o |= lines[m];
  end

  // Such a request is never answered, so the stream stalls.
  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) fault_o <= 1'b0;
    else fault_o <= line_i.req && select == '0;
  end

endmodule
