/* Addition and conversions modulo any q, by Bronchain and Cassiers. All are PINI.
 *
 * k is vr_width(q). Numbers modulo q <= 2^31 have k + 1 bits, of which the top one is zero before
 * and after. Polynomials hold q <= 2^15. */
#ifndef VR_BRONCHAIN_CASSIERS_MODULAR_H
#define VR_BRONCHAIN_CASSIERS_MODULAR_H

#include "common/numbers.h"

/* y = x + y mod q. 3 k - 1 ANDs if bitsliced. Algorithm 7. */
void vr_add_modulo(vr_scope scope, vk_plane *y, const vk_plane *x, uint32_t q);

/* On entry share i of x is the i-th arithmetic share, bitsliced. On return x is a Boolean sharing
 * of their sum modulo q. Algorithm 10, with 2^(k + 1) - q in line 6 and s in line 8. */
void vr_a2b_modulo(vr_scope scope, vk_plane *x, uint32_t q);

/* out = the bitsliced numbers x, which are below q. Algorithm 11. */
void vr_b2a_modulo(vk_work *work, vk_shared_poly *out, const vk_plane *x, uint32_t q);

/* The same modulo 2^bits, on bits <= 15 planes and the library's adders. */
void vr_b2a_binary(vk_work *work, vk_shared_poly *out, const vk_plane *x, unsigned bits);

#endif
