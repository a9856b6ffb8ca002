/* The parts of Bronchain and Cassiers' masked Kyber that the library does another way. */
#ifndef VR_BRONCHAIN_CASSIERS_KYBER_H
#define VR_BRONCHAIN_CASSIERS_KYBER_H

#include "gadgets/work.h"

/* out = ceil(q / 2) times the bit in each lane of x, for q <= 2^15. PINI. Algorithm 16. */
void vr_decompress(vk_work *work, vk_shared_poly *out, const vk_plane *x, uint32_t q);

/* out = SamplePolyCBD of 64 eta bytes, for eta from 2 to 5 and 2 eta < q <= 2^15. PINI.
 * Algorithm 17: the library's count of ones, and then Algorithm 11. */
void vr_binomial(vk_work *work, vk_shared_poly *out, const vk_stream *in, unsigned eta, uint32_t q);

#endif
