/* Addition on the secure adder. Planes become words on the way in, two coefficients to a word, and
 * planes again on the way out. The adder refreshes both operands, so each gadget is first-order
 * PINI. */
#include "base/target.h"

#ifdef VK_TARGET_RV32_PQ_TWO_SHARE

#include "gadgets/adder.h"

#include "gadgets/boolean.h"
#include "targets/rv32-pq/two-share/queues.h"
#include "targets/rv32-pq/two-share/share.h"

/* The adder works on words, so each coefficient has 16 bits.
 *
 * - Bit 0 holds the carry in, in both operands. Adding it to itself carries it into bit 1.
 * - Bits 1 to 14 hold up to PART_BITS bits of the number. Longer numbers go in several parts.
 * - The bit above those is zero. It takes the carry out, so nothing reaches the neighbour. */
enum { PART_BITS = VK_SLICE_PLANES - 2, EITHER_SHARE = 3 };

/* Bit i of shares is set if share i counts; the others count as zero. */
typedef struct {
    const vk_plane *planes;
    unsigned shares;
} operand;

typedef struct {
    operand x, y;
    const vk_plane *carry;
    unsigned bits;
} addition;

/* From a word of one plane to the same word of the next. */
enum { PLANE_STRIDE = sizeof(vk_plane) / sizeof(uint32_t) };

VK_INLINE const uint32_t *words_of(const vk_plane *planes, size_t i) {
    return (const uint32_t *)planes + i * VK_PLANE_WORDS;
}

/* Fills the slicer above the carry's plane: count planes from memory, and then zeros. */
VK_INLINE void put_planes(const uint32_t *word, unsigned count) {
    VK_UNROLL
    for (size_t b = 0; b < VK_SLICE_PLANES - 1; b++) {
        VK_DO(VK_SLICE_WRITE_PLANE, b < count ? word[b * PLANE_STRIDE] : 0, 0);
    }
}

/* Queues share i of both operands, by way of the core. The slicer turns planes into words, a batch
 * at a time. The adder wants the words of x and y in turn, so those of x wait until the slicer has
 * y. */
VK_ONE_SHARE void put_operands(const void *job, size_t i) {
    const addition *part = job;
    const unsigned x_bits = part->x.shares >> i & 1 ? part->bits : 0;
    const unsigned y_bits = part->y.shares >> i & 1 ? part->bits : 0;
    const uint32_t *x = words_of(part->x.planes, i);
    const uint32_t *y = words_of(part->y.planes, i);
    const uint32_t *carry = words_of(part->carry, i);
    VK_DO(VK_SLICE_RESET, VK_SLICE_PLANES, 0);
    for (size_t batch = 0; batch < VK_BATCHES; batch++) {
        uint32_t words[VK_BATCH_WORDS];
        VK_DO(VK_SLICE_WRITE_PLANE, carry[batch], 0);
        put_planes(&x[batch], x_bits);
        VK_UNROLL
        for (size_t w = 0; w < VK_BATCH_WORDS; w++) {
            words[w] = VK_ASK(VK_SLICE_READ_WORD, 0, 0);
        }
        VK_DO(VK_SLICE_WRITE_PLANE, carry[batch], 0);
        put_planes(&y[batch], y_bits);
        VK_UNROLL
        for (size_t w = 0; w < VK_BATCH_WORDS; w++) {
            VK_DO(VK_SHARE_WRITE, words[w], 0);
            VK_DO(VK_SHARE_WRITE, VK_ASK(VK_SLICE_READ_WORD, 0, 0), 0);
        }
    }
}

/* Takes the planes of a part's sum, and the carry's plane above them. */
static void get_sum(vk_plane *sum, vk_plane *carry, unsigned count) {
    for (unsigned i = 0; i < VK_SHARES; i++) {
        vk_fields_to_planes(i, VK_SLICE_PLANES, 1, count + 1);
        for (size_t batch = 0; batch < VK_BATCHES; batch++) {
            VK_FLOW(count, VK_OUT_OF(VK_SHARE_READ, i), .to = &sum->share[i].word[batch],
                    .planes = count);
            VK_FLOW(1, VK_OUT_OF(VK_SHARE_READ, i), .to = &carry->share[i].word[batch]);
        }
    }
}

/* sum = x + y, with the carry out in the gate. sum may be either operand, or null. */
static void add(vk_work *work, vk_plane *sum, operand x, operand y, unsigned bits) {
    vk_plane *carry = &work->gate->carry;
    vk_plane_wipe(carry);
    for (unsigned low = 0; low < bits; low += PART_BITS) {
        const unsigned count = bits - low < PART_BITS ? bits - low : PART_BITS;
        const addition part = {
            {&x.planes[low], x.shares}, {&y.planes[low], y.shares}, carry, count};
        vk_on_shares(&part, put_operands);
        VK_REPEAT(VK_BATCHES, {{VK_ADD, VK_BATCH_WORDS}});
        if (sum != NULL) {
            get_sum(&sum[low], carry, count);
        } else {
            vk_get_numbers(carry, 1 + count, 1);
        }
    }
}

typedef struct {
    vk_plane *y, *carry;
    const vk_plane *x;
} full_addition;

VK_ONE_SHARE void put_terms(const void *job, size_t i) {
    const full_addition *planes = job;
    for (size_t w = 0; w < VK_BATCHES; w++) {
        VK_DO(VK_SHARE_WRITE, planes->x->share[i].word[w], 0);
        VK_DO(VK_SHARE_WRITE, planes->y->share[i].word[w], 0);
        VK_DO(VK_SHARE_WRITE, planes->carry->share[i].word[w], 0);
    }
}

VK_ONE_SHARE void get_sums(const void *job, size_t i) {
    vk_plane *sum = ((const full_addition *)job)->y;
    vk_plane *carry = ((const full_addition *)job)->carry;
    for (size_t w = 0; w < VK_BATCHES; w++) {
        sum->share[i].word[w] = VK_ASK(VK_SHARE_READ, 0, 0);
        carry->share[i].word[w] = VK_ASK(VK_SHARE_READ, 0, 0);
    }
}

void vk_full_adder(vk_work *work, vk_plane *y, const vk_plane *x) {
    const full_addition planes = {y, &work->gate->carry, x};
    vk_on_shares(&planes, put_terms);
    /* Of the count of three bits, the lowest bit is their sum and the next is their carry. */
    VK_REPEAT(VK_BATCHES, {{VK_BINOMIAL_RESET, 1}, {VK_BINOMIAL_ADD, 3}, {VK_BINOMIAL_COPY, 2}});
    vk_on_shares(&planes, get_sums);
}

void vk_add(vk_work *work, vk_plane *y, const vk_plane *x, unsigned bits) {
    add(work, y, (operand){x, EITHER_SHARE}, (operand){y, EITHER_SHARE}, bits);
}

/* Each arithmetic share is one operand, whose other Boolean share counts as zero. */
void vk_a2b(vk_work *work, vk_plane *x, unsigned bits) {
    add(work, x, (operand){x, 1U << 0}, (operand){x, 1U << 1}, bits);
}

void vk_a2b_upper(vk_work *work, vk_plane *x, unsigned bits, unsigned dropped) {
    (void)dropped; /* a word-wide adder makes them at no cost */
    vk_a2b(work, x, bits);
}

void vk_overflows(vk_work *work, vk_plane *out, vk_plane *x, const vk_plane *addend,
                  unsigned bits) {
    add(work, NULL, (operand){x, EITHER_SHARE}, (operand){addend, 1U << 0}, bits);
    vk_plane_copy(out, &work->gate->carry);
}

#endif
