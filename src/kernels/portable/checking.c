/* Checksums and comparisons, for the checks for faults. */
#include "kernels/checking.h"
#include "base/check.h"
#include "kernels/bytes.h"
#include "kernels/portable/isolate.h"
#include "kernels/portable/words.h"

static bool is_clear(uint32_t flag) {
    vk_publish(&flag, sizeof flag);
    return flag == 0;
}

#ifndef VK_SUPPLIES_CHECKS

/* Each step is a bijection of the sum, so no later word can undo a change by itself. The sum does
 * not start from zero, or zeroed memory would fit a zeroed checksum. */
VK_INLINE uint32_t sum_of(const uint32_t *in, size_t words) {
    const uint32_t odd_factor = vk_opaque(0x9E3779B9);
    uint32_t sum = odd_factor;
    VK_CHECK(words % 4 == 0);
#pragma GCC unroll 2
    for (const uint32_t *end = in + words; in < end; in += 4) {
        VK_UNROLL
        for (size_t w = 0; w < 4; w++) {
            sum = vk_multiply(vk_rol(sum, 15) ^ in[w], odd_factor);
        }
    }
    return sum;
}

VK_ONE_SHARE void checksum(uint32_t *sum, const uint32_t *in, size_t words) {
    *sum = sum_of(in, words);
}

void vk_checksum(uint32_t *sum, const uint32_t *in, size_t words) {
    VK_ISOLATED(checksum(sum, in, words));
}

VK_ONE_SHARE uint32_t checksum_differs(const uint32_t *sum, const uint32_t *in, size_t words) {
    return vk_any_bit(*sum ^ sum_of(in, words));
}

VK_KERNEL bool vk_checksum_holds(const uint32_t *sum, const uint32_t *in, size_t words) {
    uint32_t differs = 0;
    VK_ISOLATED(differs = checksum_differs(sum, in, words));
    return is_clear(differs);
}

#endif

VK_SMALL VK_ONE_SHARE uint32_t bytes_differ(const uint8_t *a, const uint8_t *b, size_t size) {
    uint32_t difference = 0;
    for (; size >= 4; size -= 4, a += 4, b += 4) {
        difference |= vk_load(a) ^ vk_load(b);
    }
    for (; size > 0; size--, a++, b++) {
        difference |= *a ^ *b;
    }
    return vk_any_bit(difference);
}

#ifdef VK_SUPPLIES_CHECKS
#define vk_same_bytes vk_portable_same_bytes
#endif

VK_KERNEL bool vk_same_bytes(const void *a, const void *b, size_t size) {
    uint32_t differs = 0;
    VK_ISOLATED(differs = bytes_differ(a, b, size));
    return is_clear(differs);
}

#ifndef VK_SUPPLIES_CHECKS

/* A half that is too large has bit 15 set, by itself or once 2^15 - bound is added. */
VK_ONE_SHARE uint32_t any_too_large(const vk_poly *x, uint32_t bound) {
    const uint32_t room = (0x8000 - bound) * 0x10001U;
    uint32_t signs = 0;
    for (const uint32_t *in = x->word; in < x->word + VK_POLY_WORDS; in += 8) {
        VK_UNROLL
        for (size_t w = 0; w < 8; w++) {
            signs |= in[w] | (in[w] + room);
        }
    }
    return vk_any_bit(signs & 0x80008000U);
}

VK_KERNEL bool vk_all_below(const vk_poly *x, uint32_t bound) {
    uint32_t too_large = 0;
    VK_ISOLATED(too_large = any_too_large(x, bound));
    return is_clear(too_large);
}

#endif
