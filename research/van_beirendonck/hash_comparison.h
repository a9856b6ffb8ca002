/* The hash comparison of Oder et al., for two shares, in the joint form of Van Beirendonck et al.
 * A sharing (a, b) of c has c - a = b, so each side is hashed alone and the digests are compared.
 *
 * FLAWED. The verdict is public, and a verdict for each part of a ciphertext, as Oder et al. had
 * it, gives away the key (Bhasin et al. 2021). The joint form has one verdict, but its two sponges
 * run on the same data up to the first difference. So two stretches of one trace collide, and show
 * whether the first parts were equal. The library compares by gadgets. */
#ifndef VR_VAN_BEIRENDONCK_HASH_COMPARISON_H
#define VR_VAN_BEIRENDONCK_HASH_COMPARISON_H

#include "hash/sponge.h"
#include "van_beirendonck/goubin_a2b.h"

typedef struct {
    vk_sponge side[2];
} vr_hash_comparison;

/* Takes two states of SHAKE128 from the workspace. */
void vr_hash_open(vr_hash_comparison *comparison, vk_work *work);

/* Adds a polynomial, and the public one that it should be, packed at bits per coefficient. The
 * public values must be below q <= 2^bits. x is lost. */
void vr_hash_arithmetic(vr_hash_comparison *comparison, vk_shared_poly *x, const uint8_t *expected,
                        unsigned bits, uint32_t q);
void vr_hash_boolean(vr_hash_comparison *comparison, vr_boolean_poly *x, const uint8_t *expected,
                     unsigned bits);

/* All ones if every polynomial was as expected, otherwise zero. It releases the states. */
uint32_t vr_hash_verdict(vr_hash_comparison *comparison);

#endif
