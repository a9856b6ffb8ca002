/* vk_compress for the ciphertext of ML-KEM. */
#ifndef VK_TARGETS_RV32_PQ_TWO_SHARE_ENCODING_H
#define VK_TARGETS_RV32_PQ_TWO_SHARE_ENCODING_H

#include "gadgets/compress.h"

enum { VK_LEAST_ENCODED_BITS = 3 };

/* For q = 3329, and an addend that is null or has eta = 2. */
void vk_encode(vk_work *work, vk_plane *out, const vk_shared_poly *x, const vk_addend *addend,
               unsigned bits);

#endif
