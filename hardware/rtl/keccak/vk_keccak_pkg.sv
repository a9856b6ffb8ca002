// The constants of Keccak-f[1600], computed as FIPS 202 defines them.
package vk_keccak_pkg;

  // Algorithm 2: how far rho rotates lane (x, y).
  function automatic int rotation(int x, int y);
    int at_x = 1, at_y = 0, next_y;
    for (int t = 0; t < 24; t++) begin
      if (at_x == x && at_y == y) return ((t + 1) * (t + 2) / 2) % 64;
      next_y = (2 * at_x + 3 * at_y) % 5;
      at_x   = at_y;
      at_y   = next_y;
    end
    return 0;
  endfunction

  // Algorithm 5: bit 8i + j is rc(7i + j), for the rounds i below 24.
  function automatic logic [255:0] rc_table();
    logic [255:0] bits = '0;
    logic [  7:0] r = 8'd1;
    for (int t = 0; t < 24 * 7; t++) begin
      bits[8*(t/7)+t%7] = r[0];
      r = (r << 1) ^ (r[7] ? 8'h71 : 8'h00);
    end
    return bits;
  endfunction

  localparam logic [255:0] Rc = rc_table();

  localparam logic [63:0] IotaBits = 64'h8000_0000_8000_808B;  // those at 2^j - 1

  // Algorithm 6: what iota adds to the first lane.
  function automatic logic [63:0] round_constant(logic [4:0] round);
    logic [63:0] lane = '0;
    for (int j = 0; j < 7; j++) lane[2**j-1] = Rc[{round, 3'(j)}];
    return lane;
  endfunction

endpackage
