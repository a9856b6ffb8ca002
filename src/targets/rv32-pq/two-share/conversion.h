/* The B2A of this target, for more than noise. */
#ifndef VK_TARGETS_RV32_PQ_TWO_SHARE_CONVERSION_H
#define VK_TARGETS_RV32_PQ_TWO_SHARE_CONVERSION_H

#include "gadgets/work.h"

/* The number on count planes, less offset. Both are below the modulus, and offset is not zero. */
typedef struct {
    const vk_plane *planes;
    unsigned count;
    uint32_t offset;
} vk_small_number;

void vk_small_to_poly(vk_work *work, vk_shared_poly *out, vk_small_number in, uint32_t q);

#endif
