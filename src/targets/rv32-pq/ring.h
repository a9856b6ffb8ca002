/* The ring unit, for the kernels that use it. docs/ring-unit.md is its manual.
 *
 * Taking a polynomial clears it, so a kernel that takes what it has fed leaves nothing behind. */
#ifndef VK_TARGETS_RV32_PQ_RING_H
#define VK_TARGETS_RV32_PQ_RING_H

#include "targets/rv32-pq/flow.h"

/* A job is one of the first six, perhaps with VK_RING_WIDE and so many VK_RING_QUARTER. */
enum {
    VK_RING_FORWARD,
    VK_RING_SIGNED,
    VK_RING_INVERSE,
    VK_RING_PRODUCT,
    VK_RING_ADD_PRODUCT,
    VK_RING_LIFT,
    VK_RING_WIDE = 8,
    VK_RING_QUARTER = 16
};

/* The ends at the unit, as members of a flow. */
#define VK_FEEDING(the_job) .sink = VK_TO_RING, .job = (the_job)
#define VK_TAKING(the_job) .source = VK_FROM_RING, .job = (the_job)

/* The job for term j of a sum of products. */
VK_INLINE unsigned vk_ring_term(size_t j) {
    return j == 0 ? VK_RING_PRODUCT : VK_RING_ADD_PRODUCT;
}

#endif
