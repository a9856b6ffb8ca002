/* The binomial sampler on the slicer and the tree. The tree refreshes its inputs, so the gadget is
 * first-order PINI. */
#include "base/target.h"

#ifdef VK_TARGET_RV32_PQ_TWO_SHARE

#include "gadgets/binomial.h"

#include "targets/rv32-pq/two-share/seed.h"
#include "targets/rv32-pq/two-share/slicer.h"

/* What the steps of the sampler work on. */
typedef struct {
    vk_noise *out;
    const vk_stream *in;
} sampling;

/* Queues share i of the fields as planes. A batch of 32 fields is 2 eta words, and as many
 * planes. */
VK_ONE_SHARE void put_stream(const void *job, size_t i) {
    typedef uint32_t __attribute__((may_alias)) stream_word; /* the workspace aligns it */
    const sampling *task = job;
    const unsigned eta = task->out->eta;
    const stream_word *in = (const stream_word *)(const void *)task->in->share[i];
    VK_PUT(VK_SLICE_RESET, 2 * eta);
    for (size_t batch = 0; batch < VK_BATCHES; batch++) {
        for (unsigned b = 0; b < eta; b++, in += 2) {
            VK_PUT(VK_SLICE_WRITE_WORD, in[0]);
            VK_PUT(VK_SLICE_WRITE_WORD, in[1]);
        }
        for (unsigned b = 0; b < eta; b++) {
            VK_PUT(VK_SHARE_WRITE, VK_GET(VK_SLICE_READ_PLANE));
            VK_PUT(VK_SHARE_WRITE, VK_GET(VK_SLICE_READ_PLANE));
        }
    }
}

/* Takes share i of the tree's counts, as four planes. */
VK_ONE_SHARE void get_counts(const void *job, size_t i) {
    uint32_t *out = vk_words_of(((const sampling *)job)->out->plane, i);
    for (size_t batch = 0; batch < VK_BATCHES; batch++) {
        VK_UNROLL
        for (size_t b = 0; b < VK_NOISE_PLANES; b++) {
            out[batch + b * VK_PLANE_STRIDE] = VK_GET(VK_SHARE_READ);
        }
    }
}

void vk_binomial(vk_work *work, vk_noise *out, const vk_stream *in, unsigned eta) {
    const sampling task = {out, in};
    VK_CHECK(eta >= 2 && eta <= 5);
    out->eta = eta;
    vk_masks_seed(work->masks);
    vk_on_shares(&task, put_stream);
    VK_DO(VK_BINOMIAL_RESET);
    for (size_t batch = 0; batch < VK_BATCHES; batch++) {
        for (unsigned b = 0; b < eta; b++) {
            VK_DO(VK_BINOMIAL_ADD);
        }
        for (unsigned b = 0; b < eta; b++) {
            VK_DO(VK_BINOMIAL_ADD_NOT); /* 1 - bit, in place of -bit */
        }
        VK_UNROLL
        for (size_t b = 0; b < VK_NOISE_PLANES; b++) {
            VK_DO(VK_BINOMIAL_COPY);
        }
    }
    vk_on_shares(&task, get_counts);
}

#endif
