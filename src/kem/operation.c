#include "kem/operation.h"

#include "gadgets/boolean.h"
#include "kernels/bytes.h"
#include "kernels/checking.h"
#include "kernels/memory.h"

#ifdef VK_ASSEMBLY_GUARD
void VK_ASSEMBLY_GUARD(void);
#endif

void VEILKEM_PRIVATE_GUARD(void) {
#ifdef VK_ASSEMBLY_GUARD
    VK_ASSEMBLY_GUARD();
#endif
}

/* The parentheses keep the header's link guard from expanding. */
VK_SMALL veilkem_status(veilkem_init)(veilkem_context *ctx, void *workspace, size_t workspace_size,
                                      veilkem_entropy entropy, void *user) {
    if (ctx == NULL) {
        return VEILKEM_ERROR_ARGUMENT;
    }
    vk_wipe_bytes(ctx, sizeof *ctx);
    if (entropy == NULL) {
        return VEILKEM_ERROR_ARGUMENT;
    }
    /* No scheme needs less than this one. */
    veilkem_status status =
        vk_check_buffer(workspace, workspace_size, VEILKEM_ML_KEM_512_DECAPS_WORKSPACE_BYTES);
    if (status == VEILKEM_OK &&
        vk_overlap(ctx, sizeof *ctx, workspace, VEILKEM_ML_KEM_512_DECAPS_WORKSPACE_BYTES)) {
        status = VEILKEM_ERROR_ARGUMENT;
    }
    if (status == VEILKEM_OK) {
        ctx->private_workspace = workspace;
        ctx->private_size = workspace_size;
        ctx->private_entropy = entropy;
        ctx->private_user = user;
    }
    return status;
}

veilkem_status veilkem_set_critical(veilkem_context *ctx, veilkem_enter enter, veilkem_leave leave,
                                    void *user) {
    if (ctx == NULL || ctx->private_entropy == NULL || (enter == NULL) != (leave == NULL)) {
        return VEILKEM_ERROR_ARGUMENT;
    }
    ctx->private_enter = enter;
    ctx->private_leave = leave;
    ctx->private_critical_user = user;
    return VEILKEM_OK;
}

void veilkem_context_wipe(veilkem_context *ctx) {
    if (ctx != NULL) {
        vk_wipe_bytes(ctx->private_workspace, ctx->private_size);
        vk_wipe_bytes(ctx, sizeof *ctx);
    }
}

void vk_begin(vk_work *work, const veilkem_context *ctx, size_t needed) {
    vk_work_start(work, ctx->private_workspace, needed);
    work->sections.enter = ctx->private_enter;
    work->sections.leave = ctx->private_leave;
    work->sections.user = ctx->private_critical_user;
    work->sections.outside = 1;
    vk_enter(work);
}

/* A source that restarts gives equal shares, which cancel. Comparing the shares themselves would
 * unmask their secret. So where an operation makes several requests, each begins with a lead that
 * serves only for this comparison. It has 32 bytes, since all requests are multiples of that.
 *
 * Two leads are alike if their first 8 bytes agree, or their last 8. The second test catches a
 * source that restarts after a stale word or two. Sound leads are alike with probability 2^-63. */
enum { LEAD_WORDS = 8, COMPARED_WORDS = 2 };

typedef struct {
    uint32_t word[LEAD_WORDS];
} lead;

VK_SMALL static bool begin_alike(vk_work *work, const lead *one, const lead *other) {
    /* Words of the difference are zero if they equal a neighbouring word that stays zero. */
    uint32_t *padded = VK_TAKE(work, uint32_t, 1 + LEAD_WORDS + 1);
    uint32_t *difference = padded + 1;
    vk_copy(difference, one->word, LEAD_WORDS);
    vk_xor(difference, other->word, LEAD_WORDS);
    const bool alike = vk_all_equal(padded, 1 + COMPARED_WORDS) ||
                       vk_all_equal(difference + LEAD_WORDS - COMPARED_WORDS, COMPARED_WORDS + 1);
    vk_release(work, padded);
    return alike;
}

/* Fills out with unused words, and then with the words that the operation will use. */
VK_SMALL static veilkem_status request(vk_work *work, const veilkem_context *ctx, uint32_t *out,
                                       size_t unused, size_t words) {
    vk_leave(work); /* the callback may block */
    int failed =
        ctx->private_entropy(ctx->private_user, (uint8_t *)out, (unused + words) * sizeof *out);
    vk_scrub(); /* the callback has seen a share */
    vk_enter(work);
    if (failed != 0) {
        return VEILKEM_ERROR_ENTROPY;
    }
    for (size_t at = unused; at < unused + words; at += VK_PLANE_WORDS) {
        if (vk_all_equal(&out[at], VK_PLANE_WORDS)) {
            return VEILKEM_ERROR_ENTROPY_STUCK;
        }
    }
    return VEILKEM_OK;
}

VK_SMALL veilkem_status vk_draw(vk_work *work, const veilkem_context *ctx, vk_plane *coins,
                                size_t count) {
    if (count == 0) {
        const veilkem_status status = request(work, ctx, work->masks->key, 0, VK_MASK_KEY_WORDS);
        vk_masks_start(work->masks);
        return status;
    }
    veilkem_status status = VEILKEM_OK;
    lead *seen = VK_TAKE(work, lead, 1 + VK_SHARES);
    for (size_t n = 0; n <= VK_SHARES && status == VEILKEM_OK; n++) {
        const size_t words = n == 0 ? VK_MASK_KEY_WORDS : count * VK_PLANE_WORDS;
        uint32_t *drawn = VK_TAKE(work, uint32_t, LEAD_WORDS + words);
        uint32_t *used = drawn + LEAD_WORDS;
        status = request(work, ctx, drawn, LEAD_WORDS, words);
        vk_copy(seen[n].word, drawn, LEAD_WORDS);
        for (size_t earlier = 0; earlier < n && status == VEILKEM_OK; earlier++) {
            if (begin_alike(work, &seen[n], &seen[earlier])) {
                status = VEILKEM_ERROR_ENTROPY_STUCK;
            }
        }
        if (n == 0) {
            vk_copy(work->masks->key, used, VK_MASK_KEY_WORDS);
        }
        /* From the last part down, and each is wiped. A copy that ran on could otherwise put the
         * next part's last share in the place of its first, where the two would cancel. */
        for (size_t part = n > 0 ? count : 0; part-- > 0;) {
            vk_copy(coins[part].share[n - 1].word, &used[part * VK_PLANE_WORDS], VK_PLANE_WORDS);
            vk_wipe(&used[part * VK_PLANE_WORDS], VK_PLANE_WORDS);
        }
        vk_release(work, drawn);
    }
    vk_masks_start(work->masks);
    vk_release(work, seen);
    return status;
}

/* The volatile copy keeps the compiler from using what it knows of the path that led here. */
veilkem_status vk_earned(veilkem_status status, veilkem_status earned) {
    volatile uint32_t seen = status;
    if (seen == VEILKEM_OK) {
        return earned;
    }
    return seen - 1 < VEILKEM_ERROR_FAULT ? (veilkem_status)seen : VEILKEM_ERROR_FAULT;
}

VK_SMALL bool vk_looks_blank(vk_work *work, const uint8_t *share) {
    static const uint32_t blank[2][VK_BLANK_BYTES / 4] = {{0}, {~0U, ~0U, ~0U, ~0U}};
    vk_pause(work);
    return vk_same_bytes(share, blank[0], VK_BLANK_BYTES) ||
           vk_same_bytes(share, blank[1], VK_BLANK_BYTES);
}

void vk_mask_bytes(vk_work *work, vk_plane *out, size_t count, const uint8_t *in, size_t shares) {
    for (size_t from = 0, to = 0; from < shares; from++, to = vk_next_share(to)) {
        for (size_t part = 0; part < count; part++, in += VK_PLANE_BYTES) {
            vk_xor_bytes(&out[part].share[to], in, VK_PLANE_BYTES);
        }
        vk_pause(work);
    }
    for (size_t part = 0; part < count; part++) {
        vk_refresh(work, &out[part]);
    }
}
