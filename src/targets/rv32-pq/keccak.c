/* Keccak-f[1600] in the coprocessor, a round per instruction. */
#include "base/target.h"

#ifdef VK_TARGET_RV32_PQ

#include "kernels/keccak.h"
#include "targets/rv32-pq/keccak_state.h"

void vk_keccak_f(vk_keccak *state) {
    vk_keccak_put(state);
    VK_UNROLL
    for (uint32_t round = 0; round < VK_KECCAK_ROUNDS; round++) {
        VK_ROUND(VK_KECCAK_ROUND, round);
    }
    vk_keccak_get(state);
}

#endif
