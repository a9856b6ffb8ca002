/* Keccak-f[1600] on two shares, in the coprocessor: a refresh, and then the rounds. */
#include "base/target.h"

#ifdef VK_TARGET_RV32_PQ_TWO_SHARE

#include "hash/permutation.h"

#include "kernels/keccak.h"
#include "targets/rv32-pq/keccak_state.h"

void vk_keccak_masked(vk_work *work, vk_shared_keccak *state, size_t rounds, bool refresh) {
    (void)refresh; /* it costs the coprocessor little, so it is always done */
    vk_pause(work);
    vk_keccak_put(&state->share[0], 0);
    vk_keccak_put(&state->share[1], 1);
    VK_REPEAT(1, {{VK_CHI_REFRESH, 1}}, .share = 1);
    VK_REPEAT(rounds, {{VK_KECCAK_LINEAR, 1}, {VK_CHI_COMPUTE, 1}}, .share = 1, .rounds = true);
    vk_keccak_get(&state->share[1], 1);
    vk_keccak_get(&state->share[0], 0);
}

#endif
