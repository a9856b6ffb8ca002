/* Wiping, copying and XORing words, in the stream unit. */
#include "base/target.h"

#ifdef VK_TARGET_RV32_PQ

#include "kernels/memory.h"
#include "targets/rv32-pq/flow.h"

/* Only a wipe can be longer than a flow: it may be of all the memory that a caller has given. */
void vk_wipe(uint32_t *out, size_t words) {
    for (; __builtin_expect(words > VK_FLOW_MOST_STEPS, 0); words -= VK_FLOW_MOST_STEPS) {
        VK_FLOW(VK_FLOW_MOST_STEPS, .from = out, .function = VK_FLOW_WIPE);
        out += VK_FLOW_MOST_STEPS;
    }
    VK_FLOW(words, .from = out, .function = VK_FLOW_WIPE);
}

void vk_copy(uint32_t *out, const uint32_t *in, size_t words) {
    VK_FLOW(words, .from = in, .to = out);
}

void vk_xor(uint32_t *out, const uint32_t *in, size_t words) {
    VK_FLOW(words, .from = in, .second = out, .function = VK_FLOW_XOR, .to = out);
}

void vk_wait_for_units(void) {
    (void)VK_AWAIT(0);
}

/* The registers are clean already. But an interrupt would have to wait for the flows that a section
 * has left behind, so they count as a part of it. */
void vk_drop_registers(void) {
    vk_wait_for_units();
}

#endif
