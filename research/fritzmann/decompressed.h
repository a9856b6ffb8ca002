/* The decompressed comparison of Bos et al. 2021, as Van Beirendonck and D'Anvers present it. */
#ifndef VR_FRITZMANN_DECOMPRESSED_H
#define VR_FRITZMANN_DECOMPRESSED_H

#include "gadgets/work.h"

/* Clears each lane of equal where Compress_bits(x) is not the public value. x ends as it began.
 * Nothing is compressed: x is tested against both ends of the interval that the value stands for.
 * No interval may be empty, or longer than q - 2^(vr_width(q) - 1). PINI; two vr_a2b_modulo and 2
 * ANDs. */
void vr_compare_decompressed(vk_work *work, vk_plane *equal, vk_shared_poly *x,
                             const vk_poly *values, unsigned bits, uint32_t q);

#endif
