// Turns 32 packed fields into bit planes, and back (Fritzmann et al., Algorithm 17). It holds one
// share at a time.
//
// reset_i empties it and sets the fields' width w: 2, 4, 6, 8 or 10 bits for the binomial sampler,
// or 16 for coefficients; any other w counts as 16. Then w words go in and up to w planes come
// out, or the other way round, lowest first. One request at a time, each of one cycle.
module vk_bit_slicer (
    input  logic        clk_i,
    input  logic        clear_i,        // empties it, and keeps the width
    input  logic        reset_i,        // data_i[4:0] is the width
    input  logic        write_word_i,
    input  logic        read_plane_i,
    input  logic        write_plane_i,
    input  logic        read_word_i,
    input  logic [31:0] data_i,
    output logic [31:0] data_o          // zero unless a read is requested
);

  localparam int Bits = 512, Kinds = 6;

  function automatic int width_of(int kind);
    return kind == Kinds - 1 ? 16 : 2 * (kind + 1);
  endfunction

  // The fields fill the top of the register, and start at this bit.
  function automatic int base_of(int kind);
    return Bits - 32 * width_of(kind);
  endfunction

  logic [Kinds-1:0] kind_d, kind_q;  // one-hot
  logic [Bits-1:0] bits_q, moved;

  always_comb begin
    for (int k = 0; k < Kinds - 1; k++) kind_d[k] = data_i[4:0] == 5'(width_of(k));
    kind_d[Kinds-1] = kind_d[Kinds-2:0] == '0;
  end

  // A plane leaves at the bottom of each field and enters at the top, as all bits move down by one.
  always_comb begin
    moved  = bits_q >> 1;
    data_o = '0;
    for (int k = 0; k < Kinds; k++) begin
      for (int i = 0; i < 32; i++) begin
        if (kind_q[k] && write_plane_i) moved[base_of(k)+width_of(k)*(i+1)-1] = data_i[i];
        data_o[i] |= kind_q[k] && read_plane_i && bits_q[base_of(k)+width_of(k)*i];
        data_o[i] |= kind_q[k] && read_word_i && bits_q[base_of(k)+i];
      end
    end
  end

  always_ff @(posedge clk_i) begin
    if (reset_i) kind_q <= kind_d;
    if (reset_i || clear_i) begin
      bits_q <= '0;
    end else if (write_word_i || read_word_i) begin
      bits_q <= {data_i, bits_q[Bits-1:32]};
    end else if (write_plane_i || read_plane_i) begin
      bits_q <= moved;
    end
  end

endmodule
