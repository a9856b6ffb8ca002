/* Boolean sharings of 256 numbers, bitsliced or one to a word, on all the shares or on some. So an
 * algorithm is written once, whichever adder it is measured with. */
#ifndef VR_COMMON_NUMBERS_H
#define VR_COMMON_NUMBERS_H

#include "gadgets/work.h"

/* The adder decides the layout. Bitsliced, plane b holds bit b of each number. Otherwise number c
 * is word c % 8 of plane c / 8, and each gate spends a whole word of masks on it. */
typedef enum {
    VR_SLICED,      /* Bronchain and Cassiers, Algorithm 6 */
    VR_KOGGE_STONE, /* on words: Coron et al. 2015, at any order as in Barthe et al. 2018 */
    VR_SERIAL,      /* on words, a carry at a time: Coron, Grossschaedl and Vadnala 2014 */
} vr_adder;

/* A gadget works on the shares first <= i < end, and leaves the others alone. */
typedef struct {
    vk_work *work;
    uint16_t adder; /* no padding, where a copy could carry along what the stack held */
    uint8_t first, end;
} vr_scope;

vr_scope vr_all_shares(vk_work *work, vr_adder adder);
/* The first half, rounded down, and the rest. */
vr_scope vr_lower_half(vr_scope scope);
vr_scope vr_upper_half(vr_scope scope);

/* A word whose lowest 1 to 32 bits are set. */
static inline uint32_t vr_lowest(unsigned bits) {
    return (uint32_t)((1ULL << bits) - 1);
}

/* How many planes hold numbers of 1 to 32 bits. */
unsigned vr_planes(vr_scope scope, unsigned bits);
/* Zeroed numbers, from the workspace. */
vk_plane *vr_take(vr_scope scope, unsigned bits);

/* ---- Share by share, so PINI and without masks ---- */

void vr_wipe(vr_scope scope, vk_plane *x, unsigned bits);
void vr_copy(vr_scope scope, vk_plane *out, const vk_plane *x, unsigned bits);
void vr_xor(vr_scope scope, vk_plane *x, const vk_plane *y, unsigned bits);
void vr_xor_constant(vr_scope scope, vk_plane *x, uint32_t constant, unsigned bits);
/* out = so many bits of x, from bit low on. out is not x. */
void vr_extract(vr_scope scope, vk_plane *out, const vk_plane *x, unsigned low, unsigned bits);
/* x has bits + 1 bits, and its top one becomes zero. */
void vr_drop_top_bit(vr_scope scope, vk_plane *x, unsigned bits);
/* Zeroed numbers become pattern where x has this bit set. Bronchain and Cassiers, Algorithm 1. */
void vr_spread(vr_scope scope, vk_plane *out, const vk_plane *x, unsigned bit, uint32_t pattern,
               unsigned bits);
/* For numbers in words only: out = (x << by) mod 2^bits; out may be x. */
void vr_shift_words(vr_scope scope, vk_plane *out, const vk_plane *x, unsigned by, unsigned bits);

/* Bits low to low + 15 of share i, which are zero and must all exist, get the coefficients. */
void vr_load(vr_scope scope, vk_plane *x, size_t i, const vk_poly *in, unsigned low);
/* Takes 16-bit numbers whose share i is share i of x: the input of an A2B conversion. */
vk_plane *vr_take_loaded(vr_scope scope, const vk_shared_poly *x);
/* Coefficients from the lowest bits <= 16 of share i. */
void vr_store(vr_scope scope, vk_poly *out, const vk_plane *x, size_t i, unsigned bits);

/* ---- 8 masks for each plane and pair of shares ---- */

/* out = x & y; out may be x or y. PINI. */
void vr_and(vr_scope scope, vk_plane *out, const vk_plane *x, const vk_plane *y, unsigned bits);
/* As vk_refresh. PINI and SNI. */
void vr_refresh(vr_scope scope, vk_plane *x, unsigned bits);
/* Enough for one gate on the scope's shares. */
const uint32_t *vr_gate_masks(vr_scope scope);
/* XORs 8 fresh masks into both shares of a plane. */
void vr_mask_pair(vk_work *work, vk_bits *one, vk_bits *other);

#endif
