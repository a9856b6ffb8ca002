// The stream unit's commands, and its port to memory. docs/stream-unit.md is the manual.
package vk_stream_pkg;

  typedef enum logic [2:0] {
    FromMemory,
    FromConstant,  // every word is the command's `from`
    FromPort,      // the results of the coprocessor's instruction `from`
    FromRing,
    FromProgram,   // no words move: the command repeats the coprocessor's instructions
    FromRounds     // the same, with the number of the turn in rs2
  } source_e;

  typedef enum logic [1:0] {
    ToMemory,
    ToComparison,
    ToPort,        // rs1 of the coprocessor's instruction `to`
    ToRing
  } sink_e;

  // Of the first operand a, the second operand b, the factor k and the constant c.
  typedef enum logic [3:0] {
    FnCopy,         // a & ~c
    FnXor,          // (a ^ b) & ~c
    FnMultiplyAdd,  // (a k + b) & ~c, in each half
    FnAdd,          // a + b modulo k, in each half
    FnSubtract,     // a - b modulo k, in each half
    FnScale16,      // the top 16 bits of (a - b) k + c modulo 2^32, in each half
    FnScale15,      // the top 15 bits
    FnTooLarge,     // whether a >= k, in each half
    FnResidue,      // of three steps: the first digit in base k of each half's 48-bit fraction
    FnChecksum,     // of all steps
    FnSample,       // a step takes one field, and stores it as a halfword if it is below k
    FnScale32,      // a step takes one field: (a k + c) / 8 modulo 2^32
    FnPack12,       // of four steps: three words, with 12 bits of each half
    FnWipe          // zeroes the source, a line at a time
  } function_e;

  typedef logic [13:0] count_t;

  typedef struct packed {
    logic [5:0] job;     // of the ring unit
    logic       paired;  // the sink gets b after each result
    logic       share;   // is opened first, if the command uses the coprocessor
    sink_e      sink;
    source_e    source;
    function_e  fn;
    count_t     steps;
  } shape_t;

  // Planes lie 16 words apart. A walk across them takes one word of each, and then the next word.
  typedef struct packed {
    logic       across;
    logic [3:0] last_plane;
  } planes_t;

  typedef struct packed {
    planes_t    planes;  // of the source, if that is memory, and otherwise of the sink
    logic [3:0] width;   // of a field; 0 is 16
    count_t     words;   // to take from the source; 0 is one for each step
  } format_t;

  typedef struct packed {
    shape_t      shape;
    format_t     format;
    logic        has_second;
    logic [29:0] second;  // a word's address
    logic [31:0] from;
    logic [31:0] to;
    logic [31:0] factor;
    logic [31:0] constant;
  } command_t;

  // A line is four words, at a multiple of 16 bytes.
  typedef logic [3:0][31:0] line_t;

  // The words from one of a walk across planes to the next.
  function automatic logic signed [8:0] stride(logic [3:0] last_plane, logic [3:0] plane);
    return plane == last_plane ? 9'sd1 - $signed({1'b0, plane, 4'd0}) : 9'sd16;
  endfunction

  function automatic logic [3:0] next_plane(logic [3:0] last_plane, logic [3:0] plane);
    return plane == last_plane ? '0 : plane + 4'd1;
  endfunction

endpackage
