/* Keccak-f[1600] on two shares, in the coprocessor: a refresh, then chi with a fresh mask per bit.
 */
#include "base/target.h"

#ifdef VK_TARGET_RV32_PQ_TWO_SHARE

#include "hash/permutation.h"

#include "kernels/keccak.h"
#include "targets/rv32-pq/keccak_state.h"
#include "targets/rv32-pq/two-share/seed.h"
#include "targets/rv32-pq/two-share/share.h"

void vk_keccak_masked(vk_work *work, vk_shared_keccak *state, size_t rounds, bool refresh) {
    (void)refresh; /* it costs the coprocessor little, so it is always done */
    vk_pause(work);
    vk_masks_seed(work->masks);
    vk_keccak_put(&state->share[0]);
    vk_open(1);
    vk_keccak_put(&state->share[1]);
    VK_DO(VK_CHI_REFRESH);
    for (size_t round = 0; round < rounds; round++) {
        VK_DO(VK_KECCAK_LINEAR);
        VK_ROUND(VK_CHI_COMPUTE, round);
    }
    vk_keccak_get(&state->share[1]);
    vk_open(0);
    vk_keccak_get(&state->share[0]);
}

#endif
