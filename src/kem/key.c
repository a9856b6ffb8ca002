/* A key's life cycle. */
#include "kem/key.h"

#include "gadgets/boolean.h"

vk_key vk_key_parts(const veilkem_key *key) {
    vk_key parts;
    parts.scheme = key->private_scheme;
    parts.seed = key->private_storage;
    parts.z = &parts.seed[parts.scheme->seed_planes - 1];
    parts.vector = (vk_shared_poly *)(parts.z + 1);
    parts.public_key = (uint8_t *)&parts.vector[parts.scheme->rank];
    parts.hash = parts.public_key + parts.scheme->public_key_size;
    parts.matrix = key->private_matrix;
    return parts;
}

size_t veilkem_key_storage_size(const veilkem_scheme *scheme) {
    if (scheme == NULL) {
        return 0;
    }
    return scheme->seed_planes * sizeof(vk_plane) + scheme->rank * sizeof(vk_shared_poly) +
           scheme->public_key_size + VK_HASH_BYTES;
}

veilkem_status(veilkem_key_init)(veilkem_key *key, const veilkem_scheme *scheme, void *storage,
                                 size_t storage_size) {
    if (key == NULL) {
        return VEILKEM_ERROR_ARGUMENT;
    }
    vk_wipe_bytes(key, sizeof *key);
    if (scheme == NULL) {
        return VEILKEM_ERROR_ARGUMENT;
    }
    veilkem_status status =
        vk_check_buffer(storage, storage_size, veilkem_key_storage_size(scheme));
    if (status == VEILKEM_OK) {
        key->private_scheme = scheme;
        key->private_storage = storage;
    }
    return status;
}

veilkem_status vk_key_usable(const veilkem_key *key) {
    if (key == NULL || key->private_scheme == NULL) {
        return VEILKEM_ERROR_ARGUMENT;
    }
    return key->private_flags & VK_KEY_FILLED ? VEILKEM_OK : VEILKEM_ERROR_NO_KEY;
}

veilkem_status vk_key_empty(veilkem_key *key) {
    if (vk_key_usable(key) == VEILKEM_ERROR_ARGUMENT) {
        return VEILKEM_ERROR_ARGUMENT;
    }
    vk_wipe(key->private_storage, veilkem_key_storage_size(key->private_scheme) / sizeof(uint32_t));
    key->private_matrix = NULL;
    key->private_flags = 0;
    return VEILKEM_OK;
}

void veilkem_key_wipe(veilkem_key *key) {
    (void)vk_key_empty(key);
}

veilkem_status vk_key_begin(vk_work *work, const veilkem_context *ctx, const veilkem_key *key,
                            const void *bytes, size_t size,
                            size_t (*size_of)(const veilkem_scheme *)) {
    veilkem_status status = vk_key_usable(key);
    if (status == VEILKEM_OK && size_of != NULL) {
        status = vk_check_bytes(bytes, size, size_of(key->private_scheme));
    }
    return status == VEILKEM_OK ? vk_begin(work, ctx, key->private_scheme) : status;
}

void vk_key_refresh(vk_work *work, const vk_key *key) {
    for (size_t part = 0; part < key->scheme->seed_planes; part++) {
        vk_refresh(work, &key->seed[part]);
    }
    for (size_t j = 0; j < key->scheme->rank; j++) {
        key->scheme->family->refresh(work, &key->vector[j], key->scheme->q);
    }
}

veilkem_status veilkem_key_refresh(veilkem_context *ctx, veilkem_key *key) {
    vk_work work;
    veilkem_status status = vk_key_begin(&work, ctx, key, NULL, 0, NULL);
    if (status == VEILKEM_OK) {
        const vk_key parts = vk_key_parts(key);
        vk_key_refresh(&work, &parts);
        vk_work_end(&work);
    }
    return status;
}

veilkem_status veilkem_key_prepare(veilkem_context *ctx, veilkem_key *key, void *matrix,
                                   size_t matrix_size) {
    vk_work work;
    veilkem_status status = vk_key_usable(key);
    if (status == VEILKEM_OK && matrix == NULL && matrix_size == 0) {
        key->private_matrix = NULL;
        return VEILKEM_OK;
    }
    if (status == VEILKEM_OK) {
        status = vk_check_buffer(matrix, matrix_size, key->private_scheme->prepared_size);
    }
    if (status == VEILKEM_OK) {
        status = vk_begin(&work, ctx, key->private_scheme);
    }
    if (status == VEILKEM_OK) {
        const vk_key parts = vk_key_parts(key);
        parts.scheme->family->expand(&work, parts.scheme, matrix, parts.public_key);
        key->private_matrix = matrix;
        vk_work_end(&work);
    }
    return status;
}

void vk_key_add_vector(vk_work *work, const vk_key *key, size_t i, const uint8_t *packed) {
    const veilkem_scheme *scheme = key->scheme;
    for (size_t j = 0; j < scheme->rank; j++, packed += vk_packed_size(scheme->packed_bits)) {
        vk_poly *raw = VK_TAKE(work, vk_poly, 1);
        vk_poly *reduced = VK_TAKE(work, vk_poly, 1);
        vk_unpack(raw, packed, scheme->packed_bits);
        vk_mod_add(reduced, raw, scheme->q); /* a packed value is below 2q */
        vk_mod_add(&key->vector[j].share[i], reduced, scheme->q);
        vk_release(work, raw);
    }
}

void vk_key_derive(vk_work *work, const vk_key *key) {
    const veilkem_scheme *scheme = key->scheme;
    scheme->family->generate(work, scheme, key->vector, key->public_key, key->seed);
    scheme->family->digest(work, key->hash, key->public_key, scheme->public_key_size);
}

veilkem_status veilkem_key_public(const veilkem_key *key, uint8_t *public_key,
                                  size_t public_key_size) {
    veilkem_status status = vk_key_usable(key);
    if (status == VEILKEM_OK) {
        status = vk_check_bytes(public_key, public_key_size, key->private_scheme->public_key_size);
    }
    if (status == VEILKEM_OK) {
        vk_copy_bytes(public_key, vk_key_parts(key).public_key, public_key_size);
    }
    return vk_zero_on_error(status, public_key, public_key_size);
}
