/* Checksums, comparisons, ranges and stuck words, in the stream unit. The core gets the verdict. */
#include "base/target.h"

#ifdef VK_TARGET_RV32_PQ

#include "kernels/bytes.h"
#include "kernels/checking.h"
#include "targets/rv32-pq/flow.h"

#define HOLDS(...) (VK_AWAIT(__VA_ARGS__, .sink = VK_TO_COMPARISON) == 1)

void vk_checksum(uint32_t *sum, const uint32_t *in, size_t words) {
    VK_FLOW(words, .from = in, .function = VK_FLOW_CHECKSUM, .to = sum);
}

bool vk_checksum_holds(const uint32_t *sum, const uint32_t *in, size_t words) {
    return HOLDS(words, .from = in, .function = VK_FLOW_CHECKSUM, .second = sum);
}

bool vk_same_bytes(const void *a, const void *b, size_t size) {
    if (((uintptr_t)a | (uintptr_t)b | size) % 4 != 0) {
        return vk_portable_same_bytes(a, b, size);
    }
    return HOLDS(size / 4, .from = a, .second = b);
}

bool vk_all_below(const vk_poly *x, uint32_t bound) {
    return HOLDS(VK_POLY_WORDS, .from = x, .function = VK_FLOW_TOO_LARGE, .factor = bound);
}

bool vk_all_equal(const uint32_t *in, size_t words) {
    return HOLDS(words - 1, .from = in, .second = in + 1);
}

#endif
