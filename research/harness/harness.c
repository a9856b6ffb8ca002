#include "harness/harness.h"

void vr_secret_values(uint32_t *values, uint32_t bound, uint32_t cls) {
    for (size_t c = 0; c < VK_N; c++) {
        const uint32_t word = leak_secret_word(cls);
        values[c] = bound == 0 ? word : (uint32_t)((uint64_t)word * bound >> 32);
    }
}

uint32_t vr_plane_word(const uint32_t *values, unsigned bit) {
    uint32_t word = 0;
    for (unsigned lane = 0; lane < 32; lane++) {
        word |= (values[lane] >> bit & 1) << lane;
    }
    return word;
}

vk_plane *vr_share_planes(const uint32_t *values, unsigned bits) {
    vk_plane *x = VK_TAKE(&work, vk_plane, bits);
    for (unsigned b = 0; b < bits; b++) {
        for (size_t w = 0; w < VK_PLANE_WORDS; w++) {
            x[b].share[0].word[w] = vr_plane_word(&values[32 * w], b);
        }
        leak_share_words((uint32_t *)&x[b], VK_PLANE_WORDS);
    }
    return x;
}

vk_shared_poly *vr_share_poly(const uint32_t *values, uint32_t q) {
    vk_shared_poly *x = VK_TAKE(&work, vk_shared_poly, 1);
    for (size_t c = 0; c < VK_N; c++) {
        x->share[0].coeff[c] = (uint16_t)values[c];
    }
    leak_share_poly(x, q);
    return x;
}

bool vr_planes_hold(const vk_plane *x, const uint32_t *values, unsigned bits) {
    uint32_t wrong = 0;
    for (unsigned b = 0; b < bits; b++) {
        for (size_t w = 0; w < VK_PLANE_WORDS; w++) {
            uint32_t word = vr_plane_word(&values[32 * w], b);
            for (size_t i = 0; i < VK_SHARES; i++) {
                word ^= x[b].share[i].word[w];
            }
            wrong |= word;
        }
    }
    return wrong == 0;
}

bool vr_poly_holds(const vk_shared_poly *x, const uint32_t *values, uint32_t q) {
    uint32_t wrong = 0;
    for (size_t c = 0; c < VK_N; c++) {
        uint32_t sum = 0;
        for (size_t i = 0; i < VK_SHARES; i++) {
            wrong |= x->share[i].coeff[c] >= q;
            sum += x->share[i].coeff[c];
        }
        wrong |= sum % q != values[c];
    }
    return wrong == 0;
}
