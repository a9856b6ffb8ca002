// The data bus: the core's OBI port to one of several targets, one transfer at a time.
//
// Shares stay apart on it: a target sees write data only in a store that is meant for it, and the
// responses, each zero unless valid, are ORed. The bus holds no data itself.
module vk_bus
  import vk_system_pkg::*;
(
    input logic clk_i,
    input logic rst_ni,

    input  request_t               request_i,
    input  logic     [Targets-1:0] select_i,    // at most one; with none, the transfer is a fault
    input  logic     [Targets-1:0] held_i,      // a transfer to one of these waits
    input  logic                   may_wait_i,  // without it, a response that is due comes at once
    output logic                   gnt_o,
    output response_t              response_o,
    output logic                   waiting_o,   // a response is due, but not in this cycle
    output logic                   fault_o,

    output request_t [Targets-1:0] requests_o,
    input  logic     [Targets-1:0] gnt_i,
    input  response_t [Targets-1:0] responses_i
);

  logic pending_q, fault_q, req;

  // may_wait_i takes this long path out of a system that has no wait states.
  assign waiting_o = may_wait_i && pending_q && !response_o.rvalid;
  assign req = request_i.req && !waiting_o;
  assign gnt_o = req && (select_i == '0 || (select_i & gnt_i) != '0);
  assign fault_o = fault_q;

  for (genvar t = 0; t < Targets; t++) begin : gen_request
    logic selected;
    assign selected = req && select_i[t] && !held_i[t];
    assign requests_o[t] = '{
            req: selected,
            we: request_i.we,
            be: request_i.be,
            addr: request_i.addr,
            wdata: request_i.wdata & {32{selected && request_i.we}}
        };
  end

  always_comb begin
    response_o = '{rvalid: fault_q, rdata: '0};
    for (int t = 0; t < Targets; t++) response_o |= responses_i[t];
  end

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) begin
      pending_q <= 1'b0;
      fault_q   <= 1'b0;
    end else begin
      pending_q <= gnt_o || waiting_o;
      fault_q   <= req && select_i == '0;
    end
  end

endmodule
