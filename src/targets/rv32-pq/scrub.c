/* How deep the stack is cleared. It is decided here, since only the C compiler knows how it was
 * told to compile the functions marked VK_ONE_SHARE. */
#include "base/target.h"

#ifdef VK_TARGET_RV32_PQ

#include "kernels/memory.h"
#include "targets/rv32-pq/flow.h"

/* The largest optimised frame is about 64 bytes. The rest is room for other compilers and flags,
 * which only matters where another share can follow. */
#ifndef __OPTIMIZE__
#define FLUSHED_BYTES 512
#else
#define FLUSHED_BYTES (64 * VEILKEM_SHARES)
#endif

/* For vk_flush: a multiple of 64. */
__attribute__((used, visibility("hidden"))) const uint32_t vk_flush_depth = FLUSHED_BYTES;

/* Deeper than any operation's frames, with a margin for unoptimised builds. */
enum { SCRUBBED_WORDS = 512, SEED_WORDS = 8 };

__attribute__((noinline)) void vk_scrub(void) {
    uint32_t frames[SCRUBBED_WORDS];
    vk_wipe(frames, SCRUBBED_WORDS);
    vk_flush();
}

/* The seed is from the entropy port alone, and hides the key of the spent masks. Share 0 is left
 * open, as after a reset. */
void vk_clear_units(void) {
#if VEILKEM_SHARES == 2
    VK_REPEAT(1, {{VK_SHARE_WIPE, 1}, {VK_MASK_SEED, SEED_WORDS}});
#endif
}

#endif
