#include "harness.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CHOICE_BYTES = 5, MOST_BLOCKS = 32 };

/* In the order of their numbers. */
static const struct {
    const veilkem_scheme *scheme;
    unsigned q, bits;
} schemes[] = {
    {&veilkem_ml_kem_512, 3329, 12},    {&veilkem_ml_kem_768, 3329, 12},
    {&veilkem_ml_kem_1024, 3329, 12},   {&veilkem_kyber_512, 3329, 12},
    {&veilkem_kyber_768, 3329, 12},     {&veilkem_kyber_1024, 3329, 12},
    {&veilkem_light_saber, 8192, 13},   {&veilkem_saber, 8192, 13},
    {&veilkem_fire_saber, 8192, 13},    {&veilkem_newhope_512, 12289, 14},
    {&veilkem_newhope_1024, 12289, 14},
};

static void *blocks[MOST_BLOCKS];
static size_t block_count;

void fail(const char *condition, const char *file, int line) {
    (void)fprintf(stderr, "%s:%d: requirement failed: %s\n", file, line, condition);
    abort();
}

bytes take(size_t size) {
    REQUIRE(block_count < MOST_BLOCKS);
    blocks[block_count] = calloc(size, 1); // NOLINT(clang-analyzer-optin.portability.UnixAPI)
    REQUIRE(blocks[block_count] != NULL);
    return (bytes){blocks[block_count++], size};
}

bytes body_as(const trial *t, size_t size) {
    const bytes out = take(size);
    for (size_t done = 0; done < size && t->body.size != 0; done += t->body.size) {
        memcpy(out.at + done, t->body.at, size - done < t->body.size ? size - done : t->body.size);
    }
    return out;
}

/* Half of all places are among the last bytes: a hash there is too small to be hit by chance. */
void apply_damage(const trial *t, bytes data) {
    if (data.size != 0) {
        const size_t from_end = t->damage_at % (HASH_BYTES + Z_BYTES) % data.size;
        const size_t at = t->damage_at >> 15 ? data.size - 1 - from_end : t->damage_at % data.size;
        data.at[at] ^= t->damage;
    }
}

bool is_zero(const void *at, size_t size) {
    const uint8_t *data = at;
    return size == 0 || (data[0] == 0 && memcmp(data, data + 1, size - 1) == 0);
}

bool same(bytes a, bytes b) {
    return a.size == b.size && memcmp(a.at, b.at, a.size) == 0;
}

veilkem_key new_key(const trial *t) {
    const bytes storage = take(veilkem_key_storage_size(t->scheme));
    veilkem_key key;
    memset(storage.at, 0xA5, storage.size);
    REQUIRE(veilkem_key_init(&key, t->scheme, storage.at, storage.size) == VEILKEM_OK);
    return key;
}

void require_empty(trial *t, veilkem_key *key) {
    REQUIRE(veilkem_key_refresh(&t->context, key) == VEILKEM_ERROR_NO_KEY);
    REQUIRE(is_zero(key->private_storage, veilkem_key_storage_size(t->scheme)));
}

bytes exported(trial *t, veilkem_key *key) {
    const bytes out = take(t->secret_size);
    REQUIRE(veilkem_key_export(&t->context, key, out.at, out.size) == VEILKEM_OK);
    return out;
}

void add_vector(const trial *t, uint8_t *sum, const uint8_t *addend) {
    const uint32_t field = (1U << t->bits) - 1;
    for (size_t bit = 0; bit < 8 * t->vector_size; bit += t->bits) {
        const unsigned shift = bit % 8;
        const size_t span = (shift + t->bits + 7) / 8;
        uint32_t a = 0;
        uint32_t b = 0;
        for (size_t i = 0; i < span; i++) {
            a |= (uint32_t)sum[bit / 8 + i] << 8 * i;
            b |= (uint32_t)addend[bit / 8 + i] << 8 * i;
        }
        const uint32_t total = ((a >> shift & field) + (b >> shift & field)) % t->q;
        a = (a & ~(field << shift)) | total << shift;
        for (size_t i = 0; i < span; i++) {
            sum[bit / 8 + i] = (uint8_t)(a >> 8 * i);
        }
    }
}

size_t block_start(const trial *t, size_t i) {
    return HEADER_BYTES + t->public_size + CRC_BYTES +
           i * (t->vector_size + t->seed_size + CRC_BYTES);
}

static uint32_t crc32(uint32_t crc, const uint8_t *data, size_t size) {
    crc = ~crc;
    for (size_t i = 0; i < size; i++) {
        crc ^= data[i];
        for (int bit = 0; bit < 8; bit++) {
            crc = crc >> 1 ^ (crc & 1) * 0xEDB88320U;
        }
    }
    return ~crc;
}

static void put_crc(uint8_t *out, uint32_t crc) {
    for (size_t i = 0; i < CRC_BYTES; i++) {
        out[i] = (uint8_t)(crc >> 8 * i);
    }
}

void seal(const trial *t, bytes saved) {
    const size_t head_size = HEADER_BYTES + t->public_size;
    const size_t block_size = t->vector_size + t->seed_size;
    const uint32_t head = crc32(0, saved.at, head_size);
    put_crc(saved.at + head_size, head);
    for (uint8_t i = 0; i < saved.at[AT_SHARES]; i++) {
        uint8_t *block = saved.at + block_start(t, i);
        put_crc(block + block_size, crc32(crc32(head, &i, 1), block, block_size));
    }
}

bytes blank_saved_key(const trial *t) {
    const bytes saved = take(block_start(t, 1));
    memcpy(saved.at, "veilkem", sizeof "veilkem");
    saved.at[AT_VERSION] = 1;
    saved.at[AT_SCHEME] = (uint8_t)t->number;
    saved.at[AT_SHARES] = 1;
    return saved;
}

/* Repeatable, so that a finding can be replayed. */
static int entropy(void *user, uint8_t *out, size_t size) {
    uint64_t *state = user;
    for (size_t i = 0; i < size; i++) {
        *state = *state * 6364136223846793005U + 1442695040888963407U;
        out[i] = (uint8_t)(*state >> 56);
    }
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size < CHOICE_BYTES) {
        return 0;
    }
    const unsigned index = data[0] % (sizeof schemes / sizeof schemes[0]);
    trial t = {
        .scheme = schemes[index].scheme,
        .number = index + 1,
        .q = schemes[index].q,
        .bits = schemes[index].bits,
        .well_formed = (data[1] & 1) != 0,
        .variant = (data[1] & 2) != 0,
        .damage_at = data[2] | (size_t)data[3] << 8,
        .damage = data[4],
        .body = take(size - CHOICE_BYTES),
    };
    memcpy(t.body.at, data + CHOICE_BYTES, t.body.size);
    t.public_size = veilkem_public_key_size(t.scheme);
    t.secret_size = veilkem_secret_key_size(t.scheme);
    t.seed_size = veilkem_seed_size(t.scheme);
    t.vector_size = t.secret_size - t.public_size - HASH_BYTES - Z_BYTES;

    uint64_t state = data[1];
    const bytes workspace = take(veilkem_workspace_size(t.scheme));
    REQUIRE(veilkem_init(&t.context, workspace.at, workspace.size, entropy, &state) == VEILKEM_OK);
    run(&t);
    REQUIRE(is_zero(workspace.at, workspace.size));

    while (block_count > 0) {
        free(blocks[--block_count]);
    }
    return 0;
}
