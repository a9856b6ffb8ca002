/* The table-based B2A conversion of Coron, Gerard, Montoya and Zeitoun, a bit at a time. */
#ifndef VR_BRONCHAIN_CASSIERS_TABLE_B2A_H
#define VR_BRONCHAIN_CASSIERS_TABLE_B2A_H

#include "gadgets/work.h"

/* out = the number in each lane of the planes x, modulo q <= 2^15.
 *
 * For each bit, a table of two rows holds arithmetic sharings of 0 and 1. Each Boolean share but
 * the last permutes the rows, which are then refreshed and gain a share; the last picks a row.
 * So addresses depend on shares, which the library never allows. d^2 - 1 polynomials of masks per
 * bit. */
void vr_b2a_table(vk_work *work, vk_shared_poly *out, const vk_plane *x, unsigned bits, uint32_t q);

#endif
