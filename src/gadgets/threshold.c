#include "gadgets/threshold.h"

#include "gadgets/boolean.h"
#include "gadgets/scaling.inc"

/* What makes the sum of the scaled sizes reach 2^bits exactly if it stands for limit or more:
 * floor((q - limit + 1/2) 2^bits / q), and the half that each size lacks. */
static uint32_t headroom(scale to, uint32_t limit, unsigned count) {
    const uint32_t halves = 2 * (to.modulus->q - limit) + 1;
    const uint32_t whole = halves >= to.modulus->q; /* the part that a fraction leaves out */
    return ((whole << 31 | fraction_of(to.modulus, halves) >> 1) >> (32 - to.bits)) + (count >> 1);
}

void vk_sizes_below(vk_work *work, vk_plane *out, const vk_shared_poly *x, unsigned count,
                    uint32_t limit, const vk_modulus *modulus) {
    const scale to = {modulus, precision(modulus, count * (VK_SHARES + 1))};
    const uint32_t start = headroom(to, limit, count);
    vk_plane *sum = VK_TAKE(work, vk_plane, to.bits + 1);
    for (unsigned b = 0; start >> b != 0; b++) {
        if (start >> b & 1) {
            vk_plane_not(&sum[b]);
        }
    }
    for (unsigned j = 0; j < count; j++) {
        vk_plane *size = take_scaled(work, &x[j], to, 0, 0);
        vk_plane *sign = &size[to.bits - 1];
        for (vk_plane *plane = size; plane < sign; plane++) {
            vk_plane_xor(plane, sign); /* from s to |s + 1/2| - 1/2 */
        }
        vk_plane_wipe(sign);
        (void)VK_TAKE(work, vk_plane, 1); /* a further zero plane, to be as wide as the sum */
        vk_add(work, sum, size, to.bits + 1);
        vk_release(work, size);
    }
    vk_plane_copy(out, &sum[to.bits]);
    vk_plane_not(out);
    vk_release(work, sum);
}
