/* The secure adder on a whole polynomial, two coefficients to a word. The mask source must be
 * seeded. */
#ifndef VK_TARGETS_RV32_PQ_TWO_SHARE_SUMS_H
#define VK_TARGETS_RV32_PQ_TWO_SHARE_SUMS_H

#include "targets/rv32-pq/two-share/share.h"

/* Multiplying by VK_BOTH puts a value into both halves of a word. Operands keep the top bit of each
 * half free for a carry. */
enum { VK_BOTH = 0x10001, VK_CARRY_BIT = 15, VK_OPERAND_BITS = 0x7FFF * VK_BOTH };
#define VK_CARRY_BITS (~(uint32_t)VK_OPERAND_BITS)

/* Adds the queued operands two by two, 16 pairs for each batch. The sums take their place. */
void vk_sums_add(size_t batches);

/* Takes the sums, and keeps count of their planes from first on in out. The plane above those goes
 * to above, unless that is null. */
void vk_sums_slice(vk_plane *out, unsigned first, unsigned count, vk_plane *above);

/* For the sum of two arithmetic shares. Each is one operand, whose other Boolean share is zero:
 * share 0 sends x0 and 0, and share 1 sends 0 and x1. */
VK_INLINE vk_flow_partner vk_as_arithmetic(size_t i) {
    return i == 0 ? VK_THEN_ZERO : VK_AFTER_ZERO;
}

#endif
