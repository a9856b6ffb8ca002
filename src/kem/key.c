/* A key's storage and its state. */
#include "kem/key.h"

#include "kem/key_integrity.h"
#include "kernels/bytes.h"
#include "kernels/checking.h"
#include "kernels/memory.h"
#include "kernels/modular.h"
#include "kernels/packing.h"

enum { MARK = 0x564B4B00 }; /* plus the scheme's number */

vk_key vk_key_parts(const veilkem_key *key) {
    vk_key parts;
    parts.scheme = key->private_scheme;
    parts.state = vk_key_state_of(key);
    parts.seed = (vk_plane *)(parts.state + 1);
    /* No checksum is reached through z. So the later parts are, and a stale z fails theirs. */
    parts.z = (vk_plane *)vk_pinned(&parts.seed[parts.scheme->seed_planes - 1]);
    parts.vector = (vk_shared_poly *)(parts.z + 1);
    parts.public_key = (uint8_t *)&parts.vector[parts.scheme->rank];
    parts.hash = parts.public_key + parts.scheme->public_key_size;
    parts.sums = (void *)(parts.hash + VK_HASH_BYTES);
    return parts;
}

size_t veilkem_key_storage_size(const veilkem_scheme *scheme) {
    if (scheme == NULL) {
        return 0;
    }
    return sizeof(vk_key_state) + scheme->seed_planes * sizeof(vk_plane) +
           scheme->rank * sizeof(vk_shared_poly) + scheme->public_key_size + VK_HASH_BYTES +
           VEILKEM_PRIVATE_ALIGNED(((size_t)scheme->seed_planes + scheme->rank) * sizeof(vk_sums) +
                                   sizeof(uint32_t));
}

VK_SMALL veilkem_status(veilkem_key_init)(veilkem_key *key, const veilkem_scheme *scheme,
                                          void *storage, size_t storage_size) {
    if (key == NULL) {
        return VEILKEM_ERROR_ARGUMENT;
    }
    vk_wipe_bytes(key, sizeof *key);
    if (scheme == NULL) {
        return VEILKEM_ERROR_ARGUMENT;
    }
    veilkem_status status =
        vk_check_buffer(storage, storage_size, veilkem_key_storage_size(scheme));
    if (status != VEILKEM_OK) {
        return status;
    }
    if (vk_overlap(key, sizeof *key, storage, veilkem_key_storage_size(scheme))) {
        return VEILKEM_ERROR_ARGUMENT;
    }
    key->private_scheme = scheme;
    key->private_storage = storage;
    return vk_key_empty(key);
}

static uint32_t mark_of(const veilkem_scheme *scheme) {
    return (uint32_t)MARK + scheme->number;
}

enum { BODY_WORDS = sizeof(vk_key_body) / sizeof(uint32_t) };

/* The mark and the checksum each show a key. So if only one does, the state is damaged. */
VK_ONE_COPY static veilkem_status status_of(const veilkem_key *key) {
    if (key == NULL || key->private_scheme == NULL) {
        return VEILKEM_ERROR_ARGUMENT;
    }
    const vk_key_state *state = vk_key_state_of(key);
    const bool marked = state->mark == mark_of(key->private_scheme);
    const bool summed = state->body.number == key->private_scheme->number &&
                        vk_checksum_holds(&state->body_sum, (const void *)&state->body, BODY_WORDS);
    if (marked != summed) {
        return VEILKEM_ERROR_FAULT;
    }
    return marked ? VEILKEM_OK : VEILKEM_ERROR_NO_KEY;
}

veilkem_status vk_key_usable(const veilkem_key *key) {
    const veilkem_status status = status_of(key);
    if (status == VEILKEM_ERROR_FAULT && status_of(key) == VEILKEM_ERROR_FAULT) {
        (void)vk_key_empty(key);
    }
    return status;
}

veilkem_status vk_key_empty(const veilkem_key *key) {
    if (key == NULL || key->private_scheme == NULL) {
        return VEILKEM_ERROR_ARGUMENT;
    }
    vk_wipe(key->private_storage, veilkem_key_storage_size(key->private_scheme) / sizeof(uint32_t));
    vk_wait_for_units();
    return VEILKEM_OK;
}

void vk_key_mark_filled(const vk_key *key) {
    key->state->mark = mark_of(key->scheme);
    key->state->body.number = key->scheme->number;
    vk_checksum(&key->state->body_sum, (const void *)&key->state->body, BODY_WORDS);
}

void veilkem_key_wipe(veilkem_key *key) {
    (void)vk_key_empty(key);
}

const void *vk_key_matrix(const veilkem_key *key) {
    return status_of(key) == VEILKEM_OK ? vk_key_state_of(key)->body.matrix : NULL;
}

VK_SMALL void vk_key_add_packed(vk_work *work, const veilkem_scheme *scheme, vk_poly *share,
                                const uint8_t *packed) {
    vk_poly *raw = VK_TAKE(work, vk_poly, 1);
    vk_poly *reduced = VK_TAKE(work, vk_poly, 1);
    vk_pause(work);
    vk_unpack(raw, packed, scheme->packed_bits);
    vk_pause(work);
    vk_mod_add(reduced, raw, scheme->q); /* a packed value is below 2q */
    vk_mod_add(share, reduced, scheme->q);
    vk_release(work, raw);
}

void vk_key_derive(vk_work *work, const vk_key *key) {
    const veilkem_scheme *scheme = key->scheme;
    vk_await_hash(work, key->z - 1);
    scheme->family->generate(work, scheme, key->vector, key->public_key, key->seed);
    scheme->family->digest(work, key->hash, key->public_key, scheme->public_key_size);
    vk_key_seal(work, key);
    for (size_t j = 0; j < scheme->rank; j++) {
        vk_expect_written_poly(work, &key->vector[j]);
    }
}
