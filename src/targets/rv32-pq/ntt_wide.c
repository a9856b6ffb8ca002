/* The transform modulo the wide prime p on the ring unit, and the way back to modulus 2^13.
 *
 * The bytes are not those of the portable kernels. A wide coefficient has 12 bits in each half of
 * its word, and both parts of a vk_tight_poly are such halves, packed. */
#include "base/target.h"

#ifdef VK_TARGET_RV32_PQ

#include "kernels/ntt.h"
#include "targets/rv32-pq/ring.h"

void vk_wide_ntt(vk_wide_poly *out, const vk_poly *x) {
    VK_FLOW(VK_POLY_WORDS, .from = x, VK_FEEDING(VK_RING_WIDE | VK_RING_SIGNED));
    VK_FLOW(VK_N, VK_TAKING(VK_RING_WIDE | VK_RING_SIGNED), .to = out);
}

void vk_tighten(vk_tight_poly *out, const vk_wide_poly *wide, const vk_poly *narrow) {
    VK_FLOW(VK_N, .from = wide, .function = VK_FLOW_PACK_12, .to = out->wide);
    VK_FLOW(VK_POLY_WORDS, .from = narrow, .function = VK_FLOW_PACK_12, .to = out->narrow);
}

void vk_wide_dot(vk_wide_poly *out, const vk_wide_poly *row, const vk_tight_poly *vector,
                 size_t rank, size_t quarter) {
    enum { COUNT = VK_N / VK_WIDE_QUARTERS };
    const unsigned part = VK_RING_WIDE + quarter * VK_RING_QUARTER;
    const size_t first = quarter * COUNT;
    for (size_t j = 0; j < rank; j++) {
        VK_FLOW(COUNT, .from = &vector[j].wide[first / 4], .width = 12,
                .second = &row[j].coeff[first], VK_FEEDING(part + vk_ring_term(j)));
    }
    VK_FLOW(COUNT, VK_TAKING(part + VK_RING_PRODUCT), .to = &out->coeff[first]);
}

/* The Chinese remainder step. The sum s has |s| <= 2^34, and x is its residue modulo q.
 *
 * 1. The unit's OFFSET is congruent to 1370 p modulo both q and 2^13. So s - x - OFFSET + 1370 p is
 *    a multiple of q. Call it q t.
 * 2. 1370 p exceeds 2^34 by enough to make q t positive, and q t is below q p. So t is in [0, p).
 * 3. The unit computes (s - x - OFFSET) / q modulo p. That is t itself, with no sign to find.
 * 4. Modulo 2^13 the two constants cancel again, so s is x + q t. */
enum { P = (1 << 24) - (1 << 14) + 1, Q = 3329, MODULUS = 1 << 13, OFFSET = 17754 };
_Static_assert((1370LL * P - OFFSET) % ((long long)Q * MODULUS) == 0, "the offset must cancel");

void vk_wide_intt(vk_poly *x, vk_wide_poly *wide) {
    VK_FLOW(VK_N, .from = wide, VK_FEEDING(VK_RING_WIDE | VK_RING_INVERSE));
    VK_FLOW(VK_POLY_WORDS, .from = x, VK_FEEDING(VK_RING_WIDE | VK_RING_LIFT));
    VK_FLOW(VK_POLY_WORDS, VK_TAKING(VK_RING_WIDE | VK_RING_LIFT), .second = x,
            .function = VK_FLOW_MULTIPLY_ADD, .factor = Q, .constant = ~((MODULUS - 1U) * VK_BOTH),
            .to = x);
}

#endif
