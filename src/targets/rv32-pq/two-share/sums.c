#include "base/target.h"

#ifdef VK_TARGET_RV32_PQ_TWO_SHARE

#include "targets/rv32-pq/two-share/sums.h"

#include "kernels/slicing.h"
#include "targets/rv32-pq/two-share/slicer.h"

void vk_sums_add(size_t batches) {
    for (size_t batch = 0; batch < batches; batch++) {
        VK_UNROLL
        for (size_t w = 0; w < VK_BATCH_WORDS; w++) {
            VK_DO(VK_SECURE_ADD);
        }
    }
}

typedef struct {
    vk_plane *out, *above;
    unsigned first, count;
} slicing;

/* Passes share i of the sums through the slicer. Planes come out lowest first, so those below first
 * are read and dropped. */
VK_ONE_SHARE void slice_sums(const void *job, size_t i) {
    const slicing *task = job;
    const unsigned first = task->first;
    const unsigned count = task->count;
    uint32_t *out = vk_words_of(task->out, i);
    uint32_t *above = task->above != NULL ? vk_words_of(task->above, i) : NULL;
    VK_PUT(VK_SLICE_RESET, VK_SLICE_PLANES);
    for (size_t batch = 0; batch < VK_BATCHES; batch++) {
        VK_UNROLL
        for (size_t w = 0; w < VK_BATCH_WORDS; w++) {
            VK_PUT(VK_SLICE_WRITE_WORD, VK_GET(VK_SHARE_READ));
        }
        VK_UNROLL
        for (unsigned b = 0; b < VK_SLICE_PLANES; b++) {
            if (b == first) {
                break;
            }
            VK_DO(VK_SLICE_READ_PLANE);
        }
        VK_UNROLL
        for (size_t b = 0; b < VK_SLICE_PLANES; b++) {
            if (b == count) {
                break;
            }
            out[batch + b * VK_PLANE_STRIDE] = VK_GET(VK_SLICE_READ_PLANE);
        }
        if (above != NULL) {
            above[batch] = VK_GET(VK_SLICE_READ_PLANE);
        }
    }
}

void vk_sums_slice(vk_plane *out, unsigned first, unsigned count, vk_plane *above) {
    const slicing task = {out, above, first, count};
    vk_on_shares(&task, slice_sums);
}

#endif
