/* Rounding with one secure addition of the shares as they are. It is first-order PINI, since the
 * adder refreshes both operands. A width of 16 bits goes to the gadget that every target has. */
#include "base/target.h"

#ifdef VK_TARGET_RV32_PQ_TWO_SHARE

#include "gadgets/rounding.h"

#include "targets/rv32-pq/two-share/queues.h"

void vk_round(vk_work *work, vk_plane *out, const vk_shared_poly *x, unsigned bits,
              unsigned width) {
    vk_pause(work);
    if (width > VK_CARRY_BIT) {
        vk_round_on_planes(work, out, x, bits, width);
        return;
    }
    for (unsigned i = VK_SHARES; i-- > 0;) {
        VK_FLOW(VK_TAKEN_WORDS, .from = &x->share[i], .constant = ~(uint32_t)VK_OPERAND_BITS,
                VK_AS_OPERAND(i, VK_ADD_HALVES));
    }
    vk_get_numbers(out, width - bits, bits);
}

#endif
