#include "base/target.h"

#ifdef VK_TARGET_RV32_PQ

#include "targets/rv32-pq/ntt_unit.h"

/* x y / 2^24 modulo q, by way of cell 0. If both are in the form of factors, so is the result. */
static uint32_t product(uint32_t x, uint32_t y) {
    VK_UNIT->cursor = 0;
    VK_UNIT->factor = x;
    VK_UNIT->one = y;
    VK_UNIT->cursor = 0;
    return VK_UNIT->one;
}

/* Entry k of the table is root^BitRev(k). The table is made in runs of VK_UNIT_RUN entries, and
 * entry j of run r has the exponent BitRev(j) * runs + BitRev(r).
 *
 * 1. Squaring gives step = root^runs. Its powers, in bit-reversed order, are run 0.
 * 2. Taking the runs in bit-reversed order raises every exponent by one each time. So each run is
 *    the one before, passed through the unit's cells with root as the factor. */
__attribute__((noinline)) static void fill_table(const vk_unit_ring *ring, uint32_t tag) {
    const size_t runs = ring->entries / VK_UNIT_RUN;
    uint32_t run[VK_UNIT_RUN];
    uint32_t step = ring->root;
    for (size_t exponent = 1; exponent < runs; exponent <<= 1) {
        step = product(step, step);
    }
    uint32_t power = ring->one;
    for (size_t left = VK_UNIT_RUN, at = 0; left > 0; left--) {
        run[at] = power;
        power = product(step, power);
        at = vk_next_reversed(at, VK_UNIT_RUN);
    }
    VK_UNIT->factor = ring->root;
    for (size_t left = runs, at = 0; left > 0; left--, at = vk_next_reversed(at, runs)) {
        VK_UNIT->cursor = ring->entries + at * VK_UNIT_RUN;
        vk_unit_feed(&VK_UNIT->table, run, VK_UNIT_RUN);
        VK_UNIT->cursor = 0;
        vk_unit_feed(&VK_UNIT->one, run, VK_UNIT_RUN);
        VK_UNIT->cursor = 0;
        vk_unit_take(run, &VK_UNIT->one, VK_UNIT_RUN);
    }
    VK_UNIT->tag = tag | ring->entries;
}

void vk_unit_begin(const vk_unit_ring *ring, uint32_t factor) {
    const uint32_t tag = VK_UNIT->tag;
    VK_UNIT->modulus = ring->q;
    VK_UNIT->inverse = ring->inverse;
    if ((tag & ring->entries) == 0) {
        fill_table(ring, tag);
    }
    VK_UNIT->shape = ring->shape;
    VK_UNIT->factor = factor;
}

void vk_unit_feed(volatile uint32_t *port, const uint32_t *in, size_t words) {
    vk_unit_move(port, 0, in, 1, words);
}

void vk_unit_take(uint32_t *out, const volatile uint32_t *port, size_t words) {
    vk_unit_move(out, 1, port, 0, words);
}

#endif
