/* From noise on planes to arithmetic shares, on the secure adder. That refreshes its inputs, so
 * each gadget is first-order PINI. */
#include "base/target.h"

#ifdef VK_TARGET_RV32_PQ_TWO_SHARE

#include "targets/rv32-pq/two-share/conversion.h"

#include "gadgets/binomial.h"
#include "kernels/memory.h"
#include "kernels/slicing.h"
#include "targets/rv32-pq/two-share/slicer.h"
#include "targets/rv32-pq/two-share/sums.h"

/* B2A after Coron, Grossschaedl and Vadnala. The planes hold v, which is the value plus an offset.
 *
 * 1. Share 1 of the result is a fresh mask a. Share 0 must then be v + u modulo q, where u is
 *    -offset - a modulo q.
 * 2. The secure adder computes t = v + u + 2^15 - q on Boolean shares. As v + u < 2q, bit 15 of t
 *    is set exactly if v + u has reached q, and then the lower 15 bits are v + u - q.
 * 3. A second addition puts q back where that bit is clear. If q is a power of two, cutting off
 *    the upper bits does as well.
 * 4. The result is uniform because a is, so its two Boolean shares may be XORed together.
 *
 * Two coefficients go to a word, with 15 bits each and one for a carry. */
typedef struct {
    vk_shared_poly *out;
    vk_small_number in;
    uint32_t q;
} conversion;

/* Queues v and u + 2^15 - q. The second operand comes from a alone, so its share 0 is zero.
 *
 * rest is 2^15 + q - offset - a. If its bit 15 is set, u is q - offset - a, and q must come off
 * rest. Otherwise u is greater by q, and rest is already right. */
VK_ONE_SHARE void put_noise(const void *job, size_t i) {
    const conversion *task = job;
    const uint32_t q = task->q;
    const uint32_t start = ((1U << VK_CARRY_BIT) + q - task->in.offset) * VK_BOTH;
    const unsigned planes = task->in.count;
    const uint32_t *noise = vk_words_of(task->in.planes, i);
    const uint32_t *a = task->out->share[1].word;
    VK_PUT(VK_SLICE_RESET, VK_SLICE_PLANES);
    for (size_t batch = 0; batch < VK_BATCHES; batch++, a += VK_BATCH_WORDS) {
        if (planes > VK_NOISE_PLANES) {
            vk_slicer_put_planes(&noise[batch], planes, VK_SLICE_PLANES);
        } else {
            vk_slicer_put_planes(&noise[batch], planes, VK_NOISE_PLANES);
            vk_slicer_put_planes(NULL, 0, VK_SLICE_PLANES - VK_NOISE_PLANES);
        }
        if (i == 0) {
            VK_UNROLL
            for (size_t w = 0; w < VK_BATCH_WORDS; w++) {
                VK_PUT(VK_SHARE_WRITE, VK_GET(VK_SLICE_READ_WORD));
                VK_DO(VK_SHARE_WRITE);
            }
        } else {
            VK_UNROLL
            for (size_t w = 0; w < VK_BATCH_WORDS; w++) {
                const uint32_t rest = start - a[w];
                VK_PUT(VK_SHARE_WRITE, VK_GET(VK_SLICE_READ_WORD));
                VK_PUT(VK_SHARE_WRITE, rest - (rest >> VK_CARRY_BIT & VK_BOTH) * q);
            }
        }
    }
}

/* The operands of t + q where the top bit of t is clear, and of t + 0 elsewhere. Inverting share 0
 * of that bit inverts the bit. Each share times q is then 0 or q, and their XOR is the bit times
 * q. */
static void put_correction(uint32_t q) {
    for (size_t i = VK_SHARES; i-- > 0;) {
        vk_open(i);
        VK_FLOW(VK_TAKEN_WORDS, .source = VK_QUEUE, .function = VK_FLOW_SPLIT,
                .factor = i == 0 ? q | 1U << 16 : q, .constant = VK_CARRY_BITS, .sink = VK_QUEUE,
                .partner = VK_THEN_SECOND);
    }
}

/* XORs the Boolean shares of the sum. The bits that are not kept would tell about v. The first
 * share loses them on its way to memory, so they never meet those of the second. */
static void unmask_sum(vk_poly *out, uint32_t kept) {
    vk_wipe(out->word, VK_POLY_WORDS);
    vk_open(1);
    VK_FLOW(VK_TAKEN_WORDS, .source = VK_QUEUE, .constant = ~kept, .to = out);
    vk_open(0);
    VK_FLOW(VK_TAKEN_WORDS, .source = VK_QUEUE, .second = out, .function = VK_FLOW_XOR,
            .constant = ~kept, .to = out);
}

static void add_mask(vk_work *work, const conversion *task) {
    vk_masks_poly(work->masks, &task->out->share[1], task->q);
    vk_on_shares(task, put_noise);
    vk_sums_add(VK_BATCHES);
}

void vk_small_to_poly(vk_work *work, vk_shared_poly *out, vk_small_number in, uint32_t q) {
    add_mask(work, &(conversion){out, in, q});
    put_correction(q);
    vk_sums_add(VK_BATCHES);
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
    add_mask(work, &(conversion){out, number_of(noise), q});
    unmask_sum(&out->share[0], (q - 1) * VK_BOTH);
}

#endif
