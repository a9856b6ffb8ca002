/* Compression for q = 3329, with a whole word of the adder for each coefficient. It is exact, and
 * first-order PINI since the adder refreshes its operands.
 *
 * The addend is converted to arithmetic shares, and added to those of x. Each share then becomes
 * its quotient by q, as a 32-bit fraction that is too small by less than 109. No true sum lies
 * within 2^31 / (2^bits q) of a place where the rounding changes. That is at least 315, so the two
 * errors cannot change the result. */
#include "base/target.h"

#ifdef VK_TARGET_RV32_PQ_TWO_SHARE

#include "targets/rv32-pq/two-share/encoding.h"

#include "gadgets/arithmetic.h"
#include "gadgets/boolean.h"
#include "targets/rv32-pq/two-share/conversion.h"
#include "targets/rv32-pq/two-share/queues.h"

enum {
    Q = 3329,
    RECIPROCAL = 10321339, /* floor(2^35 / q) */
    NOISE_PLANES = 3,
    HALF = (Q - 1) / 2, /* 1664, which has no bit in the noise's planes */
    HALF_PLANES = 11,
};

/* The message m counts (q + 1) / 2 times, and modulo q that is HALF (1 - m) - HALF. Each plane gets
 * a sharing of its own. Otherwise a word would hold little but a share of m, which a trace shows
 * with little noise. */
static void convert_with_message(vk_work *work, vk_shared_poly *out, const vk_addend *addend) {
    vk_plane *planes = VK_TAKE(work, vk_plane, HALF_PLANES);
    for (unsigned b = 0; b < HALF_PLANES; b++) {
        if (b < NOISE_PLANES) {
            vk_plane_copy(&planes[b], &addend->noise->plane[b]);
            continue;
        }
        if (HALF >> b & 1) {
            vk_plane_copy(&planes[b], addend->message);
            vk_plane_not(&planes[b]);
        }
        vk_refresh(work, &planes[b]);
    }
    const vk_small_number number = {planes, HALF_PLANES, HALF + addend->noise->eta};
    vk_small_to_poly(work, out, number, Q);
    vk_release(work, planes);
}

/* Share 0 gains half of the last place that is kept, so that dropping the rest rounds. */
static void round_sum(vk_work *work, vk_plane *out, const vk_shared_poly *x, unsigned bits) {
    vk_pause(work);
    for (unsigned i = VK_SHARES; i-- > 0;) {
        VK_FLOW((size_t)2 * VK_TAKEN_WORDS, .from = &x->share[i], .function = VK_FLOW_SCALE_32,
                .factor = RECIPROCAL, .constant = i == 0 ? 1U << (34 - bits) : 0,
                VK_AS_OPERAND(i, VK_ADD_UPPER));
    }
    vk_get_numbers(out, VK_SLICE_PLANES - bits, bits);
}

void vk_encode(vk_work *work, vk_plane *out, const vk_shared_poly *x, const vk_addend *addend,
               unsigned bits) {
    if (addend == NULL) {
        round_sum(work, out, x, bits);
        return;
    }
    vk_shared_poly *sum = VK_TAKE(work, vk_shared_poly, 1);
    if (addend->message != NULL) {
        convert_with_message(work, sum, addend);
    } else {
        vk_noise_to_poly(work, sum, addend->noise, Q);
    }
    vk_poly_add(sum, x, Q);
    round_sum(work, out, sum, bits);
    vk_release(work, sum);
}

#endif
