/* Masks from the coprocessor's ChaCha8. masks->blocks only says whether it has been keyed. */
#include "base/target.h"

#ifdef VK_TARGET_RV32_PQ_TWO_SHARE

#include "base/check.h"
#include "targets/rv32-pq/two-share/seed.h"
#include "targets/rv32-pq/two-share/share.h"

VK_ONE_SHARE void seed(const uint32_t *key) {
    for (size_t w = 0; w < VK_MASK_KEY_WORDS; w++) {
        VK_PUT(VK_MASK_SEED, key[w]);
    }
}

void vk_masks_seed(vk_masks *masks) {
    if (masks->blocks == 0) {
        masks->blocks = 1;
        VK_ISOLATED(seed(masks->key));
    }
}

const uint32_t *vk_masks_take(vk_masks *masks, size_t words) {
    VK_CHECK(words <= VK_MASKS_MOST);
    vk_masks_seed(masks);
    VK_FLOW(words, .source = VK_MASKS, .to = masks->buffer);
    return masks->buffer;
}

/* Unless q is a power of two, each value is the first digit in base q of a 48-bit fraction. That is
 * within q / 2^50 of uniform. */
void vk_masks_poly(vk_masks *masks, vk_poly *out, uint32_t q) {
    vk_masks_seed(masks);
    if ((q & (q - 1)) == 0) {
        VK_FLOW(VK_TAKEN_WORDS, .source = VK_MASKS, .constant = ~((q - 1) * 0x10001U), .to = out);
    } else {
        VK_FLOW((size_t)3 * VK_TAKEN_WORDS, .source = VK_MASKS, .function = VK_FLOW_RESIDUE,
                .factor = q, .to = out);
    }
}

#endif
