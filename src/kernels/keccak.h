/* The Keccak permutation, public and masked, and the way into and out of its state. */
#ifndef VK_KERNELS_KECCAK_H
#define VK_KERNELS_KECCAK_H

#include "base/shares.h"

enum { VK_KECCAK_WORDS = 50, VK_KECCAK_ROUNDS = 24 };

/* Lane (x, y) has its even bits in word 10x + 2y, and its odd bits in the next. */
typedef struct {
    uint32_t word[VK_KECCAK_WORDS];
} vk_keccak;

typedef struct {
    vk_keccak share[VK_SHARES];
    vk_keccak before_chi[VK_SHARES]; /* working memory of the rounds */
} vk_shared_keccak;

/* The constants of iota, even bits first. */
extern const uint32_t vk_keccak_iota[VK_KECCAK_ROUNDS][2];

/* XORs into, and reads from, bytes at .. at + size of the state in the order of FIPS 202. Where
 * there are several shares, a secret must come in whole words. */
void vk_keccak_absorb(vk_keccak *state, size_t at, const uint8_t *in, size_t size);
void vk_keccak_squeeze(uint8_t *out, const vk_keccak *state, size_t at, size_t size);

/* Keccak-f[1600] of a public state, or of the only share of a one-share build. */
void vk_keccak_f(vk_keccak *state);

#if VEILKEM_SHARES == 2
/* One or more rounds of Keccak-f from round first on, with chi as Toffoli gates; one mask. Rounds
 * go back and forth between the two halves of the state, so an odd number ends in before_chi. The
 * sharing must be uniform, and stays so. Sees two shares. */
void vk_keccak_pair(vk_shared_keccak *state, const uint32_t *mask, size_t first, size_t rounds);
#elif VEILKEM_SHARES > 2
enum { VK_KECCAK_ROWS = 10, VK_KECCAK_ROW_MASKS = 5 * VK_PAIRS };

/* Theta, rho and pi of each share in turn, into before_chi. */
void vk_keccak_mix(vk_shared_keccak *state);
/* Chi of an even number of rows of before_chi, back into the shares. Row w is word w of each x. Its
 * masks are five for each pair of shares, in the order 01, 02, 12, 03 and so on. The sharing must
 * be uniform, and stays so. Sees all shares. */
void vk_keccak_chi_rows(vk_shared_keccak *state, const uint32_t *masks, size_t first, size_t rows);
#endif
#if VEILKEM_SHARES == 3
/* Chi of all of before_chi, back into the shares, with 50 masks. Shares 1 and 2 must be wiped
 * first. The sharing must be uniform, and stays so. Sees all shares. */
void vk_keccak_chi_three(vk_shared_keccak *state, const uint32_t *masks);
#endif

#endif
