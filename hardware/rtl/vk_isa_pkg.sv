// The coprocessor's instructions: R-type on one major opcode, after Table 9 of Fritzmann et al.
package vk_isa_pkg;

  // {funct7, funct3}. docs/hardware-instructions.md says what each does.
  typedef enum logic [9:0] {
    KeccakRound     = {7'h08, 3'd0},
    KeccakLinear    = {7'h08, 3'd1},
    KeccakShift     = {7'h08, 3'd2},
    BinomialAdd     = {7'h14, 3'd1},
    BinomialAddNot  = {7'h14, 3'd2},
    BinomialDrop    = {7'h14, 3'd3},
    BinomialCopy    = {7'h14, 3'd4},
    BinomialReset   = {7'h14, 3'd5},
    SliceWriteWord  = {7'h15, 3'd0},
    SliceReadPlane  = {7'h15, 3'd1},
    SliceWritePlane = {7'h15, 3'd2},
    SliceReadWord   = {7'h15, 3'd3},
    SliceReset      = {7'h15, 3'd4},
    ChiRefresh      = {7'h16, 3'd0},
    ChiCompute      = {7'h16, 3'd1},
    Add             = {7'h17, 3'd1},
    AddCarry        = {7'h17, 3'd2},
    AddHalves       = {7'h17, 3'd3},
    AddUpper        = {7'h17, 3'd4},
    AddCorrection   = {7'h17, 3'd5},
    ShareOpen       = {7'h18, 3'd0},
    ShareWrite      = {7'h18, 3'd1},
    ShareRead       = {7'h18, 3'd2},
    ShareWipe       = {7'h18, 3'd3},
    ShareEnter      = {7'h18, 3'd4},
    MaskSeed        = {7'h19, 3'd0},
    MaskRead        = {7'h19, 3'd1},
    StreamShape     = {7'h1A, 3'd0},
    StreamConstants = {7'h1A, 3'd1},
    StreamRun       = {7'h1A, 3'd2},
    StreamPost      = {7'h1A, 3'd3},
    StreamFormat    = {7'h1A, 3'd4},
    SliceTakeWord   = {7'h1B, 3'd0},
    SliceGivePlane  = {7'h1B, 3'd1},
    SliceTakePlane  = {7'h1B, 3'd2},
    SliceGiveWord   = {7'h1B, 3'd3}
  } instruction_e;

  function automatic logic is_defined(logic [6:0] funct7, logic [2:0] funct3, logic masked);
    case ({funct7, funct3})
      KeccakRound, KeccakLinear, KeccakShift,
      StreamShape, StreamConstants, StreamRun, StreamPost, StreamFormat: return 1'b1;
      BinomialAdd, BinomialAddNot, BinomialDrop, BinomialCopy, BinomialReset,
      SliceWriteWord, SliceReadPlane, SliceWritePlane, SliceReadWord, SliceReset,
      SliceTakeWord, SliceGivePlane, SliceTakePlane, SliceGiveWord,
      ChiRefresh, ChiCompute, Add, AddCarry, AddHalves, AddUpper, AddCorrection,
      ShareOpen, ShareWrite, ShareRead, ShareWipe, ShareEnter, MaskSeed, MaskRead: return masked;
      default: return 1'b0;
    endcase
  endfunction

endpackage
