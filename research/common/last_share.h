/* The two ends of every B2A conversion that is built on an adder: all arithmetic shares but the
 * last are drawn, and the last is the secret less their sum, unmasked. */
#ifndef VR_COMMON_LAST_SHARE_H
#define VR_COMMON_LAST_SHARE_H

#include "common/numbers.h"

/* Draws those shares of out. Takes 16-bit numbers whose share i is offset + (-out[i] mod q) for
 * each of them, and zero for the last. offset + q is at most 2^15. */
vk_plane *vr_take_negated_shares(vr_scope scope, vk_shared_poly *out, uint32_t q, uint32_t offset);

/* The last share of out = the XOR of the shares of x, which were just refreshed and are lost. */
void vr_unmask_last_share(vr_scope scope, vk_shared_poly *out, vk_plane *x, unsigned bits);

#endif
