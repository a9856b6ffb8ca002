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
#include "kernels/memory.h"
#include "kernels/slicing.h"
#include "targets/rv32-pq/two-share/encoding.h"
#include "targets/rv32-pq/two-share/seed.h"
#include "targets/rv32-pq/two-share/slicer.h"
#include "targets/rv32-pq/two-share/sums.h"

enum {
    Q = 3329,
    ETA = 2,
    RECIPROCAL = 1290167, /* floor(2^32 / q) */
    FRACTION_BITS = 32 - VK_CARRY_BIT,
};

/* Queues floor(D (x - less)) + offset mod 2^15, but for the reciprocal's error, and adds the two
 * shares. less and offset go to share 0, and less may be null. A difference within 2q of zero,
 * times RECIPROCAL, is its quotient by q as a 32-bit fraction, of which the top 15 bits are kept.
 */
static void add_scaled_shares(const vk_shared_poly *x, const vk_poly *less, uint32_t offset) {
    for (size_t i = VK_SHARES; i-- > 0;) {
        vk_open(i);
        VK_FLOW(VK_TAKEN_WORDS, .from = &x->share[i], .second = i == 0 ? less : NULL,
                .function = VK_FLOW_SCALE_15, .factor = RECIPROCAL,
                .constant = i == 0 ? offset << FRACTION_BITS : 0, .sink = VK_QUEUE,
                .partner = vk_as_arithmetic(i));
    }
    vk_sums_add(VK_BATCHES);
}

/* The residues 833 to 2496 decode as one. Scaled, they lie between 2^13 and 3 * 2^13. So adding
 * 2^13 moves just those to where bit 14 is set, and that bit is the message.
 *
 * The nearest residues lie 2.46 from an edge. Adding one more centres the error, at -1.03 to 1.03,
 * so that it cannot carry any residue across. */
static void decode(vk_plane *out, const vk_shared_poly *x) {
    add_scaled_shares(x, NULL, (1U << 13) + 1);
    vk_sums_slice(out, VK_CARRY_BIT - 1, 1, NULL);
}

void vk_compress(vk_work *work, vk_plane *out, const vk_shared_poly *x, const vk_addend *addend,
                 unsigned bits, const vk_modulus *modulus) {
    const bool fits = modulus->q == Q && (addend == NULL || addend->noise->eta == ETA);
    vk_masks_seed(work->masks);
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

/* Sets start, with q and eta added, and replaces each compressed value by 2^15 - floor(D length).
 * to_intervals in gadgets/compress.c derives start and length. The last flow scales -length, and
 * its constant rounds that up. */
static void to_intervals(vk_poly *start, vk_poly *values, unsigned bits) {
    const uint32_t step = (uint32_t)Q << (16 - bits);
    const uint32_t round_up = (((Q + ETA + 1U) << bits) - 1 - Q / 2) << (16 - bits);
    VK_FLOW(VK_TAKEN_WORDS, .from = values, .function = VK_FLOW_SCALE_16, .factor = step,
            .constant = round_up, .to = start);
    VK_FLOW(VK_TAKEN_WORDS, .from = values, .function = VK_FLOW_SCALE_16, .factor = step,
            .constant = round_up + step, .to = values);
    VK_FLOW(VK_TAKEN_WORDS, .from = start, .second = values, .function = VK_FLOW_SCALE_15,
            .factor = RECIPROCAL, .constant = (1U << FRACTION_BITS) - 1, .to = values);
}

/* Queues the sum so far, without its carry, and the scaled addend. */
VK_ONE_SHARE void put_addend(const void *job, size_t i) {
    const uint32_t *addend = vk_words_of(job, i);
    VK_PUT(VK_SLICE_RESET, VK_SLICE_PLANES);
    for (size_t batch = 0; batch < VK_BATCHES; batch++) {
        vk_slicer_put_planes(&addend[batch], VK_CARRY_BIT, VK_SLICE_PLANES);
        VK_UNROLL
        for (size_t w = 0; w < VK_BATCH_WORDS; w++) {
            VK_PUT(VK_SHARE_WRITE, VK_GET(VK_SHARE_READ) & VK_OPERAND_BITS);
            VK_PUT(VK_SHARE_WRITE, VK_GET(VK_SLICE_READ_WORD));
        }
    }
}

/* Queues t and 2^15 - floor(D length), whose sum carries into bit 15 if t lies outside the
 * interval. The second operand is public, so its share 1 is zero. */
static void put_headroom(const vk_poly *headroom) {
    for (size_t i = VK_SHARES; i-- > 0;) {
        vk_open(i);
        VK_FLOW(VK_TAKEN_WORDS, .source = VK_QUEUE, .second = i == 0 ? headroom : NULL,
                .constant = VK_CARRY_BITS, .sink = VK_QUEUE, .partner = VK_THEN_SECOND);
    }
}

/* Makes the planes of the scaled addend, in the memory of x. 10 v is 2v + 8v. As v is at most 4,
 * those two have no bit in common, so XOR adds them. */
static vk_plane *scale_addend(vk_work *work, vk_shared_poly *x, const vk_addend *addend) {
    _Static_assert(sizeof *x >= VK_CARRY_BIT * sizeof(vk_plane), "the planes fit");
    vk_plane *planes = (void *)x;
    for (size_t i = 0; i < VK_SHARES; i++) {
        vk_wipe(x->share[i].word, VK_POLY_WORDS);
    }
    for (unsigned b = 0; b < 3; b++) {
        vk_plane_xor(&planes[b + 1], &addend->noise->plane[b]);
        vk_plane_xor(&planes[b + 3], &addend->noise->plane[b]);
    }
    if (addend->message != NULL) {
        vk_plane_copy(&planes[VK_CARRY_BIT - 1], addend->message);
        for (unsigned b = 6; b < VK_CARRY_BIT - 1; b++) {
            /* These planes are zero, and get random shares of zero. Otherwise the upper bits of a
             * word would hold a share of the message bit alone, which a trace shows with little
             * noise. */
            vk_refresh(work, &planes[b]);
        }
    }
    return planes;
}

void vk_compare(vk_work *work, vk_plane *equal, vk_shared_poly *x, const vk_addend *addend,
                vk_poly *values, unsigned bits, const vk_modulus *modulus) {
    if (modulus->q != Q || addend->noise->eta != ETA) {
        vk_compare_on_planes(work, equal, x, addend, values, bits, modulus);
        return;
    }
    vk_plane *outside = VK_TAKE(work, vk_plane, 1);
    vk_poly *start = VK_TAKE(work, vk_poly, 1);
    to_intervals(start, values, bits);
    vk_masks_seed(work->masks);
    add_scaled_shares(x, start, ERROR_BOUND);
    vk_on_shares(scale_addend(work, x, addend), put_addend);
    vk_sums_add(VK_BATCHES);
    put_headroom(values);
    vk_sums_add(VK_BATCHES);
    vk_sums_slice(outside, VK_CARRY_BIT, 1, NULL);
    vk_require_zero(work, equal, outside, 1);
    vk_release(work, outside);
}

#endif
