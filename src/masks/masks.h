/* The mask generator: ChaCha8, which takes a new key from its own stream at every call. So one
 * trace shows no key at work on more than a few blocks. No word is handed out twice, and none is
 * both a key and a mask. */
#ifndef VK_MASKS_MASKS_H
#define VK_MASKS_MASKS_H

#include "base/shares.h"

enum {
    VK_MASK_KEY_WORDS = 8,
    VK_MASK_BLOCK_WORDS = 16,
    VK_MASK_CALL_BLOCKS = 8, /* the most that one key makes */
    VK_MASK_BUFFER_WORDS = VEILKEM_PRIVATE_MASK_WORDS,
    /* The largest request. At three shares a refill leaves two of them in the buffer, so what is
     * left of it never overlaps where it moves to. Beyond three it is all that a refill is sure to
     * leave: the buffer, less the room for one more call. */
    VK_MASKS_MOST =
        VK_SHARES <= 3 ? 64 : VK_MASK_BUFFER_WORDS - VK_MASK_CALL_BLOCKS * VK_MASK_BLOCK_WORDS,
};

/* The count of keys starts here, and stands last. So it also guards the rest of the workspace: a
 * wipe whose length a fault has changed cannot run out of the generator and leave this bit set. */
enum { VK_MASKS_GUARD = 1 << 30 };

/* All zero but for the key and the guard at the start of an operation. */
typedef struct {
    uint32_t key[VK_MASK_KEY_WORDS];
    uint32_t blocks;    /* made so far; an operation needs fewer than 2^22 */
    uint32_t next, end; /* the unused part of the buffer */
    uint32_t buffer[VK_MASK_BUFFER_WORDS];
    uint32_t keys; /* taken from the stream so far, by which the lab counts the masks */
} vk_masks;

/* Must follow when the key has been filled, for a target whose generator is elsewhere. */
#ifdef VK_SUPPLIES_MASKS
void vk_masks_start(vk_masks *masks);
#else
#define vk_masks_start(masks) ((void)0)
#endif

/* Up to VK_MASKS_MOST fresh words, valid until the next call. */
const uint32_t *vk_masks_take(vk_masks *masks, size_t words);

/* 256 fresh values modulo q, from 128 words; see vk_uniform. */
void vk_masks_poly(vk_masks *masks, vk_poly *out, uint32_t q);

#endif
