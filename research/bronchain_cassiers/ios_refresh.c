#include "bronchain_cassiers/ios_refresh.h"

#include "common/numbers.h"

/* NOLINTNEXTLINE(misc-no-recursion): the count halves, so the depth is at most 5 */
static void refresh(vk_work *work, vk_bits *shares, size_t count) {
    const size_t half = count / 2;
    if (count > 2) {
        refresh(work, shares, half);
        refresh(work, shares + half, count - half);
    }
    for (size_t i = 0; i < half; i++) {
        vr_mask_pair(work, &shares[i], &shares[half + i]);
    }
}

void vr_refresh_ios(vk_work *work, vk_plane *x, unsigned bits) {
    for (unsigned b = 0; b < bits; b++) {
        refresh(work, x[b].share, VK_SHARES);
    }
}
