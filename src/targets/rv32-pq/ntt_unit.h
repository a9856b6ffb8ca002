/* The NTT unit, for the kernels that use it. docs/ntt-unit.md is its manual.
 *
 * Every access waits for those before it, and reading a cell clears it. So a kernel that takes all
 * that it fed leaves nothing behind, except in the factor. */
#ifndef VK_TARGETS_RV32_PQ_NTT_UNIT_H
#define VK_TARGETS_RV32_PQ_NTT_UNIT_H

#include "kernels/portable/isolate.h"
#include "kernels/portable/words.h"

typedef struct {
    uint32_t modulus, inverse, shape, command, cursor, factor, high, tag;
    uint32_t one, add_one, pair, add_pair, product, add_product, table;
} vk_unit_registers;

#define VK_UNIT ((volatile vk_unit_registers *)0x1B100000)

enum { VK_UNIT_FORWARD = 1, VK_UNIT_INVERSE = 2 };

/* The factor by which the unit multiplies with x: 2^24 x mod q. For constants. */
#define VK_UNIT_FACTOR(x, q) ((uint32_t)(((uint64_t)(x) << 24) % (q)))

/* A ring modulo X^n + 1. Its table has 2^layers entries, and starts at entry 2^layers: so the
 * library's rings, which all differ in their layers, lie side by side. */
typedef struct {
    uint32_t q, inverse; /* -1 / q mod 2^24 */
    uint32_t shape, entries;
    uint32_t one, root; /* as factors; root has order 2 entries */
} vk_unit_ring;

#define VK_UNIT_RING(q, inverse, log_n, layers, root)                                              \
    {                                                                                              \
        (q), (inverse), (log_n) | ((log_n) - (layers)) << 5 | 1U << (16 + (layers)),               \
            1U << (layers), VK_UNIT_FACTOR(1, q), VK_UNIT_FACTOR(root, q)                          \
    }

/* Selects the ring and the factor, with the cursor at zero. The table is computed if the unit's tag
 * does not list it, which is once after a reset. */
void vk_unit_begin(const vk_unit_ring *ring, uint32_t factor);

/* The count after this one, where counting goes in bit-reversed order below the power of two n. It
 * adds one at the top bit, and lets the carry run downwards. */
VK_INLINE size_t vk_next_reversed(size_t count, size_t n) {
    size_t bit = n >> 1;
    for (; count & bit; bit >>= 1) {
        count ^= bit;
    }
    return count | bit;
}

enum { VK_UNIT_RUN = 32 }; /* words in one turn of a loop */

/* Moves so many words, a multiple of VK_UNIT_RUN. A step of 0 is
 * for a port. Loads run one ahead, so that no store waits for its load, or for the store before. */
VK_INLINE void vk_unit_move(volatile uint32_t *to, size_t to_step, const volatile uint32_t *from,
                            size_t from_step, size_t words) {
    for (size_t runs = words / VK_UNIT_RUN; runs > 0; runs--) {
        uint32_t next = *from;
        VK_UNROLL
        for (size_t w = 0; w < VK_UNIT_RUN; w++) {
            const uint32_t word = next;
            if (w + 1 < VK_UNIT_RUN) {
                next = from[(w + 1) * from_step];
            }
            to[w * to_step] = word;
        }
        from += VK_UNIT_RUN * from_step;
        to += VK_UNIT_RUN * to_step;
    }
}

/* These see one share and do not flush: they are for the inside of an isolated function. */

void vk_unit_feed(volatile uint32_t *port, const uint32_t *in, size_t words);
void vk_unit_take(uint32_t *out, const volatile uint32_t *port, size_t words);

#endif
