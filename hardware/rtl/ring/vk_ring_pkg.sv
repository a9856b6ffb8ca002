// The two primes of the ring unit, its jobs and its table. docs/ring-unit.md is the manual.
//
// A polynomial is 128 pairs of coefficients. Its transform is that of FIPS 203, for either prime:
// the even and the odd coefficients each go through seven layers, in a lane of their own.
package vk_ring_pkg;

  localparam int unsigned Width = 24;
  typedef logic [Width-1:0] coeff_t;
  typedef coeff_t [1:0] pair_t;
  // A cell holds a pair. It lies in the bank that the parity of its number names, so two cells
  // whose numbers differ in one bit can be used in the same cycle.
  typedef logic [6:0] cell_t;

  localparam longint Narrow = 3329, NarrowRoot = 17;
  localparam longint Wide = 2 ** 24 - 2 ** 14 + 1, WideRoot = 74335 * 74335 % Wide;

  // The multiplier divides by 2^25. Cycles from its operands to its result:
  localparam int unsigned MontgomeryBits = 25, MultiplierLatency = 5;

  // What is added to x in JobLift. docs/ring-unit.md says why.
  localparam coeff_t LiftOffset = 17754;

  typedef enum logic [2:0] {
    JobForward,
    JobSigned,      // the same, of signed 13-bit coefficients
    JobInverse,
    JobProduct,
    JobAddProduct,
    JobLift         // after a wide inverse: (the cells - x - LiftOffset) / 3329
  } op_e;

  typedef struct packed {
    logic [1:0] quarter;  // a wide product takes only these 32 cells
    logic       wide;
    op_e        op;
  } job_t;

  typedef enum logic [1:0] {
    TableForward,  // entry m + b serves block b of a layer with m blocks; entry 0 is one
    TableGamma,    // pair p is a residue modulo X^2 - entry p
    TableInverse,  // entry s + j serves butterfly j of a block with span s; entry 0: see entry_of
    TableTwist     // the last factor of the inverse, for pair p
  } table_e;

  // One use of the lanes. They give u + v w and u - v w. It is all zero when there is nothing to do.
  typedef struct packed {
    logic       valid;
    cell_t      lower;         // is u, and gets the sum
    logic [5:0] upper_row;     // the cell in the other bank is v, and gets the difference
    logic       reads_lower;
    logic       reads_upper;
    logic       writes_upper;
    logic       exchanged;     // u and v are read in each other's place
    logic       gives;         // the sum goes out, and the lower cell is cleared
    logic       has_entry;     // otherwise w comes from the feeder
    table_e     part;
    cell_t      entry;
  } step_t;

  function automatic coeff_t modulus(logic wide);
    return coeff_t'(wide ? Wide : Narrow);
  endfunction

  function automatic logic is_product(op_e op);
    return op inside {JobProduct, JobAddProduct};
  endfunction

  // ---- for constants only ----

  function automatic longint power(longint base, longint exponent, longint q);
    longint result = 1, square = base % q;
    for (longint left = exponent; left > 0; left >>= 1) begin
      if (left[0]) result = result * square % q;
      square = square * square % q;
    end
    return result;
  endfunction

  function automatic longint reversed(cell_t k);
    return longint'({k[0], k[1], k[2], k[3], k[4], k[5], k[6]});
  endfunction

  // Every entry makes up for the multiplier's division. A product of two polynomials has no entry
  // to do so: the narrow one is put right on its way out, and the wide one by the inverse's twist.
  function automatic coeff_t entry_of(logic wide, table_e part, cell_t k);
    longint q = wide ? Wide : Narrow, root = wide ? WideRoot : NarrowRoot;
    longint r = 2 ** MontgomeryBits % q, at = longint'(k), span = 1, value;
    while (2 * span <= at) span *= 2;
    case (part)
      TableForward: value = power(root, reversed(k), q);
      TableGamma: value = power(root, 2 * reversed(k) + 1, q);
      TableInverse: begin
        if (k != 0) value = power(root, 256 - (at - span) * 128 / span, q);
        else value = wide ? q - power(Narrow, q - 2, q) : r;
      end
      default: begin
        value = power(root, 256 - at, q) * (wide ? r : 1) % q;
        value = value * power(wide ? 128 * Narrow : 128, q - 2, q) % q;
      end
    endcase
    return coeff_t'(value * r % q);
  endfunction

endpackage
