#include "gadgets/boolean.h"

#include "gadgets/faults.h"
#include "kernels/bytes.h"
#include "kernels/checking.h"
#include "kernels/gates.h"
#include "kernels/memory.h"
#include "kernels/packing.h"
#include "kernels/slicing.h"

void vk_plane_wipe(vk_plane *x) {
    vk_wipe((uint32_t *)x, sizeof *x / sizeof(uint32_t));
}

void vk_plane_copy(vk_plane *out, const vk_plane *x) {
#ifdef VK_ADDS_IN_PLACE
    /* A skipped addition would copy share 0 twice, which is a sharing of zero. So the others are
     * found from the end of that share's first half, in two steps of which neither is enough. */
    enum { HALF = VK_PLANE_BYTES / 2 };
    const uint8_t *middle = vk_pinned((const uint8_t *)x + HALF);
    vk_copy(out->share[0].word, x->share[0].word, VK_PLANE_WORDS);
    for (size_t i = 1; i < VK_SHARES; i++) {
        const void *share = middle + i * VK_PLANE_BYTES - HALF;
        vk_copy(out->share[i].word, share, VK_PLANE_WORDS);
    }
#else
    for (size_t i = 0; i < VK_SHARES; i++) {
        vk_copy(out->share[i].word, x->share[i].word, VK_PLANE_WORDS);
    }
#endif
}

void vk_plane_xor(vk_plane *x, const vk_plane *y) {
    for (size_t i = 0; i < VK_SHARES; i++) {
        vk_xor(x->share[i].word, y->share[i].word, VK_PLANE_WORDS);
    }
}

void vk_share_not(vk_bits *x) {
    static const vk_bits ones = {{~0U, ~0U, ~0U, ~0U, ~0U, ~0U, ~0U, ~0U}};
    vk_xor(x->word, ones.word, VK_PLANE_WORDS);
}

/* Inverting one share inverts the XOR of them all. */
void vk_plane_not(vk_plane *x) {
    vk_share_not(&x->share[0]);
}

void vk_and(vk_work *work, vk_plane *out, const vk_plane *x, const vk_plane *y) {
    vk_pause(work);
    vk_and_gate(work->gate, out, x, y,
                vk_masks_take(work->masks, (size_t)VK_PLANE_WORDS * VK_PAIRS));
}

/* Each pair of shares gains the same fresh mask, which cancels in their XOR. */
void vk_refresh(vk_work *work, vk_plane *x) {
#if VEILKEM_SHARES > 3
    vk_pause(work);
    vk_refresh_gate(x, vk_masks_take(work->masks, (size_t)VK_PLANE_WORDS * VK_PAIRS));
#else
    for (size_t i = 0; i < VK_SHARES; i++) {
        for (size_t j = i + 1; j < VK_SHARES; j++) {
            vk_pause(work);
            const uint32_t *mask = vk_masks_take(work->masks, VK_PLANE_WORDS);
            vk_xor(x->share[i].word, mask, VK_PLANE_WORDS);
            vk_xor(x->share[j].word, mask, VK_PLANE_WORDS);
        }
    }
#endif
}

VK_SMALL void vk_unmask(vk_work *work, void *out, const vk_plane *x) {
    vk_plane *copy = VK_TAKE(work, vk_plane, 1);
    vk_plane_copy(copy, x);
    vk_refresh(work, copy);
    for (size_t i = 1; i < VK_SHARES; i++) {
        vk_xor(copy->share[0].word, copy->share[i].word, VK_PLANE_WORDS);
    }
    vk_publish(copy->share[0].word, VK_PLANE_BYTES);
    vk_copy_bytes(out, copy->share[0].word, VK_PLANE_BYTES);
    vk_release(work, copy);
}

#ifndef VK_SUPPLIES_UNMASKING
VK_SMALL void vk_unmask_packed(vk_work *work, uint8_t *out, const vk_plane *x, unsigned bits) {
    vk_plane *planes = VK_TAKE(work, vk_plane, bits);
    vk_poly *values = VK_TAKE(work, vk_poly, 1);
    for (unsigned b = 0; b < bits; b++) {
        vk_unmask(work, &planes[b].share[0], &x[b]);
    }
    vk_leave(work);
    vk_unslice(values, planes, 0, bits);
    vk_pack(out, values, bits);
    vk_enter(work);
    vk_release(work, planes);
}
#endif

#ifndef VK_SUPPLIES_VERDICT
/* Each step ANDs the lower lanes with the upper ones, first of the plane and then of word 0. Zeros
 * are shifted in, so the upper lanes come to share zero, and half as many lanes depend on the
 * input. In the end only lane 0 does.
 *
 * Any XOR of lanes that includes lane 0 is then the verdict too, and each share can form such XORs
 * alone. The last AND has given every lane random shares, so no word is made of copies of a bit. */
void vk_all(vk_work *work, vk_plane *x) {
    vk_plane *upper = VK_TAKE(work, vk_plane, 1);
    for (unsigned distance = VK_N / 2; distance > 0; distance >>= 1) {
        for (size_t i = 0; i < VK_SHARES; i++) {
            vk_shift_down(&upper->share[i], &x->share[i], distance);
        }
        vk_and(work, x, x, upper);
    }
    vk_release(work, upper);
    for (size_t i = 0; i < VK_SHARES; i++) {
        vk_running_xor(&x->share[i]);
    }
}
#endif

/* x ^ ((x ^ other) & choice) is other where choice is one, and x where it is zero. The first
 * verdict has done its work before the second is folded, so no stray write can spoil both. */
VK_SMALL void vk_select(vk_work *work, vk_plane *x, vk_plane *other, vk_plane *first,
                        vk_plane *second) {
    const uint32_t *last = x->share[VK_SHARES - 1].word;
    uint32_t *sum = VK_TAKE(work, uint32_t, 1); /* shows whether a stray product has replaced x */
    vk_checksum(sum, last, VK_PLANE_WORDS);
    vk_plane_xor(other, x);
    vk_all(work, first);
    vk_and(work, other, other, first);
    vk_all(work, second);
    vk_and(work, other, other, second);
    vk_expect(work, vk_checksum_holds(sum, last, VK_PLANE_WORDS));
    if (VK_SHARES == 1) { /* No other share would hide a word that is lost. */
        vk_plane_copy(first, x);
        vk_plane_xor(first, other);
    }
    vk_release(work, sum);
    vk_plane_xor(x, other);
    if (VK_SHARES == 1) {
        vk_expect(work, vk_same_bytes(first, x, VK_PLANE_BYTES));
    }
}
