/* The input-output separative refresh of Goudarzi et al., for any number of shares. */
#ifndef VR_BRONCHAIN_CASSIERS_IOS_REFRESH_H
#define VR_BRONCHAIN_CASSIERS_IOS_REFRESH_H

#include "gadgets/work.h"

/* A uniform new sharing of the planes x.
 * IOS and PINI; about 4 d log2(d) masks per plane. Algorithm 18. */
void vr_refresh_ios(vk_work *work, vk_plane *x, unsigned bits);

#endif
