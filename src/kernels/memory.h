/* Wiping, copying and XORing words, and clearing the stack and the registers. */
#ifndef VK_KERNELS_MEMORY_H
#define VK_KERNELS_MEMORY_H

#include "base/shares.h"

void vk_wipe(uint32_t *out, size_t words);
/* Copies upwards, so out may overlap in from below. */
void vk_copy(uint32_t *out, const uint32_t *in, size_t words);
void vk_xor(uint32_t *out, const uint32_t *in, size_t words);

/* Clears what a C function that saw one share, and has just returned, may have left behind. The
 * portable kernels make no claim about transitions, and there it does nothing. */
void vk_flush(void);
/* A deeper flush, on every target: after the entropy callback, and at the end of an operation. */
void vk_scrub(void);

/* Clears the registers before a critical section ends. A hardened target's kernels already have,
 * but for Arm's flag Q, which records any overflow in a sum of products. Their sums should never
 * overflow, but with the flag cleared nothing rests on that. */
#if !defined(VK_SUPPLIES_MEMORY) || defined(VK_HAS_UNITS)
void vk_drop_registers(void);
#elif defined(__ARM_FEATURE_QBIT)
#define vk_drop_registers() __asm__ volatile("msr APSR_nzcvq, %0" : : "r"(0) : "cc", "memory")
#else
#define vk_drop_registers() ((void)0)
#endif

/* Overwrites the few words of stack next to the caller's frame. A vk_scrub written in C has the top
 * of its own frame there, whose padding it cannot reach. */
void vk_cover(void);

#ifdef VK_HAS_UNITS
/* Clears what an operation has left in a target's accelerators. */
void vk_clear_units(void);
/* There a kernel may return before its work is done. A call must not, or a reset could drop it. */
void vk_wait_for_units(void);
#else
#define vk_clear_units() ((void)0)
#define vk_wait_for_units() ((void)0)
#endif

/* The last step of a call that has handled shares. It must run in that call's own frame. */
static inline __attribute__((always_inline)) void vk_clear_stack(void) {
    vk_clear_units();
    vk_scrub();
    vk_cover();
    vk_wait_for_units();
    __asm__ volatile("" ::: "memory"); /* forbids a tail call, which would start from higher up */
}

#endif
