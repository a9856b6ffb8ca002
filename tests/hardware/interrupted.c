/* Added to firmware/subjects/kem.c, runs its three operations with interrupts on. */
#include <stddef.h>
#include <stdint.h>

#include <veilkem/veilkem.h>

#include "rv32/interrupts.h"
#include "rv32/system.h"

/* Set by the test: the callbacks then mark the sections, but leave interrupts on. */
volatile uint32_t unguarded;
/* The handler's runs, and those of them inside a section. */
volatile uint32_t handled, intruded;

static volatile uint32_t in_section;

__attribute__((interrupt("machine"), aligned(256))) static void handler(void) {
    handled++;
    intruded += in_section;
}

static uint32_t enter(void *user) {
    const uint32_t before = unguarded ? 0 : interrupts_off(user);
    in_section = 1;
    return before;
}

static void leave(void *user, uint32_t before) {
    in_section = 0;
    interrupts_restore(user, before);
}

/* Each call starts from reset, which turns interrupts off. */
static veilkem_context *interruptible(veilkem_context *ctx) {
    __asm__ volatile("csrw mtvec, %0" : : "r"(handler));
    __asm__ volatile("csrw mie, %0" : : "r"(SYSTEM_INTERRUPT_ENABLE));
    interrupts_restore(NULL, MSTATUS_MIE);
    return veilkem_set_critical(ctx, enter, leave, NULL) == VEILKEM_OK ? ctx : NULL;
}

/* NOLINTBEGIN(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp): the linker's names */
__typeof__(veilkem_keygen) __real_veilkem_keygen, __wrap_veilkem_keygen;
__typeof__(veilkem_encaps) __real_veilkem_encaps, __wrap_veilkem_encaps;
__typeof__(veilkem_decaps) __real_veilkem_decaps, __wrap_veilkem_decaps;

veilkem_status __wrap_veilkem_keygen(veilkem_context *ctx, veilkem_key *key) {
    return __real_veilkem_keygen(interruptible(ctx), key);
}

veilkem_status __wrap_veilkem_encaps(veilkem_context *ctx, const veilkem_scheme *scheme,
                                     veilkem_secret *secret, uint8_t *ciphertext,
                                     size_t ciphertext_size, const uint8_t *public_key,
                                     size_t public_key_size) {
    return __real_veilkem_encaps(interruptible(ctx), scheme, secret, ciphertext, ciphertext_size,
                                 public_key, public_key_size);
}

veilkem_status __wrap_veilkem_decaps(veilkem_context *ctx, veilkem_key *key, veilkem_secret *secret,
                                     const uint8_t *ciphertext, size_t ciphertext_size) {
    return __real_veilkem_decaps(interruptible(ctx), key, secret, ciphertext, ciphertext_size);
}
/* NOLINTEND(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp) */
