/* The masked AND, in the binomial tree. gadgets/adder.c needs no other gate here. */
#include "base/target.h"

#ifdef VK_TARGET_RV32_PQ_TWO_SHARE

#include "kernels/gates.h"
#include "targets/rv32-pq/two-share/share.h"
#include "targets/rv32-pq/two-share/tree.h"

/* The carry of x + y is x & y. The tree gives their sum first, and the last flows drop it. */
void vk_and_gate(vk_gate *gate, vk_plane *out, const vk_plane *x, const vk_plane *y,
                 const uint32_t *masks) {
    (void)gate;
    (void)masks; /* taking them has seeded the mask source */
    for (size_t i = VK_SHARES; i-- > 0;) {
        vk_open(i);
        VK_FLOW(VK_BATCHES, .from = &x->share[i], .second = &y->share[i], .sink = VK_QUEUE,
                .partner = VK_THEN_SECOND);
    }
    vk_tree_add(2);
    for (size_t i = VK_SHARES; i-- > 0;) {
        vk_open(i);
        VK_FLOW((size_t)2 * VK_BATCHES, .source = VK_QUEUE, .function = VK_FLOW_ODD,
                .to = &out->share[i]);
    }
}

#endif
