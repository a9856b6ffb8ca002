/* The addition modulo q of Fritzmann et al., which needs no multiplexer. PINI.
 * Numbers have w = vr_width(q) + 1 bits, and q is at most 2^31. */
#ifndef VR_FRITZMANN_SIMPLIFIED_ADD_H
#define VR_FRITZMANN_SIMPLIFIED_ADD_H

#include "common/numbers.h"

/* x, from -q to q - 1 in two's complement, gains q where it is negative. Algorithm 8, lines 2 to 4.
 */
void vr_lift(vr_scope scope, vk_plane *x, uint32_t q);

/* y = x + y mod q, where one of the two comes with q already subtracted. Algorithm 8. */
void vr_add_simplified(vr_scope scope, vk_plane *y, const vk_plane *x, uint32_t q);

#endif
