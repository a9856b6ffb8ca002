/* Addition of masked numbers modulo a power of two, by the adder of the scope. All are PINI. */
#ifndef VR_COMMON_ADDERS_H
#define VR_COMMON_ADDERS_H

#include "common/numbers.h"

/* y = x + y mod 2^bits. Bitsliced, that is bits - 1 ANDs. On words, for each number: bits ANDs if
 * serial; for Kogge-Stone, 2 W ANDs and W - 1 refreshes, where W = ceil(log2(bits - 1)). */
void vr_add(vr_scope scope, vk_plane *y, const vk_plane *x, unsigned bits);

/* y += constant mod 2^bits, by one vr_add. */
void vr_add_constant(vr_scope scope, vk_plane *y, uint32_t constant, unsigned bits);

/* For bitsliced numbers only. Each half of the shares of x is a sharing; x becomes their sum. */
void vr_add_halves(vr_scope scope, vk_plane *x, unsigned bits);

#endif
