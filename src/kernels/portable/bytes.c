/* Byte strings on their way into and out of the library. */
#include "kernels/bytes.h"
#include "kernels/portable/isolate.h"
#include "kernels/portable/words.h"

/* Only the ends go byte by byte. */
VK_ONE_SHARE void wipe_bytes(uint8_t *out, size_t size) {
    while (size > 0) {
        const size_t words = (uintptr_t)out % 4 == 0 ? size / 4 : 0;
        if (words > 0) {
            vk_wipe((void *)out, words);
        } else {
            *(volatile uint8_t *)out = 0;
        }
        out += words > 0 ? 4 * words : 1;
        size -= words > 0 ? 4 * words : 1;
    }
}

void vk_wipe_bytes(void *out, size_t size) {
    VK_ISOLATED(wipe_bytes(out, size));
}

/* Copies if keep is zero, and XORs if it is all ones. It moves whole words where it can, since a
 * lone byte of a share shows in a trace with less noise. */
VK_SMALL VK_ONE_SHARE void merge_bytes(uint8_t *out, const uint8_t *in, size_t size,
                                       uint32_t keep) {
    for (; size >= 4; size -= 4, out += 4, in += 4) {
        vk_store(out, (vk_load(out) & keep) ^ vk_load(in));
    }
    for (; size > 0; size--, out++, in++) {
        *out = (uint8_t)((*out & keep) ^ *in);
    }
}

void vk_copy_bytes(void *out, const void *in, size_t size) {
    VK_ISOLATED(merge_bytes(out, in, size, 0));
}

void vk_xor_bytes(void *out, const void *in, size_t size) {
    VK_ISOLATED(merge_bytes(out, in, size, UINT32_MAX));
}

/* The carry-less product of x and a constant, which has 63 bits. Gives bits 0 to 31, or with high
 * set, bits 31 to 62. */
VK_INLINE uint32_t times(uint32_t x, uint32_t constant, bool high) {
    uint32_t product = 0;
    VK_UNROLL
    for (unsigned i = 0; i < 32; i++) {
        if (constant >> i & 1) {
            product = vk_opaque(product ^ (high ? x >> (31 - i) : x << i));
        }
    }
    return product;
}

/* word * x^32 modulo the CRC's polynomial P, by Barrett reduction. The usual ways would leak: a
 * table would be indexed by a share, and a loop over bits would widen each bit to a whole word.
 *
 * The words are reflected: bit i is the coefficient of x^(31 - i). So the low bits of a product are
 * its high powers.
 *
 * 1. The quotient is the 32 highest powers of word * floor(x^64 / P). For polynomials this estimate
 *    is exact, as there are no carries.
 * 2. The remainder is word * x^32 + quotient * P, and has only powers below x^32. Neither the first
 *    term nor P's own x^32 has any of those, so it is the 32 lowest powers of quotient times the
 *    rest of P. */
VK_INLINE uint32_t crc_reduce(uint32_t word) {
    const uint32_t polynomial = 0xEDB88320; /* reflected, without its x^32 */
    const uint32_t reciprocal = 0xF7011641; /* x^64 / polynomial, reflected */
    return times(times(word, reciprocal, false), polynomial, true);
}

/* Taking in n bits XORs them into the state's n highest powers, and multiplies by x^n. For a word,
 * the whole state then needs reducing. For a byte only 8 bits do, and the other 24 just move
 * along. */
VK_ONE_SHARE void crc32(uint32_t *crc, const uint8_t *in, size_t size) {
    uint32_t state = ~*crc;
    while (size > 0) {
        const bool whole = size >= 4;
        uint32_t word = whole ? state ^ vk_load(in) : (state ^ *in) << 24;
        state = (whole ? 0 : state >> 8) ^ crc_reduce(word);
        in += whole ? 4 : 1;
        size -= whole ? 4 : 1;
    }
    *crc = ~state;
}

void vk_crc32(uint32_t *crc, const uint8_t *in, size_t size) {
    VK_ISOLATED(crc32(crc, in, size));
}

#ifndef VK_SUPPLIES_CHECKS

VK_ONE_SHARE uint32_t any_differs(const uint32_t *in, size_t words) {
    uint32_t difference = 0;
    for (size_t i = 1; i < words; i++) {
        difference |= in[i] ^ in[0];
    }
    return vk_any_bit(difference);
}

VK_KERNEL bool vk_all_equal(const uint32_t *in, size_t words) {
    uint32_t differs = 0;
    VK_ISOLATED(differs = any_differs(in, words));
    vk_publish(&differs, sizeof differs);
    return differs == 0;
}

#endif
