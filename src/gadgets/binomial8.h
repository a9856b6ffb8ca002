/* The centred binomial sampler for eta = 8, whose input and output outgrow those of binomial.h. */
#ifndef VK_GADGETS_BINOMIAL8_H
#define VK_GADGETS_BINOMIAL8_H

#include "gadgets/work.h"

/* XOR shares of 256 fields of 16 bits. */
typedef struct {
    vk_poly share[VK_SHARES];
} vk_fields;

/* out = the ones in each field's first byte less those in its second, modulo q as in large.h.
 * PINI; 15 ANDs and a vk_b2a_large of 5 bits. Bronchain and Cassiers, Algorithm 17. */
void vk_binomial8(vk_work *work, vk_shared_poly *out, const vk_fields *in, uint32_t q);

#endif
