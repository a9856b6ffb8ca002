/* Each function wipes `memory`, and calls `returned` as soon as the wipe has returned. */
#include <veilkem/veilkem.h>

#include "kernels/memory.h"

union {
    _Alignas(8) uint32_t words[VEILKEM_ML_KEM_512_KEY_STORAGE_BYTES / 4];
    veilkem_secret secret;
} memory;

__attribute__((noinline)) void returned(void) {
    __asm__ volatile("" ::: "memory");
}

int wipe_key(void) {
    veilkem_key key = {.private_scheme = &veilkem_ml_kem_512, .private_storage = &memory};
    veilkem_key_wipe(&key);
    returned();
    return 0;
}

int wipe_secret(void) {
    veilkem_secret_wipe(&memory.secret);
    returned();
    return 0;
}

int wipe_by_kernel(void) {
    vk_wipe(memory.words, sizeof memory / sizeof(uint32_t));
    returned();
    return 0;
}
