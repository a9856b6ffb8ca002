/* Moving a Keccak state, or the open share of one, into and out of the coprocessor. */
#ifndef VK_TARGETS_RV32_PQ_KECCAK_STATE_H
#define VK_TARGETS_RV32_PQ_KECCAK_STATE_H

#include "kernels/keccak.h"
#include "targets/rv32-pq/flow.h"

VK_INLINE void vk_keccak_put(const vk_keccak *state) {
    VK_FLOW(VK_KECCAK_WORDS, .from = state, .sink = VK_KECCAK);
}

/* Zeros go in behind the state, so the coprocessor keeps nothing. */
VK_INLINE void vk_keccak_get(vk_keccak *state) {
    VK_FLOW(VK_KECCAK_WORDS, .source = VK_KECCAK, .to = state);
}

#endif
