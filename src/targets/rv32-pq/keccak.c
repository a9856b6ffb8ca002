/* Keccak-f[1600] in the coprocessor, a round in each cycle. */
#include "base/target.h"

#ifdef VK_TARGET_RV32_PQ

#include "kernels/keccak.h"
#include "targets/rv32-pq/keccak_state.h"

void vk_keccak_f(vk_keccak *state) {
    vk_keccak_put(state, 0);
    VK_REPEAT(VK_KECCAK_ROUNDS, {{VK_KECCAK_ROUND, 1}}, .rounds = true);
    vk_keccak_get(state, 0);
}

#endif
