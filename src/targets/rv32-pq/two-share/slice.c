/* Between coefficients and bit planes, in the bit slicer. */
#include "base/target.h"

#ifdef VK_TARGET_RV32_PQ_TWO_SHARE

#include "kernels/slicing.h"
#include "targets/rv32-pq/two-share/queues.h"

void vk_slice(vk_plane *planes, size_t i, const vk_poly *in) {
    VK_FLOW(VK_TAKEN_WORDS, .from = in, VK_INTO(VK_SHARE_WRITE, i));
    vk_fields_to_planes(i, VK_SLICE_PLANES, 0, VK_SLICE_PLANES);
    vk_get_planes(planes, i, VK_SLICE_PLANES);
}

void vk_unslice(vk_poly *out, const vk_plane *planes, size_t i, unsigned count) {
    vk_put_planes(planes, i, count);
    vk_planes_to_fields(i, VK_SLICE_PLANES, 0, count);
    VK_FLOW(VK_TAKEN_WORDS, VK_OUT_OF(VK_SHARE_READ, i), .to = out);
}

#endif
