/* The routines that Fritzmann et al. test in their section 6.3, and the other gadgets of ML-KEM.
 * Each keys the mask source itself.
 */
#include "gadgets/compress.h"
#include "hash/permutation.h"
#include "kernels/keccak.h"
#include "kernels/ntt.h"
#include "subject.h"

enum { KECCAK_ROUNDS = 2, ETA = 2, COMPRESSED_BITS = 4, RANK = 2 };

static const vk_modulus modulus = VK_MODULUS(LEAK_Q);

static _Alignas(8) uint8_t memory[VEILKEM_ML_KEM_512_WORKSPACE_BYTES];
static vk_work work;
static vk_shared_keccak state;
static _Alignas(8) vk_stream stream;
static vk_noise noise = {.eta = ETA};
static vk_plane message;
static vk_plane compressed[COMPRESSED_BITS];
static vk_shared_poly polys[RANK];
static vk_shared_poly result;
static vk_plane equal;
static vk_poly values;
static vk_poly row[RANK];

void *mask_key_at, *state_at, *stream_at, *noise_at, *message_at, *equal_at, *polys_at;

void leak_init(void) {
    vk_work_start(&work, memory, sizeof memory);
    for (size_t j = 0; j < RANK; j++) {
        public_poly(&row[j], LEAK_Q);
    }
    public_poly(&values, 1U << COMPRESSED_BITS);
    mask_key_at = work.masks->key;
    state_at = state.share;
    stream_at = &stream;
    noise_at = noise.plane;
    message_at = &message;
    equal_at = &equal;
    polys_at = polys;
}

void leak_setup(uint32_t cls) {
    (void)cls;
}

/* A gadget has no status. tests/hardware/test_leak_routines.py checks the results. */
int leak_check(void) {
    return 0;
}

void keccak_run(void) {
    vk_masks_start(work.masks);
    vk_keccak_masked(&work, &state, KECCAK_ROUNDS, true);
}

void binomial_run(void) {
    vk_masks_start(work.masks);
    vk_binomial(&work, &noise, &stream, ETA);
}

void b2a_run(void) {
    vk_masks_start(work.masks);
    vk_noise_to_binary_poly(&work, &result, &noise, LEAK_BINARY_Q);
}

void b2a_q_run(void) {
    vk_masks_start(work.masks);
    vk_noise_to_poly(&work, &result, &noise, LEAK_Q);
}

void compress_run(void) {
    vk_masks_start(work.masks);
    vk_compress(&work, compressed, &polys[0], NULL, COMPRESSED_BITS, &modulus);
}

void compress_sum_run(void) {
    vk_masks_start(work.masks);
    const vk_addend addend = {&noise, &message};
    vk_compress(&work, compressed, &polys[0], &addend, COMPRESSED_BITS, &modulus);
}

void decode_run(void) {
    vk_masks_start(work.masks);
    vk_compress(&work, compressed, &polys[0], NULL, 1, &modulus);
}

void compare_run(void) {
    vk_masks_start(work.masks);
    const vk_addend addend = {&noise, &message};
    vk_compare(&work, &equal, &polys[0], &addend, &values, COMPRESSED_BITS, &modulus);
}

void multiply_run(void) {
    for (size_t i = 0; i < VK_SHARES; i++) {
        vk_ntt3329(&polys[0].share[i]);
    }
    for (size_t i = 0; i < VK_SHARES; i++) {
        vk_dot3329(&result.share[i], row, polys, i, RANK);
        vk_intt3329(&result.share[i]);
    }
}
