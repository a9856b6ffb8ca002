/* Coefficient-wise arithmetic modulo q, two coefficients at a time. */
#include "base/target.h"

#ifdef VK_TARGET_RV32_PQ

#include "kernels/modular.h"
#include "kernels/portable/isolate.h"
#include "kernels/portable/pairs.h"
#include "targets/rv32-pq/flow.h"

void vk_mod_add(vk_poly *x, const vk_poly *y, uint32_t q) {
    VK_FLOW(VK_POLY_WORDS, .from = x, .second = y, .to = x, .function = VK_FLOW_ADD, .factor = q);
}

void vk_mod_sub(vk_poly *x, const vk_poly *y, uint32_t q) {
    VK_FLOW(VK_POLY_WORDS, .from = x, .second = y, .to = x, .function = VK_FLOW_SUBTRACT,
            .factor = q);
}

VK_ONE_SHARE void flip(vk_poly *x, const vk_bits *bits, uint32_t pivot, uint32_t q) {
    const uint32_t lifted = vk_both(pivot + q);
    const uint32_t whole_half = vk_opaque(0xFFFF);
    uint32_t *pair = x->word;
    for (size_t half = 0; half < VK_N / 16; half++) {
        /* Lanes 2k and 2k + 1 at bit 2k of the two halves. */
        uint32_t lanes = bits->word[half >> 1] >> (half & 1) * 16 & 0xFFFF;
        lanes |= lanes >> 1 << 16;
        VK_UNROLL
        for (size_t k = 0; k < 8; k++, pair++) {
            /* The product widens each of the two lanes to a mask of its half. */
            const uint32_t chosen = (lanes >> 2 * k & vk_both(1)) * whole_half;
            *pair ^= chosen & (*pair ^ vk_reduce_pair(lifted - *pair, q));
            __asm__ volatile("" : "+r"(lanes)); /* or the compiler works ahead, and spills */
        }
    }
}

void vk_mod_flip(vk_poly *x, const vk_bits *bits, uint32_t pivot, uint32_t q) {
    VK_ISOLATED(flip(x, bits, pivot, q));
}

#endif
