#include "bronchain_cassiers/ios_refresh.h"

/* NOLINTNEXTLINE(misc-no-recursion): the count halves, so the depth is at most 5 */
static void refresh(vk_work *work, vk_bits *shares, size_t count) {
    const size_t half = count / 2;
    if (count > 2) {
        refresh(work, shares, half);
        refresh(work, shares + half, count - half);
    }
    for (size_t i = 0; i < half; i++) {
        const uint32_t *mask = vk_masks_take(work->masks, VK_PLANE_WORDS);
        vk_xor(shares[i].word, mask, VK_PLANE_WORDS);
        vk_xor(shares[half + i].word, mask, VK_PLANE_WORDS);
    }
}

void vr_refresh_ios(vk_work *work, vk_plane *x, unsigned bits) {
    for (unsigned b = 0; b < bits; b++) {
        refresh(work, x[b].share, VK_SHARES);
    }
}
