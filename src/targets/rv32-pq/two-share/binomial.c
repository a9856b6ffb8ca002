/* The binomial sampler on the slicer and the tree. The tree refreshes its inputs, so the gadget is
 * first-order PINI. */
#include "base/target.h"

#ifdef VK_TARGET_RV32_PQ_TWO_SHARE

#include "gadgets/binomial.h"

#include "targets/rv32-pq/two-share/queues.h"

/* A batch of 32 fields is 2 eta words, and as many planes. The second half of those count as 1 -
 * bit, in place of -bit. */
void vk_binomial(vk_work *work, vk_noise *out, const vk_stream *in, unsigned eta) {
    (void)work;
    VK_CHECK(eta >= 2 && eta <= 5);
    out->eta = eta;
    for (unsigned i = 0; i < VK_SHARES; i++) {
        VK_FLOW((size_t)VK_BATCHES * 2 * eta, .from = in->share[i], VK_INTO(VK_SHARE_WRITE, i));
        vk_fields_to_planes(i, 2 * eta, 0, 2 * eta);
    }
    VK_REPEAT(VK_BATCHES, {{VK_BINOMIAL_RESET, 1},
                           {VK_BINOMIAL_ADD, eta},
                           {VK_BINOMIAL_ADD_NOT, eta},
                           {VK_BINOMIAL_COPY, VK_NOISE_PLANES}});
    for (unsigned i = 0; i < VK_SHARES; i++) {
        vk_get_planes(out->plane, i, VK_NOISE_PLANES);
    }
}

#endif
