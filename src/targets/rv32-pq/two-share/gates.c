/* The masked AND, in the binomial tree. gadgets/adder.c needs no other gate here. */
#include "base/target.h"

#ifdef VK_TARGET_RV32_PQ_TWO_SHARE

#include "kernels/gates.h"
#include "targets/rv32-pq/two-share/queues.h"

/* x & y is the second bit of x + y. The tree refreshes both, and draws its own masks. */
void vk_and_gate(vk_gate *gate, vk_plane *out, const vk_plane *x, const vk_plane *y,
                 const uint32_t *masks) {
    (void)gate;
    (void)masks;
    for (unsigned i = 0; i < VK_SHARES; i++) {
        VK_FLOW(VK_BATCHES, .from = &x->share[i], .second = &y->share[i], .paired = true,
                VK_INTO(VK_SHARE_WRITE, i));
    }
    VK_REPEAT(VK_BATCHES, {{VK_BINOMIAL_RESET, 1},
                           {VK_BINOMIAL_ADD, 2},
                           {VK_BINOMIAL_DROP, 1},
                           {VK_BINOMIAL_COPY, 1}});
    for (unsigned i = 0; i < VK_SHARES; i++) {
        VK_FLOW(VK_BATCHES, VK_OUT_OF(VK_SHARE_READ, i), .to = &out->share[i]);
    }
}

#endif
