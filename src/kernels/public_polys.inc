/* The kernels of kernels/public_polys.h. Each has one caller, and is compiled into its file. */
#include "kernels/packing.h"
#include "kernels/public_polys.h"

#ifndef VK_SUPPLIES_PUBLIC_POLYS

/* A rejected candidate is stored too, and the next one overwrites it. */
static inline uint16_t *vk_keep(uint16_t *next, uint32_t bits) {
    const uint32_t candidate = bits & 0xFFF;
    *next = (uint16_t)candidate;
    return candidate < VK_PUBLIC_Q ? next + 1 : next;
}

/* Appends the group's candidates below q. There must be room for all eight. */
static inline uint16_t *vk_keep_group(uint16_t *next, const uint32_t *in) {
    next = vk_keep(next, in[0]);
    next = vk_keep(next, in[0] >> 12);
    next = vk_keep(next, in[0] >> 24 | in[1] << 8);
    next = vk_keep(next, in[1] >> 4);
    next = vk_keep(next, in[1] >> 16);
    next = vk_keep(next, in[1] >> 28 | in[2] << 4);
    next = vk_keep(next, in[2] >> 8);
    return vk_keep(next, in[2] >> 20);
}

__attribute__((unused)) static uint16_t *vk_keep_residues(uint16_t *next, const uint16_t *end,
                                                          vk_sampler *scratch) {
    const uint32_t *in = scratch->block;
    const uint32_t *const in_end = in + VK_BLOCK_WORDS;
    for (; in < in_end && next <= end - VK_GROUP_CANDIDATES; in += VK_GROUP_WORDS) {
        next = vk_keep_group(next, in);
    }
    for (; in < in_end && next < end; in += VK_GROUP_WORDS) {
        const uint16_t *kept = vk_keep_group(scratch->last, in);
        for (const uint16_t *from = scratch->last; from < kept && next < end; from++) {
            *next++ = *from;
        }
    }
    return next;
}

__attribute__((unused)) static void vk_decompress(vk_poly *out, const uint8_t *in, unsigned bits) {
    const uint32_t half = (1U << bits) >> 1;
    vk_unpack(out, in, bits);
    for (size_t w = 0; w < VK_POLY_WORDS; w++) {
        uint32_t even = ((out->word[w] & 0xFFFF) * VK_PUBLIC_Q + half) >> bits;
        uint32_t odd = ((out->word[w] >> 16) * VK_PUBLIC_Q + half) >> bits;
        out->word[w] = even | odd << 16;
    }
}

#endif
