/* Goubin's arithmetic-to-Boolean conversion, for two shares. A baseline. */
#ifndef VR_VAN_BEIRENDONCK_GOUBIN_A2B_H
#define VR_VAN_BEIRENDONCK_GOUBIN_A2B_H

#include "gadgets/work.h"

/* XOR shares of each coefficient, not sliced. */
typedef struct {
    vk_poly share[VK_SHARES];
} vr_boolean_poly;

/* out = x mod 2^bits, for bits <= 16. Both keep the same second share.
 * Each value is independent of x, but this is C that sees two shares, so transitions leak.
 * 128 masks. Goubin 2001, Algorithm 2. */
void vr_goubin_a2b(vk_work *work, vr_boolean_poly *out, const vk_shared_poly *x, unsigned bits);

#endif
