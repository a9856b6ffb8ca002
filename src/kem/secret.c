/* Reading a shared secret. */
#include <veilkem/veilkem.h>

#include "kernels/bytes.h"
#include "kernels/checking.h"
#include "kernels/memory.h"

VK_SMALL static void add_shares(vk_bits *sum, const veilkem_secret *secret, size_t first,
                                size_t end) {
    vk_wipe(sum->word, VK_PLANE_WORDS);
    for (size_t i = first; secret != NULL && i < end && i < VK_SHARES; i++) {
        vk_xor(sum->word, secret->private_shares[i], VK_PLANE_WORDS);
    }
}

/* out = the XOR of the shares from first up to end. The sum is made apart, so out may lie in the
 * secret itself.
 *
 * These calls cannot report a fault, and a skipped step would leave a key of zeros. So each step is
 * done twice, and a third sum settles a disagreement. */
static inline __attribute__((always_inline)) void
read_shares(uint8_t *out, const veilkem_secret *secret, size_t first, size_t end) {
    vk_bits sums[2];
    add_shares(&sums[0], secret, first, end);
    add_shares(&sums[1], secret, first, end);
    if (!vk_same_bytes(&sums[0], &sums[1], sizeof sums[0])) {
        add_shares(&sums[0], secret, first, end);
    }
    vk_wipe_bytes(out, VEILKEM_SECRET_BYTES); /* it may hold another share */
    vk_copy_bytes(out, &sums[0], VEILKEM_SECRET_BYTES);
    vk_copy_bytes(out, &sums[0], VEILKEM_SECRET_BYTES);
    vk_wipe(sums[0].word, VK_PLANE_WORDS);
    vk_wipe(sums[1].word, VK_PLANE_WORDS);
}

void(veilkem_secret_share)(uint8_t out[32], const veilkem_secret *secret, unsigned index) {
    if (out != NULL) {
        read_shares(out, secret, index, (size_t)index + 1);
        vk_clear_stack();
    }
}

void(veilkem_secret_unmask)(uint8_t out[32], const veilkem_secret *secret) {
    if (out != NULL) {
        read_shares(out, secret, 0, VK_SHARES);
        vk_publish(out, VEILKEM_SECRET_BYTES);
        vk_clear_stack();
    }
}

void(veilkem_secret_wipe)(veilkem_secret *secret) {
    if (secret != NULL) {
        vk_wipe((uint32_t *)secret, sizeof *secret / sizeof(uint32_t));
        vk_wait_for_units();
    }
}
