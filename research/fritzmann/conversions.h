/* The first-order conversions of Fritzmann et al., built on one adder, and the decoder built on
 * them. They exist at two shares, for q <= 2^14. w is vr_width(q) + 1. Their Algorithm 9 is
 * vr_a2b_refreshing with vr_add_modulo_binary. */
#ifndef VR_FRITZMANN_CONVERSIONS_H
#define VR_FRITZMANN_CONVERSIONS_H

#include "common/numbers.h"

#if VEILKEM_SHARES == 2

/* out = x, as numbers of w bits. Algorithm 10, repaired: its Boolean masks are uniform bits. */
void vr_a2b_simplified(vr_scope scope, vk_plane *out, const vk_shared_poly *x, uint32_t q);

/* FLAWED: Algorithm 10 as printed. The result is right, but it leaks. */
void vr_a2b_biased(vr_scope scope, vk_plane *out, const vk_shared_poly *x, uint32_t q);

/* out = the numbers x, of w bits and below q. Algorithm 12; where q is a power of two, Algorithm
 * 11, and x needs only w - 1 bits. The sum is refreshed before it is unmasked. */
void vr_b2a_simplified(vr_scope scope, vk_shared_poly *out, const vk_plane *x, uint32_t q);

/* out = Compress_1(x), as numbers of one bit; x is lost. MaskedDecode, Figure 3. */
void vr_masked_decode(vr_scope scope, vk_plane *out, vk_shared_poly *x, uint32_t q);

#endif

#endif
