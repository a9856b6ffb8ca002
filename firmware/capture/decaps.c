/* One whole call of veilkem_decaps, under a key that arrives as shares and is never unmasked.
 *
 * In the fixed class the secret is that key, which accepts the ciphertext. The random class adds a
 * random value to one share of the vector and of the seed, and so rejects it. The public key and
 * the ciphertext are always the same, and both classes run the same instructions. */
#include "kernels/modular.h"
#include "subjects/operation.h"
#include "trial.h"

enum { SEED_PLANES = BYTES(SEED) / VK_PLANE_BYTES };

uint8_t trial_key[BYTES(SAVED_KEY)];
const uint32_t trial_key_size = sizeof trial_key;

static uint8_t ciphertext[BYTES(CIPHERTEXT)];
static uint8_t accepted[VEILKEM_SECRET_BYTES];
static veilkem_secret secret;
static vk_poly offset;
static uint32_t is_random;

uint32_t trial_take_key(void) {
    errors = 0;
    finish(veilkem_init(&context, workspace, sizeof workspace, entropy, NULL));
    finish(veilkem_key_init(&key, &DESCRIPTOR, key_storage, sizeof key_storage));
    finish(veilkem_key_load(&context, &key, trial_key, sizeof trial_key));
    if (errors == 0) {
        encapsulate_first(accepted, ciphertext);
    }
    return errors;
}

static void draw_offset(size_t words) {
    for (size_t i = 0; i < words; i++) {
        offset.word[i] = LEAK_DATA_RNG & -is_random;
    }
}

void leak_setup(uint32_t cls) {
    static vk_work idle;
    const vk_key parts = vk_key_parts(&key);
    is_random = cls;
    finish(veilkem_key_load(&context, &key, trial_key, sizeof trial_key));
    for (size_t j = 0; j < DESCRIPTOR.rank; j++) {
        draw_offset(VK_POLY_WORDS);
        leak_to_residues(&offset, DESCRIPTOR.q);
        vk_mod_add(&parts.vector[j].share[0], &offset, DESCRIPTOR.q);
    }
    for (size_t j = 0; j < SEED_PLANES; j++) {
        draw_offset(VK_PLANE_WORDS);
        vk_xor(parts.seed[j].share[0].word, offset.word, VK_PLANE_WORDS);
    }
    idle.trail.steps = 0; /* sealing counts its steps, which would add up from trace to trace */
    vk_key_seal(&idle, &parts);
}

void leak_run(void) {
    finish(veilkem_decaps(&context, &key, &secret, ciphertext, sizeof ciphertext));
}

void trial_secret(uint8_t out[TRIAL_SECRET_BYTES]) {
    veilkem_secret_unmask(out, &secret);
}

int leak_check(void) {
    return errors != 0 || secret_is(&secret, accepted) == is_random;
}
