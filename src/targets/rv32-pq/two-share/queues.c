/* See queues.h. */
#include "base/target.h"

#ifdef VK_TARGET_RV32_PQ_TWO_SHARE

#include "targets/rv32-pq/two-share/queues.h"

/* It comes before each share, to set the width, and after it, so that none stays in the slicer. */
VK_INLINE void reset_slicer(unsigned i, unsigned width) {
    VK_REPEAT(1, {{VK_SLICE_RESET, 1}}, .share = i, .rs1 = width);
}

/* Planes come out lowest first, so those below first are read and dropped. */
void vk_fields_to_planes(unsigned i, unsigned width, unsigned first, unsigned count) {
    reset_slicer(i, width);
    VK_REPEAT(
        VK_BATCHES,
        {{VK_SLICE_TAKE_WORD, width}, {VK_SLICE_READ_PLANE, first}, {VK_SLICE_GIVE_PLANE, count}},
        .share = i);
    reset_slicer(i, width);
}

/* The slicer is empty after each batch, so it needs no planes of zeros below the first. */
void vk_planes_to_fields(unsigned i, unsigned width, unsigned first, unsigned count) {
    reset_slicer(i, width);
    VK_REPEAT(VK_BATCHES,
              {{VK_SLICE_TAKE_PLANE, count},
               {VK_SLICE_WRITE_PLANE, width - first - count},
               {VK_SLICE_GIVE_WORD, width}},
              .share = i);
    reset_slicer(i, width);
}

void vk_put_numbers(const vk_plane *planes, unsigned first, unsigned count) {
    for (unsigned i = 0; i < VK_SHARES; i++) {
        vk_put_planes(planes, i, count);
        vk_planes_to_fields(i, VK_SLICE_PLANES, first, count);
    }
}

void vk_get_numbers(vk_plane *planes, unsigned first, unsigned count) {
    for (unsigned i = 0; i < VK_SHARES; i++) {
        vk_fields_to_planes(i, VK_SLICE_PLANES, first, count);
        vk_get_planes(planes, i, count);
    }
}

#endif
