/* Half and full adders on planes, in the binomial tree. It refreshes each input and draws its own
 * masks, so the mask source must be seeded. */
#ifndef VK_TARGETS_RV32_PQ_TWO_SHARE_TREE_H
#define VK_TARGETS_RV32_PQ_TWO_SHARE_TREE_H

#include "targets/rv32-pq/two-share/share.h"

/* For each word of a plane, counts the ones among two or three queued terms. The count's lowest bit
 * is their sum and the next is their carry, and these two take their place. */
VK_INLINE void vk_tree_add(unsigned terms) {
    for (size_t w = 0; w < VK_BATCHES; w++) {
        VK_DO(VK_BINOMIAL_RESET);
        VK_UNROLL
        for (unsigned term = 0; term < terms; term++) {
            VK_DO(VK_BINOMIAL_ADD);
        }
        VK_DO(VK_BINOMIAL_COPY);
        VK_DO(VK_BINOMIAL_COPY);
    }
}

#endif
