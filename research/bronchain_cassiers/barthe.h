/* The baselines that Bronchain and Cassiers quote as Algorithms 2 to 4: those of Barthe et al. 2018
 * and Schneider et al. 2019. Numbers and moduli are as in modular.h. */
#ifndef VR_BRONCHAIN_CASSIERS_BARTHE_H
#define VR_BRONCHAIN_CASSIERS_BARTHE_H

#include "common/numbers.h"

/* y = x + y mod q, as the next two and vr_add_modulo compute it. */
typedef void (*vr_modular_adder)(vr_scope scope, vk_plane *y, const vk_plane *x, uint32_t q);

/* Two additions and a multiplexer. NI. Algorithm 2, with 2^(k + 1) - q in line 1: with 2^k - q the
 * multiplexer would choose the wrong sum. */
void vr_add_modulo_mux(vr_scope scope, vk_plane *y, const vk_plane *x, uint32_t q);

/* One addition, where q is a power of two. The numbers need only k bits. */
void vr_add_modulo_binary(vr_scope scope, vk_plane *y, const vk_plane *x, uint32_t q);

/* As vr_a2b_modulo, with any layout; both halves are refreshed before they are added. SNI.
 * Algorithm 3. With vr_add_modulo_binary it is the A2B of Coron, Grossschaedl and Vadnala. */
void vr_a2b_refreshing(vr_scope scope, vk_plane *x, uint32_t q, vr_modular_adder add);

/* out = the numbers x, which are below q. SNI. Algorithm 4. */
void vr_b2a_refreshing(vr_scope scope, vk_shared_poly *out, const vk_plane *x, uint32_t q);

#endif
