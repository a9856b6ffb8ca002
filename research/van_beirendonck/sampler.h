/* The binomial samplers of Schneider et al., as Van Beirendonck et al. adapt them. Baselines, built
 * of the library's PINI gadgets. eta is the paper's mu, from 2 to 5, and a count has as many planes
 * as a vk_noise: four if eta > 3, otherwise three. */
#ifndef VR_VAN_BEIRENDONCK_SAMPLER_H
#define VR_VAN_BEIRENDONCK_SAMPLER_H

#include "gadgets/binomial.h"

/* count = the number of ones in eta planes, which are lost. count is zero on entry.
 * 4 ANDs for eta = 4. SecBitAdd, Algorithm 5. */
void vr_bit_add(vk_work *work, vk_plane *count, vk_plane *x, unsigned eta);

/* count -= the number of ones in eta planes, which are lost; in two's complement.
 * 12 ANDs for eta = 4. SecBitSub. */
void vr_bit_sub(vk_work *work, vk_plane *count, vk_plane *y, unsigned eta);

/* count += eta. SecConstAdd; for eta = 4 it is Algorithm 6, and has no AND. */
void vr_const_add(vk_work *work, vk_plane *count, unsigned eta);

/* As vk_binomial, by the three above. Algorithm 7, up to its conversion. */
void vr_sliced_binomial(vk_work *work, vk_noise *out, const vk_stream *in, unsigned eta);

/* The same coefficients modulo q, without adders: each of the 2 eta bits is converted alone. */
void vr_bitwise_binomial(vk_work *work, vk_shared_poly *out, const vk_stream *in, unsigned eta,
                         uint32_t q);

#endif
