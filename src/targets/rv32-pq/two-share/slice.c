/* Between coefficients and bit planes, in the bit slicer. */
#include "base/target.h"

#ifdef VK_TARGET_RV32_PQ_TWO_SHARE

#include "kernels/slicing.h"
#include "targets/rv32-pq/two-share/slicer.h"

typedef struct {
    vk_plane *planes;
    const vk_poly *in;
} slicing;

VK_ONE_SHARE void slice(const void *job, size_t i) {
    const slicing *task = job;
    const uint32_t *in = task->in->word;
    uint32_t *out = vk_words_of(task->planes, i);
    VK_PUT(VK_SLICE_RESET, VK_SLICE_PLANES);
    for (size_t batch = 0; batch < VK_BATCHES; batch++, in += VK_BATCH_WORDS, out++) {
        VK_UNROLL
        for (size_t w = 0; w < VK_BATCH_WORDS; w++) {
            VK_PUT(VK_SLICE_WRITE_WORD, in[w]);
        }
        VK_UNROLL
        for (size_t b = 0; b < VK_SLICE_PLANES; b++) {
            out[b * VK_PLANE_STRIDE] = VK_GET(VK_SLICE_READ_PLANE);
        }
    }
}

void vk_slice(vk_plane *planes, size_t i, const vk_poly *in) {
    const slicing task = {planes, in};
    vk_on_share(&task, i, slice);
}

typedef struct {
    vk_poly *out;
    const vk_plane *planes;
    unsigned count;
} unslicing;

VK_ONE_SHARE void unslice(const void *job, size_t i) {
    const unslicing *task = job;
    const unsigned count = task->count;
    const uint32_t *in = vk_words_of(task->planes, i);
    uint32_t *out = task->out->word;
    VK_PUT(VK_SLICE_RESET, VK_SLICE_PLANES);
    for (size_t batch = 0; batch < VK_BATCHES; batch++, in++, out += VK_BATCH_WORDS) {
        vk_slicer_put_planes(in, count, VK_SLICE_PLANES);
        VK_UNROLL
        for (size_t w = 0; w < VK_BATCH_WORDS; w++) {
            out[w] = VK_GET(VK_SLICE_READ_WORD);
        }
    }
}

void vk_unslice(vk_poly *out, const vk_plane *planes, size_t i, unsigned count) {
    const unslicing task = {out, planes, count};
    vk_on_share(&task, i, unslice);
}

#endif
