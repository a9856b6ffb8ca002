/* Message decoding and comparison for q = 3329, on words that stay in the adder's queues. Both are
 * exact, and first-order PINI since the adder refreshes its operands. Other parameters go to the
 * gadgets that every target has.
 *
 * Residues are scaled to 15 bits, where they lie D = 2^15 / q = 9.84 apart. Each of the two shares
 * is rounded down, which loses less than 1, and the reciprocal is slightly off. Together they err
 * by -2.03 to 0.03. */
#include "base/target.h"

#ifdef VK_TARGET_RV32_PQ_TWO_SHARE

#include "gadgets/compress.h"

#include "gadgets/boolean.h"
#include "gadgets/rounding.h"
#include "targets/rv32-pq/two-share/encoding.h"
#include "targets/rv32-pq/two-share/queues.h"

enum {
    Q = 3329,
    ETA = 2,
    RECIPROCAL = 1290167, /* floor(2^32 / q) */
    FRACTION_BITS = 32 - VK_CARRY_BIT,
};

/* Gives share i of floor(D (x - less)) + offset mod 2^15 to the instruction, but for the
 * reciprocal's error. less and offset go to share 0, and less may be null. A difference within 2q
 * of zero, times RECIPROCAL, is its quotient by q as a 32-bit fraction, of which 15 bits are kept.
 */
VK_INLINE void put_scaled(uint32_t instruction, const vk_shared_poly *x, unsigned i,
                          const vk_poly *less, uint32_t offset) {
    VK_FLOW(VK_TAKEN_WORDS, .from = &x->share[i], .second = i == 0 ? less : NULL,
            .function = VK_FLOW_SCALE_15, .factor = RECIPROCAL,
            .constant = i == 0 ? offset << FRACTION_BITS : 0, VK_INTO(instruction, i));
}

/* The residues 833 to 2496 decode as one. Scaled, they lie between 2^13 and 3 * 2^13. So adding
 * 2^13 moves just those to where bit 14 is set, and that bit is the message.
 *
 * The nearest residues lie 2.46 from an edge. Adding one more centres the error, at -1.03 to 1.03,
 * so that it cannot carry any residue across. */
static void decode(vk_plane *out, const vk_shared_poly *x) {
    put_scaled(VK_SHARE_ENTER, x, 1, NULL, 0);
    put_scaled(VK_ADD_HALVES, x, 0, NULL, (1U << 13) + 1);
    vk_get_numbers(out, VK_CARRY_BIT - 1, 1);
}

void vk_compress(vk_work *work, vk_plane *out, const vk_shared_poly *x, const vk_addend *addend,
                 unsigned bits, const vk_modulus *modulus) {
    const bool fits = modulus->q == Q && (addend == NULL || addend->noise->eta == ETA);
    if (fits && bits == 1 && addend == NULL) {
        decode(out, x);
    } else if (fits && bits >= VK_LEAST_ENCODED_BITS) {
        vk_encode(work, out, x, addend, bits);
    } else {
        vk_compress_on_planes(work, out, x, addend, bits, modulus);
    }
}

/* A compressed value stands for length residues from start on, as in gadgets/compress.c. So the
 * question is whether r = x + addend - start modulo q is below length.
 *
 * 1. The addend is scaled by XOR alone. Its noise plus eta, v, becomes 10 v, which is too large by
 *    at most 0.63. Its message bit becomes 2^14, which is too small by less than 4.93.
 * 2. With the shares' own errors, the total error is between -6.96 and 0.66. Adding 7 makes it
 *    positive, so the adder gives t = D r + e, with e between 0.04 and 7.66.
 * 3. As e is positive and below D - 1, t < floor(D length) exactly if r < length. */
enum { ERROR_BOUND = 7 };

/* Sets start, with q and eta added, and replaces each compressed value by the start of the next
 * interval. to_intervals in gadgets/compress.c derives them. */
static void to_intervals(vk_poly *start, vk_poly *values, unsigned bits) {
    const uint32_t step = (uint32_t)Q << (16 - bits);
    const uint32_t round_up = (((Q + ETA + 1U) << bits) - 1 - Q / 2) << (16 - bits);
    VK_FLOW(VK_TAKEN_WORDS, .from = values, .function = VK_FLOW_SCALE_16, .factor = step,
            .constant = round_up, .to = start);
    VK_FLOW(VK_TAKEN_WORDS, .from = values, .function = VK_FLOW_SCALE_16, .factor = step,
            .constant = round_up + step, .to = values);
}

/* Adds 2^15 - floor(D length), so that the sum carries into bit 15 if t lies outside the interval.
 * The flow scales -length, and its constant rounds that up. */
static void add_headroom(const vk_poly *start, const vk_poly *end) {
    VK_FLOW(VK_TAKEN_WORDS, .from = start, .second = end, .function = VK_FLOW_SCALE_15,
            .factor = RECIPROCAL, .constant = (1U << FRACTION_BITS) - 1, VK_INTO(VK_ADD_HALVES, 0));
}

/* Queues the scaled addend, from its planes for bit 1 and up. 10 v is 2v + 8v. As v is at most 4,
 * those two have no bit in common, so XOR adds them. */
static void put_addend(vk_work *work, const vk_addend *addend) {
    enum { NOISE_PLANES = 5, ALL_PLANES = VK_CARRY_BIT - 1 };
    const vk_plane *v = addend->noise->plane;
    const unsigned count = addend->message != NULL ? ALL_PLANES : NOISE_PLANES;
    vk_plane *planes = VK_TAKE(work, vk_plane, count);
    for (unsigned i = 0; i < VK_SHARES; i++) {
        for (unsigned b = 0; b < NOISE_PLANES; b++) {
            VK_FLOW(VK_BATCHES, .from = &v[b < 3 ? b : b - 2].share[i],
                    .second = b == 2 ? &v[0].share[i] : NULL, .function = VK_FLOW_XOR,
                    .to = &planes[b].share[i]);
        }
    }
    if (addend->message != NULL) {
        vk_plane_copy(&planes[ALL_PLANES - 1], addend->message);
        for (unsigned b = NOISE_PLANES; b < ALL_PLANES - 1; b++) {
            /* These planes are zero, and get random shares of zero. Otherwise the upper bits of a
             * word would hold a share of the message bit alone, which a trace shows with little
             * noise. */
            vk_refresh(work, &planes[b]);
        }
    }
    vk_put_numbers(planes, 1, count);
    vk_release(work, planes);
}

void vk_compare(vk_work *work, vk_plane *equal, vk_shared_poly *x, const vk_addend *addend,
                vk_poly *values, unsigned bits, const vk_modulus *modulus) {
    if (modulus->q != Q || addend->noise->eta != ETA) {
        vk_compare_on_planes(work, equal, x, addend, values, bits, modulus);
        return;
    }
    put_addend(work, addend);
    vk_plane *outside = VK_TAKE(work, vk_plane, 1);
    vk_poly *start = VK_TAKE(work, vk_poly, 1);
    to_intervals(start, values, bits);
    put_scaled(VK_ADD_HALVES, x, 1, NULL, 0);
    put_scaled(VK_ADD_HALVES, x, 0, start, ERROR_BOUND);
    add_headroom(start, values);
    vk_get_numbers(outside, VK_CARRY_BIT, 1);
    vk_require_zero(work, equal, outside, 1);
    vk_release(work, outside);
}

#endif
