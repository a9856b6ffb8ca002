/* How two shares reach the masked accelerators, while the core holds only one at a time. */
#ifndef VK_TARGETS_RV32_PQ_TWO_SHARE_SHARE_H
#define VK_TARGETS_RV32_PQ_TWO_SHARE_SHARE_H

#include "kernels/portable/isolate.h"
#include "kernels/portable/words.h"

/* A function marked VK_ONE_SHARE that touches share i alone, and calls nothing. */
typedef void vk_share_step(const void *job, size_t i);

/* Runs step with share i open in the coprocessor, then flushes. For share 1 the stack, and so all
 * of the step's scratch, is in the second data memory. */
void vk_on_share(const void *job, size_t i, vk_share_step *step);

static inline void vk_on_shares(const void *job, vk_share_step *step) {
    vk_on_share(job, 0, step);
    vk_on_share(job, 1, step);
}

#endif
