/* Masked hashes that a scheme tells apart by a first byte. */
#ifndef VK_HASH_PREFIXED_H
#define VK_HASH_PREFIXED_H

#include "hash/sponge.h"

typedef struct {
    vk_hash hash;
    uint8_t prefix; /* zero for none */
} vk_prefixed_hash;

/* vk_hash_plane, with the prefix ahead of in. */
void vk_hash_prefixed(vk_work *work, const vk_prefixed_hash *hash, vk_plane *out, size_t count,
                      const vk_plane *in, const uint8_t *bytes, size_t size);

#endif
