// The shape of a stream, as StreamShape takes it in rs1. docs/stream-unit.md is the manual.
package vk_stream_pkg;

  // Where words come from, and where they go.
  typedef enum logic [1:0] {
    EndMemory,
    EndKeccak,
    EndQueue,
    EndOther    // as a source, fresh masks; as a sink, a comparison
  } end_e;

  // Of the first operand a, the second operand b, the factor k and the constant c.
  typedef enum logic [3:0] {
    FnClear,     // a & ~c
    FnXor,       // (a ^ b) & ~c
    FnSplit,     // a & ~c; and each half of b becomes k or zero, by its top bit of a XOR bit 16 of k
    FnAdd,       // a + b modulo k, in each half
    FnSubtract,  // a - b modulo k, in each half
    FnScale16,   // the top 16 bits of (a - b) k + c modulo 2^32, in each half
    FnScale15,   // the top 15 bits
    FnTooLarge,  // whether a >= k, in each half
    FnResidue,   // of three steps: the first digit in base k of each half's 48-bit fraction
    FnChecksum,  // of all steps
    FnSample,    // a step takes one field, and stores it as a halfword if it is below k
    FnScale32,   // a step takes one field: (a k + c) / 8 modulo 2^32
    FnOdd        // of two steps: the second, as FnClear gives it
  } function_e;

  // The adder takes its operands in turn, so a result can go out with a partner.
  typedef enum logic [1:0] {
    Alone,
    ThenZero,
    AfterZero,
    ThenSecond
  } partner_e;

  typedef struct packed {
    partner_e   partner;
    function_e  fn;
    end_e       sink;
    end_e       source;
    logic [3:0] width;    // of a field; 0 is 16
    logic [8:0] words;    // to take from the source
    logic [8:0] steps;    // most functions take two fields in each
  } shape_t;

endpackage
