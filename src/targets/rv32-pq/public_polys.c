/* Rejection sampling and decompression, in the stream unit. */
#include "base/target.h"

#ifdef VK_TARGET_RV32_PQ

#include "kernels/public_polys.h"
#include "targets/rv32-pq/flow.h"

uint16_t *vk_keep_residues(uint16_t *next, const uint16_t *end, vk_sampler *scratch) {
    enum { CANDIDATES = VK_BLOCK_WORDS / VK_GROUP_WORDS * VK_GROUP_CANDIDATES };
    const uintptr_t stop =
        VK_AWAIT(CANDIDATES, .from = scratch->block, .width = 12, .function = VK_FLOW_SAMPLE,
                 .factor = VK_PUBLIC_Q, .to = next, .constant = (uint32_t)(uintptr_t)end);
    return next + (stop - (uintptr_t)next) / sizeof *next;
}

void vk_decompress(vk_poly *out, const uint8_t *in, unsigned bits) {
    VK_FLOW(VK_POLY_WORDS, .from = in, .unaligned = true, .width = bits,
            .function = VK_FLOW_SCALE_16, .factor = (uint32_t)VK_PUBLIC_Q << (16 - bits),
            .constant = 1U << 15, .to = out);
}

#endif
