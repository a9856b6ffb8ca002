/* Masks from the coprocessor's ChaCha8, which takes the place of the generator in software. */
#include "base/target.h"

#ifdef VK_TARGET_RV32_PQ_TWO_SHARE

#include "masks/masks.h"

#include "targets/rv32-pq/two-share/queues.h"

void vk_masks_start(vk_masks *masks) {
    VK_FLOW(VK_MASK_KEY_WORDS, .from = masks->key, VK_INTO(VK_MASK_SEED, 0));
}

const uint32_t *vk_masks_take(vk_masks *masks, size_t words) {
    VK_CHECK(words <= VK_MASKS_MOST);
    VK_FLOW(words, VK_OUT_OF(VK_MASK_READ, 0), .to = masks->buffer);
    return masks->buffer;
}

/* Unless q is a power of two, each value is the first digit in base q of a 48-bit fraction. That is
 * within q / 2^50 of uniform. */
void vk_masks_poly(vk_masks *masks, vk_poly *out, uint32_t q) {
    (void)masks;
    if ((q & (q - 1)) == 0) {
        VK_FLOW(VK_TAKEN_WORDS, VK_OUT_OF(VK_MASK_READ, 0), .constant = ~((q - 1) * VK_BOTH),
                .to = out);
    } else {
        VK_FLOW((size_t)3 * VK_TAKEN_WORDS, VK_OUT_OF(VK_MASK_READ, 0), .function = VK_FLOW_RESIDUE,
                .factor = q, .to = out);
    }
}

#endif
