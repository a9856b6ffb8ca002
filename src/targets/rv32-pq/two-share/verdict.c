/* Folding comparisons into a verdict, on the tree and the secure adder. These refresh their inputs,
 * so both gadgets are first-order PINI. */
#include "base/target.h"

#ifdef VK_TARGET_RV32_PQ_TWO_SHARE

#include "gadgets/boolean.h"
#include "gadgets/rounding.h"
#include "targets/rv32-pq/two-share/queues.h"

enum { COUNT_BITS = 4, MOST_COUNTED = (1 << COUNT_BITS) - 1 };

static void invert(vk_plane *x) {
    VK_FLOW(VK_PLANE_WORDS, VK_ALWAYS(UINT32_MAX), .second = &x->share[0], .function = VK_FLOW_XOR,
            .to = &x->share[0]);
}

/* The tree counts the zeros among n planes. That count is at most n, so it is n if it has a one
 * wherever n has. */
static void require_counted(vk_work *work, vk_plane *equal, vk_plane *x, unsigned n) {
    for (unsigned i = 0; i < VK_SHARES; i++) {
        vk_put_planes(x, i, n);
    }
    VK_REPEAT(VK_BATCHES,
              {{VK_BINOMIAL_RESET, 1}, {VK_BINOMIAL_ADD_NOT, n}, {VK_BINOMIAL_COPY, COUNT_BITS}});
    for (unsigned i = 0; i < VK_SHARES; i++) {
        vk_get_planes(x, i, COUNT_BITS);
    }
    for (unsigned b = 0; b < COUNT_BITS; b++) {
        if (n >> b & 1) {
            vk_and(work, equal, equal, &x[b]);
        }
    }
}

void vk_require_zero(vk_work *work, vk_plane *equal, vk_plane *x, unsigned bits) {
    while (bits >= COUNT_BITS) {
        const unsigned n = bits < MOST_COUNTED ? bits : MOST_COUNTED;
        bits -= n;
        require_counted(work, equal, &x[bits], n);
    }
    for (unsigned b = 0; b < bits; b++) {
        invert(&x[b]);
        vk_and(work, equal, equal, &x[b]);
    }
}

/* The adder goes along a chain of words, with the carry of each going into the next.
 *
 * 1. The first sum only makes a carry.
 * 2. That passes through the words of x if all their bits are ones.
 * 3. It then goes into words of ones, and turns them to zeros. These are the inverse of the result,
 *    and each of their bits has random shares. */
void vk_all(vk_work *work, vk_plane *x) {
    vk_pause(work);
    VK_FLOW(2, VK_ALWAYS(UINT32_MAX), VK_INTO(VK_SHARE_ENTER, 0));
    for (unsigned i = 0; i < VK_SHARES; i++) {
        VK_FLOW(VK_PLANE_WORDS, .from = &x->share[i], .paired = true, VK_INTO(VK_SHARE_WRITE, i));
    }
    VK_FLOW(VK_PLANE_WORDS, VK_ALWAYS(UINT32_MAX), .paired = true, VK_INTO(VK_SHARE_ENTER, 1));
    VK_REPEAT(1, {{VK_ADD, 1}, {VK_ADD_CARRY, 2 * VK_PLANE_WORDS}});
    for (unsigned i = 0; i < VK_SHARES; i++) {
        VK_REPEAT(1, {{VK_SHARE_READ, 1 + VK_PLANE_WORDS}}, .share = i);
        VK_FLOW(VK_PLANE_WORDS, VK_OUT_OF(VK_SHARE_READ, i), .to = &x->share[i]);
    }
    invert(x);
}

#endif
