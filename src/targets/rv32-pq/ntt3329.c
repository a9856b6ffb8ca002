/* The number-theoretic transform of ML-KEM, and products in its domain, on the ring unit. */
#include "base/target.h"

#ifdef VK_TARGET_RV32_PQ

#include "kernels/ntt.h"
#include "targets/rv32-pq/ring.h"

VK_INLINE void transform(vk_poly *out, const vk_poly *in, unsigned job) {
    VK_FLOW(VK_POLY_WORDS, .from = in, VK_FEEDING(job));
    VK_FLOW(VK_POLY_WORDS, VK_TAKING(job), .to = out);
}

void vk_ntt3329(vk_poly *poly) {
    transform(poly, poly, VK_RING_FORWARD);
}

void vk_narrow_ntt(vk_poly *out, const vk_poly *x) {
    transform(out, x, VK_RING_SIGNED);
}

void vk_intt3329(vk_poly *poly) {
    transform(poly, poly, VK_RING_INVERSE);
}

void vk_dot3329(vk_poly *out, const vk_poly *row, const vk_shared_poly *vector, size_t i,
                size_t rank) {
    for (size_t j = 0; j < rank; j++) {
        VK_FLOW(VK_POLY_WORDS, .from = &vector[j].share[i], .second = &row[j],
                VK_FEEDING(vk_ring_term(j)));
    }
    VK_FLOW(VK_POLY_WORDS, VK_TAKING(VK_RING_PRODUCT), .to = out);
}

void vk_tight_dot3329(vk_poly *out, const vk_poly *row, const vk_tight_poly *vector, size_t rank) {
    for (size_t j = 0; j < rank; j++) {
        VK_FLOW(VK_POLY_WORDS, .from = vector[j].narrow, .width = 12, .second = &row[j],
                VK_FEEDING(vk_ring_term(j)));
    }
    VK_FLOW(VK_POLY_WORDS, VK_TAKING(VK_RING_PRODUCT), .to = out);
}

#endif
