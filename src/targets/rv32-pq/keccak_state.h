/* Moving a Keccak state into and out of share i of the coprocessor's. A public one takes share 0.
 */
#ifndef VK_TARGETS_RV32_PQ_KECCAK_STATE_H
#define VK_TARGETS_RV32_PQ_KECCAK_STATE_H

#include "kernels/keccak.h"
#include "targets/rv32-pq/flow.h"

VK_INLINE void vk_keccak_put(const vk_keccak *state, unsigned i) {
    VK_FLOW(VK_KECCAK_WORDS, .from = state, VK_INTO(VK_KECCAK_SHIFT, i));
}

/* Zeros go in behind the state, so the coprocessor keeps nothing. */
VK_INLINE void vk_keccak_get(vk_keccak *state, unsigned i) {
    VK_FLOW(VK_KECCAK_WORDS, VK_OUT_OF(VK_KECCAK_SHIFT, i), .to = state);
}

#endif
