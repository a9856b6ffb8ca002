#include "gadgets/rounding.h"

#include "gadgets/adder.h"
#include "gadgets/boolean.h"
#include "kernels/slicing.h"

/* The modulus is a power of two, so the shares need no scaling: the adder wraps round with them. */
static vk_plane *take_planes(vk_work *work, const vk_shared_poly *x, unsigned bits,
                             unsigned width) {
    vk_plane *planes = VK_TAKE(work, vk_plane, VK_SLICE_PLANES);
    for (size_t i = 0; i < VK_SHARES; i++) {
        vk_pause(work);
        vk_slice(planes, i, &x->share[i]);
    }
    vk_a2b_upper(work, planes, width, width - bits);
    return planes;
}

void vk_round_on_planes(vk_work *work, vk_plane *out, const vk_shared_poly *x, unsigned bits,
                        unsigned width) {
    vk_plane *planes = take_planes(work, x, bits, width);
    for (unsigned b = 0; b < bits; b++) {
        vk_plane_copy(&out[b], &planes[width - bits + b]);
    }
    vk_release(work, planes);
}

#ifndef VK_SUPPLIES_ROUNDING
void vk_round(vk_work *work, vk_plane *out, const vk_shared_poly *x, unsigned bits,
              unsigned width) {
    vk_round_on_planes(work, out, x, bits, width);
}
#endif

vk_plane *vk_take_rounded(vk_work *work, const vk_shared_poly *x, unsigned bits, unsigned width) {
#ifdef VK_SUPPLIES_ROUNDING
    vk_plane *out = VK_TAKE(work, vk_plane, bits);
    vk_round(work, out, x, bits, width);
    return out;
#else
    return &take_planes(work, x, bits, width)[width - bits];
#endif
}

#ifndef VK_SUPPLIES_VERDICT
void vk_require_zero(vk_work *work, vk_plane *equal, vk_plane *x, unsigned bits) {
    for (unsigned b = 0; b < bits; b++) {
        vk_plane_not(&x[b]);
        vk_and(work, equal, equal, &x[b]);
    }
}
#endif
