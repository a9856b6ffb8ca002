/* The inner loop of MaskedSum and of its repair. */
#ifndef VR_BACHE_WEIGHTED_SUM_H
#define VR_BACHE_WEIGHTED_SUM_H

#include "base/modulus.h"
#include "base/shares.h"

/* A run of count <= 256 coefficients, each with a random weight and perhaps a random offset. */
typedef struct {
    const vk_modulus *modulus;
    const uint16_t *weights;
    const uint16_t *offsets; /* may be null */
    size_t count;
} vr_terms;

/* sum += (x[c] + times offsets[c]) weights[c] over the run, modulo q < 2^15; times <= 16.
 * Sees one share, as a kernel does. */
void vr_weighted_sum(uint16_t *sum, const uint16_t *x, const vr_terms *terms, uint32_t times);

#endif
