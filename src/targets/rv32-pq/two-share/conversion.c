/* From noise on planes to arithmetic shares, on the secure adder. That refreshes its inputs, so
 * each gadget is first-order PINI. */
#include "base/target.h"

#ifdef VK_TARGET_RV32_PQ_TWO_SHARE

#include "targets/rv32-pq/two-share/conversion.h"

#include "gadgets/binomial.h"
#include "kernels/memory.h"
#include "targets/rv32-pq/two-share/queues.h"

/* B2A after Coron, Grossschaedl and Vadnala. The planes hold v, which is the value plus an offset.
 *
 * 1. u is a fresh mask, and share 1 of the result is -offset - u modulo q. Share 0 must then be
 *    v + u modulo q.
 * 2. The secure adder computes t = v + u + 2^15 - q on Boolean shares. As v + u < 2q, bit 15 of t
 *    is set exactly if v + u has reached q, and then the lower 15 bits are v + u - q.
 * 3. A second addition puts q back where that bit is clear. If q is a power of two, cutting off
 *    the upper bits does as well.
 * 4. The result is uniform because u is, so its two Boolean shares may be XORed together.
 *
 * This does the first two steps, and leaves t in the queues. */
static void add_mask(vk_work *work, vk_poly *last_share, vk_small_number in, uint32_t q) {
    vk_poly *u = last_share;
    vk_masks_poly(work->masks, u, q);
    vk_put_numbers(in.planes, 0, in.count);
    VK_FLOW(VK_TAKEN_WORDS, .from = u, .function = VK_FLOW_SCALE_16, .factor = 1U << 16,
            .constant = ((1U << VK_CARRY_BIT) - q) << 16, VK_INTO(VK_ADD_HALVES, 1));
    VK_FLOW(VK_TAKEN_WORDS, VK_ALWAYS((q - in.offset) * VK_BOTH), .second = u,
            .function = VK_FLOW_SUBTRACT, .factor = q, .to = last_share);
}

/* XORs the Boolean shares of the sum. The bits that are not kept would tell about v. The first
 * share loses them on its way to memory, so they never meet those of the second. */
static void unmask_sum(vk_poly *out, uint32_t kept) {
    vk_wipe(out->word, VK_POLY_WORDS);
    VK_FLOW(VK_TAKEN_WORDS, VK_OUT_OF(VK_SHARE_READ, 1), .constant = ~kept, .to = out);
    VK_FLOW(VK_TAKEN_WORDS, VK_OUT_OF(VK_SHARE_READ, 0), .second = out, .function = VK_FLOW_XOR,
            .constant = ~kept, .to = out);
}

void vk_small_to_poly(vk_work *work, vk_shared_poly *out, vk_small_number in, uint32_t q) {
    add_mask(work, &out->share[1], in, q);
    VK_REPEAT(VK_BATCHES, {{VK_ADD_CORRECTION, VK_BATCH_WORDS}}, .share = 1, .rs2 = q);
    unmask_sum(&out->share[0], VK_OPERAND_BITS);
}

static vk_small_number number_of(const vk_noise *noise) {
    return (vk_small_number){noise->plane, noise->eta > 3 ? 4 : 3, noise->eta};
}

void vk_noise_to_poly(vk_work *work, vk_shared_poly *out, const vk_noise *noise, uint32_t q) {
    vk_small_to_poly(work, out, number_of(noise), q);
}

void vk_noise_to_binary_poly(vk_work *work, vk_shared_poly *out, const vk_noise *noise,
                             uint32_t q) {
    add_mask(work, &out->share[1], number_of(noise), q);
    unmask_sum(&out->share[0], (q - 1) * VK_BOTH);
}

#endif
