/* Number-theoretic transforms, and products in their domains. */
#ifndef VK_KERNELS_NTT_H
#define VK_KERNELS_NTT_H

#include "base/shares.h"
#include "base/target.h"

/* ---- ntt3329: the ring of ML-KEM. Inputs and results are in [0, 3329), with no factor ---- */

/* FIPS 203, Algorithms 9 and 10. The forward transform also takes any values below 2^14. */
void vk_ntt3329(vk_poly *poly);
void vk_intt3329(vk_poly *poly);
/* out = the sum of row[j] times share i of vector[j] (Algorithm 11), for 2 <= rank <= 4 terms.
 * row is public, and may hold any values below 2^12. */
void vk_dot3329(vk_poly *out, const vk_poly *row, const vk_shared_poly *vector, size_t i,
                size_t rank);

/* ---- ntt12289: the rings of NewHope. Inputs and results are in [0, 12289), with no factor ----
 *
 * A polynomial is share i of 2 or 4 parts, and has n = 256 parts coefficients. Entry k of its
 * transform is its value at gamma^(2k + 1), where gamma is 10968 or 7. */

/* The transform of the polynomial whose coefficients are given in bit-reversed order. */
void vk_ntt12289(vk_shared_poly *x, size_t i, size_t parts);
/* The inverse, which gives the coefficients in their natural order. */
void vk_intt12289(vk_shared_poly *x, size_t i, size_t parts);

/* ---- ntt_wide: with ntt3329, products modulo 2^13 ----
 *
 * Coefficients count from -2^12 to 2^12 - 1, so a sum of four products is at most 2^34 in size,
 * whatever the shares. It is computed modulo 3329 and a wide prime, whose product exceeds 2^35. */

typedef struct {
    int32_t coeff[VK_N];
} vk_wide_poly;

typedef struct {
    uint32_t word[2];
    uint16_t half[2];
} vk_tight_four;

/* Both transforms of a secret polynomial, in 24 + 12 bits a coefficient. portable/tight.h has the
 * layout, which a target may change. */
typedef struct {
    vk_tight_four wide[VK_N / 4];
    uint32_t narrow[VK_N / 8][3];
} vk_tight_poly;

enum { VK_WIDE_QUARTERS = 4, VK_WIDE_QUARTER_BYTES = sizeof(vk_wide_poly) / VK_WIDE_QUARTERS };

/* out = the transform modulo 3329 of x, which is in [0, 2^13). out may be x. */
void vk_narrow_ntt(vk_poly *out, const vk_poly *x);
/* out = the transform of x, which is in [0, 2^13). x may begin in the last quarter of out, at that
 * quarter's start. */
void vk_wide_ntt(vk_wide_poly *out, const vk_poly *x);
/* From the results of vk_wide_ntt and vk_narrow_ntt. */
void vk_tighten(vk_tight_poly *out, const vk_wide_poly *wide, const vk_poly *narrow);
/* Like vk_dot3329. */
void vk_tight_dot3329(vk_poly *out, const vk_poly *row, const vk_tight_poly *vector, size_t rank);
/* One quarter of out = the sum of row[j] times vector[j], for 2 <= rank <= 4 results of vk_wide_ntt
 * in row. out may be one of those. */
void vk_wide_dot(vk_wide_poly *out, const vk_wide_poly *row, const vk_tight_poly *vector,
                 size_t rank, size_t quarter);
/* From a result of vk_wide_dot, which is lost, and the same sum after vk_intt3329 in x:
 * x = that sum modulo 2^13. */
void vk_wide_intt(vk_poly *x, vk_wide_poly *wide);

/* ---- ntt_wide too: sums in (-2^28, 2^28], for which one long prime is enough ----
 *
 * That is so if all coefficients have 10 bits, or if those on one side are noise. A target that
 * defines VK_LACKS_LONG_PRIME does without these. */

/* out = the transform of the lowest 10 or 13 bits of x, as signed numbers. x may lie as above. */
void vk_long_ntt(vk_wide_poly *out, const vk_poly *x, unsigned bits);
/* out = the sum of row[j] times vector[j], for 2 <= rank <= 4. out may be one of those. */
void vk_long_dot(vk_wide_poly *out, const vk_wide_poly *row, const vk_wide_poly *vector,
                 size_t rank);
/* From a result of vk_long_dot, which is lost: x = that sum modulo 2^13. */
void vk_long_intt(vk_poly *x, vk_wide_poly *wide);

#endif
