/* Unmasking a ciphertext or a public key: all its planes at once, and then through the slicer. */
#include "base/target.h"

#ifdef VK_TARGET_RV32_PQ_TWO_SHARE

#include "gadgets/boolean.h"
#include "kernels/bytes.h"
#include "kernels/packing.h"
#include "targets/rv32-pq/two-share/queues.h"

/* As vk_unmask does for one plane: a refresh, and then the XOR of the shares. */
static void unmask_into_queue(vk_work *work, const vk_plane *x, unsigned bits) {
    const size_t words = (size_t)VK_BATCHES * bits;
    uint32_t *first = VK_TAKE(work, uint32_t, words);
    uint32_t *mask = VK_TAKE(work, uint32_t, words);
    uint32_t *second = VK_TAKE(work, uint32_t, words);
    VK_FLOW(words, VK_OUT_OF(VK_MASK_READ, 0), .to = mask);
    for (unsigned i = 0; i < VK_SHARES; i++) {
        VK_FLOW(words, .from = &x->share[i], .planes = bits, .second = mask,
                .function = VK_FLOW_XOR, .to = i == 0 ? first : second);
    }
    VK_FLOW(words, .from = first, .second = second, .function = VK_FLOW_XOR,
            VK_INTO(VK_SHARE_WRITE, 0));
    vk_release(work, first);
}

void vk_unmask_packed(vk_work *work, uint8_t *out, const vk_plane *x, unsigned bits) {
    const bool slicer_packs = bits % 2 == 0 && bits <= 10 && (uintptr_t)out % 4 == 0;
    vk_pause(work);
    unmask_into_queue(work, x, bits);
    if (slicer_packs) {
        vk_planes_to_fields(0, bits, 0, bits);
        VK_FLOW((size_t)VK_BATCHES * bits, VK_OUT_OF(VK_SHARE_READ, 0), .to = out);
        return;
    }
    vk_poly *values = VK_TAKE(work, vk_poly, 1);
    vk_planes_to_fields(0, VK_SLICE_PLANES, 0, bits);
    VK_FLOW(VK_TAKEN_WORDS, VK_OUT_OF(VK_SHARE_READ, 0), .to = values);
    vk_leave(work);
    vk_pack(out, values, bits);
    vk_enter(work);
    vk_release(work, values);
}

#endif
