#include "gadgets/arithmetic.h"

#include "kernels/bytes.h"
#include "kernels/memory.h"
#include "kernels/modular.h"
#include "kernels/packing.h"

void vk_poly_add(vk_shared_poly *x, const vk_shared_poly *y, uint32_t q) {
    for (size_t i = 0; i < VK_SHARES; i++) {
        vk_mod_add(&x->share[i], &y->share[i], q);
    }
}

#ifndef VK_SUPPLIES_OFFSET
void vk_poly_offset(vk_work *work, vk_shared_poly *x, uint32_t constant, const vk_poly *values,
                    unsigned shift, uint32_t q) {
    vk_poly *term = VK_TAKE(work, vk_poly, 1);
    vk_pause(work);
    _Pragma("GCC unroll 4") for (size_t w = 0; w < VK_POLY_WORDS; w++) {
        term->word[w] = constant * 0x10001U; /* in both halves of the word */
    }
    vk_mod_add(&x->share[0], term, q);
    if (values != NULL) {
        vk_pause(work);
        _Pragma("GCC unroll 4") for (size_t w = 0; w < VK_POLY_WORDS; w++) {
            term->word[w] = values->word[w] << shift;
        }
        vk_mod_sub(&x->share[0], term, q);
    }
    vk_release(work, term);
}
#endif

#define GADGET(name) name
#define DRAW(work, out, q) vk_masks_poly((work)->masks, out, q)
#include "gadgets/remasking.inc"

#if VEILKEM_SHARES > 3
void vk_poly_fill(vk_work *work, vk_shared_poly *x, uint32_t q) {
    move_masks(work, x, 0, VK_SHARES - 1, q);
}
#endif

void vk_poly_reveal(vk_work *work, uint8_t *out, vk_shared_poly *x, unsigned bits, uint32_t q) {
    for (size_t i = 1; i < VK_SHARES; i++) {
        vk_pause(work);
        vk_mod_add(&x->share[0], &x->share[i], q);
    }
    vk_publish(&x->share[0], sizeof x->share[0]);
    vk_pause(work); /* it may be a secret key on its way out, so it stays in a section */
    vk_pack(out, &x->share[0], bits);
    vk_wipe(x->share[0].word, VK_POLY_WORDS);
}

void vk_poly_unmask(vk_work *work, uint8_t *out, vk_shared_poly *x, unsigned bits, uint32_t q) {
    vk_poly_refresh(work, x, q);
    vk_poly_reveal(work, out, x, bits, q);
}
