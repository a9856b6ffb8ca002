/* Checksums, ranges and stuck words, in the stream unit. Only the verdict reaches the core. */
#include "base/target.h"

#ifdef VK_TARGET_RV32_PQ

#include "kernels/bytes.h"
#include "kernels/checking.h"
#include "targets/rv32-pq/flow.h"

void vk_checksum(uint32_t *sum, const uint32_t *in, size_t words) {
    VK_FLOW(words, .from = in, .function = VK_FLOW_CHECKSUM, .to = sum);
}

bool vk_checksum_holds(const uint32_t *sum, const uint32_t *in, size_t words) {
    return VK_FLOW(words, .from = in, .function = VK_FLOW_CHECKSUM, .second = sum,
                   .sink = VK_COMPARISON) == 1;
}

bool vk_all_below(const vk_poly *x, uint32_t bound) {
    return VK_FLOW(VK_POLY_WORDS, .from = x, .function = VK_FLOW_TOO_LARGE, .factor = bound,
                   .sink = VK_COMPARISON) == 1;
}

bool vk_all_equal(const uint32_t *in, size_t words) {
    return VK_FLOW(words - 1, .from = in, .second = in + 1, .sink = VK_COMPARISON) == 1;
}

#endif
