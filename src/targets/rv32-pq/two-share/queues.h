/* Polynomials and planes on their way through the share queues, where the slicer, the tree and the
 * secure adder work on them. A gadget finds the queues empty, and leaves them so. */
#ifndef VK_TARGETS_RV32_PQ_TWO_SHARE_QUEUES_H
#define VK_TARGETS_RV32_PQ_TWO_SHARE_QUEUES_H

#include "kernels/slicing.h"
#include "targets/rv32-pq/flow.h"

/* The accelerators take a polynomial as batches of 32 coefficients: 16 words, or one word of each
 * plane. The lab lowers their number to shorten a leakage test. */
#ifndef VK_BATCHES
#define VK_BATCHES 8
#endif
enum { VK_BATCH_WORDS = 16, VK_TAKEN_WORDS = VK_BATCHES * VK_BATCH_WORDS };

/* The adder takes two coefficients to a word, and keeps the top bit of each half for a carry. */
enum { VK_CARRY_BIT = 15, VK_OPERAND_BITS = 0x7FFF * VK_BOTH };

/* For the sum of two arithmetic shares, each of which is one operand whose other Boolean share is
 * zero. Share 1 enters the queues, and then the instruction add takes share 0. */
#define VK_AS_OPERAND(i, add) VK_INTO((i) == 0 ? (add) : VK_SHARE_ENTER, i)

/* Queues share i of count planes, and takes it back: a word of each plane for each batch. */
VK_INLINE void vk_put_planes(const vk_plane *planes, unsigned i, unsigned count) {
    VK_FLOW((size_t)VK_BATCHES * count, .from = &planes->share[i], .planes = count,
            VK_INTO(VK_SHARE_WRITE, i));
}

VK_INLINE void vk_get_planes(vk_plane *planes, unsigned i, unsigned count) {
    VK_FLOW((size_t)VK_BATCHES * count, VK_OUT_OF(VK_SHARE_READ, i), .to = &planes->share[i],
            .planes = count);
}

/* In the queue of share i, fields of width bits become count of their planes, from first on. */
void vk_fields_to_planes(unsigned i, unsigned width, unsigned first, unsigned count);
/* The way back. The fields' other bits are zero. */
void vk_planes_to_fields(unsigned i, unsigned width, unsigned first, unsigned count);

/* Queues both shares of the numbers on count planes, shifted up by first, as the adder takes them.
 */
void vk_put_numbers(const vk_plane *planes, unsigned first, unsigned count);
/* Takes both shares of the adder's sums, and keeps count of their bits from first on. */
void vk_get_numbers(vk_plane *planes, unsigned first, unsigned count);

#endif
