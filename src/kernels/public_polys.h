/* ML-KEM's public polynomials from bytes: the matrix, and the ciphertext. A caller includes
 * kernels/public_polys.inc, which has the two kernels unless the target supplies them. */
#ifndef VK_KERNELS_PUBLIC_POLYS_H
#define VK_KERNELS_PUBLIC_POLYS_H

#include "base/shares.h"

enum { VK_PUBLIC_Q = 3329 };

/* A block of SHAKE128 is 14 groups, each of eight candidates in three words. */
enum { VK_GROUP_WORDS = 3, VK_GROUP_CANDIDATES = 8, VK_BLOCK_WORDS = 14 * VK_GROUP_WORDS };

typedef struct {
    uint32_t block[VK_BLOCK_WORDS];
    uint16_t last[VK_GROUP_CANDIDATES]; /* for a group that might run over the end */
} vk_sampler;

#ifdef VK_SUPPLIES_PUBLIC_POLYS
/* Appends the block's candidates below q, up to end. Returns the new end of those kept. */
uint16_t *vk_keep_residues(uint16_t *next, const uint16_t *end, vk_sampler *scratch);
/* Decompress(ByteDecode(in)) of FIPS 203, for at most 11 bits. */
void vk_decompress(vk_poly *out, const uint8_t *in, unsigned bits);
#endif

#endif
