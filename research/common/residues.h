/* Values modulo any q from 2 to 2^15, which is what a vk_poly has room for. */
#ifndef VR_COMMON_RESIDUES_H
#define VR_COMMON_RESIDUES_H

#include "gadgets/work.h"

/* ceil(log2 q): the bits of a residue. This one takes q up to 2^31. */
unsigned vr_width(uint32_t q);

/* An even count <= 256 of fresh values, within 2^-34 of uniform. A whole polynomial takes 128 masks
 * where vk_masks_poly serves q; otherwise each value takes one. out is 4-byte aligned. */
void vr_draw_residues(vk_work *work, uint16_t *out, size_t count, uint32_t q);

/* x += constant mod q, for a public constant <= q. */
void vr_offset(vk_work *work, vk_poly *x, uint32_t constant, uint32_t q);

/* The first residue that Compress_bits takes to value, for value <= 2^bits. It is negative for 0.
 */
int32_t vr_interval_start(uint32_t value, unsigned bits, uint32_t q);

#endif
