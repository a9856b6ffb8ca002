/* What the checks for faults compute. Each answer is public, so a caller must ask only what has one
 * answer for every secret when there is no fault. */
#ifndef VK_KERNELS_CHECKING_H
#define VK_KERNELS_CHECKING_H

#include "base/shares.h"

/* A checksum of 4 n words. A change of any one word always shows, and other damage passes about
 * once in 2^32. It finds accidents, not forgeries. The sum is as secret as the words. */
void vk_checksum(uint32_t *sum, const uint32_t *in, size_t words);
bool vk_checksum_holds(const uint32_t *sum, const uint32_t *in, size_t words);

/* Whether two copies of one share, or of public bytes, are the same. Any alignment. */
bool vk_same_bytes(const void *a, const void *b, size_t size);
/* The portable form, for the alignments that a target's own leaves out. */
bool vk_portable_same_bytes(const void *a, const void *b, size_t size);

/* Whether every coefficient is below bound <= 2^15. */
bool vk_all_below(const vk_poly *x, uint32_t bound);

#endif
