/* The portable kernels, but for vk_unslice: this core has registers for a whole transposition. */
#define vk_unslice vk_unslice_in_passes
#include "arch/portable/lanes.c" /* NOLINT(bugprone-suspicious-include) */
#undef vk_unslice

/* One word of each plane, into 32 coefficients. */
VK_ONE_SHARE void transpose(uint32_t *out, const uint32_t *in, unsigned count) {
    uint32_t words[VK_SLICE_PLANES];
    VK_UNROLL
    for (size_t b = 0; b < VK_SLICE_PLANES; b++) {
        words[vk_word_of_plane(b)] = b < count ? in[b * VK_PLANE_WORDS] : 0;
    }
    VK_UNROLL
    VK_EXCHANGE_ALL(words, 16, 8, 1)
    VK_UNROLL
    VK_EXCHANGE_ALL(words, 16, 1, 2)
    VK_UNROLL
    VK_EXCHANGE_ALL(words, 16, 2, 4)
    VK_UNROLL
    VK_EXCHANGE_ALL(words, 16, 4, 8)
    VK_UNROLL
    VK_EXCHANGE_ALL(words, 16, 8, 16)
    VK_UNROLL
    for (size_t w = 0; w < VK_SLICE_PLANES; w++) {
        out[w] = words[w];
    }
}

void vk_unslice(vk_poly *out, const vk_plane *planes, size_t i, unsigned count) {
    for (size_t w = 0; w < VK_PLANE_WORDS; w++) {
        VK_ISOLATED(transpose(&out->word[16 * w], &planes->share[i].word[w], count));
    }
}
