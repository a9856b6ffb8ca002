/* The expanded public matrix, which a key may keep in a buffer of the caller's. */
#include "kem/key_integrity.h"
#include "kernels/checking.h"
#include "kernels/memory.h"

static size_t words_of(const veilkem_scheme *scheme) {
    return scheme->prepared_size / sizeof(uint32_t);
}

veilkem_status vk_key_check_matrix(const veilkem_key *key) {
    const vk_key_body *body = &vk_key_state_of(key)->body;
    const bool intact = body->matrix == NULL || vk_checksum_holds(&body->matrix_sum, body->matrix,
                                                                  words_of(key->private_scheme));
    return intact ? VEILKEM_OK : VEILKEM_ERROR_ARGUMENT;
}

static void attach(vk_work *work, const vk_key *key, void *matrix) {
    vk_key_body *body = &key->state->body;
    key->scheme->family->expand(work, key->scheme, matrix, key->public_key);
    vk_checksum(&body->matrix_sum, matrix, words_of(key->scheme));
    body->matrix = matrix;
    vk_key_mark_filled(key);
}

/* The key's present matrix is not among the arguments: the new one may take its place. */
static veilkem_status check_arguments(const veilkem_context *ctx, const veilkem_key *key,
                                      const void *matrix, size_t matrix_size) {
    const veilkem_scheme *scheme = key->private_scheme;
    const vk_region others[] = {
        {key, sizeof *key},
        {key->private_storage, veilkem_key_storage_size(scheme)},
        {matrix, scheme->prepared_size},
    };
    veilkem_status status = vk_check_buffer(matrix, matrix_size, scheme->prepared_size);
    if (status != VEILKEM_OK) {
        return status;
    }
    return vk_check_context(ctx, scheme->decaps_workspace_size, others,
                            sizeof others / sizeof others[0]);
}

VK_SMALL veilkem_status veilkem_key_prepare(veilkem_context *ctx, veilkem_key *key, void *matrix,
                                            size_t matrix_size) {
    vk_work work;
    veilkem_status status = vk_key_usable(key);
    if (status != VEILKEM_OK) {
        return status;
    }
    const vk_key parts = vk_key_parts(key);
    if (matrix == NULL && matrix_size == 0) {
        parts.state->body.matrix = NULL;
        vk_key_mark_filled(&parts);
        vk_wait_for_units();
        return VEILKEM_OK;
    }
    status = check_arguments(ctx, key, matrix, matrix_size);
    if (status != VEILKEM_OK) {
        return status;
    }
    vk_begin(&work, ctx, parts.scheme->decaps_workspace_size);
    status = vk_draw(&work, ctx, NULL, 0);
    if (status == VEILKEM_OK && !vk_key_survives(&work, key)) {
        status = VEILKEM_ERROR_FAULT;
    }
    if (status == VEILKEM_OK) {
        vk_leave(&work);
        attach(&work, &parts, matrix);
        vk_enter(&work);
    }
    vk_work_end(&work);
    return status;
}
