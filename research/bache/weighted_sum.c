#include "bache/weighted_sum.h"

#include "arch/portable/isolate.h"
#include "arch/portable/words.h"

/* x mod q. The estimate of the quotient is at most one short. */
VK_INLINE uint32_t reduce(const vk_modulus *modulus, uint32_t x) {
    const uint32_t quotient = (uint32_t)((uint64_t)x * modulus->high >> 32);
    return vk_lift(x - (quotient + 1) * modulus->q, modulus->q);
}

VK_ONE_SHARE void weighted_sum(uint16_t *sum, const uint16_t *x, const vr_terms *terms,
                               uint32_t times) {
    uint64_t total = *sum; /* stays below 2^43 */
    if (terms->offsets == NULL) {
        for (size_t c = 0; c < terms->count; c++) {
            total += (uint64_t)x[c] * terms->weights[c];
        }
    } else {
        for (size_t c = 0; c < terms->count; c++) {
            total += (uint64_t)(x[c] + times * terms->offsets[c]) * terms->weights[c];
        }
    }
    const uint32_t upper = reduce(terms->modulus, (uint32_t)(total >> 16));
    *sum = (uint16_t)reduce(terms->modulus, upper << 16 | (uint32_t)(total & 0xFFFF));
}

void vr_weighted_sum(uint16_t *sum, const uint16_t *x, const vr_terms *terms, uint32_t times) {
    VK_ISOLATED(weighted_sum(sum, x, terms, times));
}
