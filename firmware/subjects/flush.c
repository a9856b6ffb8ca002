/* The worst case for the flush of rv32-pq: both shares of a word go to the same register. The
 * library's routines pass many words, so that two shares of one word seldom meet even without it.
 */
#include "subject.h"
#include "targets/rv32-pq/two-share/share.h"

static vk_plane message;

void *message_at;

void leak_init(void) {
    message_at = &message;
}

void leak_setup(uint32_t cls) {
    (void)cls;
}

/* There is no result. */
int leak_check(void) {
    return 0;
}

VK_ONE_SHARE void load_word(const void *job, size_t i) {
    const vk_plane *plane = job;
    __asm__ volatile("lw t3, %0" : : "m"(plane->share[i].word[0]) : "t3");
}

void leak_run(void) {
    vk_on_shares(&message, load_word);
}
