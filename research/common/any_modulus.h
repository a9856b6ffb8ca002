/* The library's own refresh and B2A of Schneider et al., from the same source, with masks for any
 * modulus from 2 to 2^15. The contracts are those of gadgets/arithmetic.h. */
#ifndef VR_COMMON_ANY_MODULUS_H
#define VR_COMMON_ANY_MODULUS_H

#include "gadgets/arithmetic.h"

void vk_poly_refresh_any(vk_work *work, vk_shared_poly *x, uint32_t q);
void vk_b2a_bit_any(vk_work *work, vk_shared_poly *out, const vk_plane *x, uint32_t q);
void vk_b2a_any(vk_work *work, vk_shared_poly *out, const vk_plane *x, unsigned bits, uint32_t q);

#endif
