/* One trace's worth of work for a harness of veilkem_leak.h. It is a function of the seed, the
 * class and the key alone, so the host can repeat it in the emulator and compare the answers. */
#ifndef CAPTURE_TRIAL_H
#define CAPTURE_TRIAL_H

#include <stdint.h>

enum { TRIAL_SEED_WORDS = 8, TRIAL_SECRET_BYTES = 32 };
enum { TRIAL_RANDOM_CLASS = 1, TRIAL_MASKS_OFF = 2 };

typedef struct {
    uint32_t seed[TRIAL_SEED_WORDS]; /* of all masks and random secrets */
    uint32_t checksum;               /* CRC-32 of the harness's variables after the run */
    uint32_t complaint;              /* what leak_check returned */
    uint32_t calls;                  /* of the step, during the run */
} trial_record;

extern trial_record trial;

/* Makes the shares of the class's secret from trial.seed. */
void trial_prepare(uint32_t flags);

/* The trigger is high during this call of the step, counted from 1. With 0 it stays low. */
void trial_run(uint32_t call);

/* Completes the record. It may unmask, so the scope must have finished. */
void trial_check(void);

/* Only a harness that takes a key has these. trial_key is for what veilkem_key_save wrote, and
 * trial_take_key returns the veilkem_status of loading that. trial_secret unmasks what the latest
 * run has decapsulated. */
extern uint8_t trial_key[];
extern const uint32_t trial_key_size;
uint32_t trial_take_key(void);
void trial_secret(uint8_t out[TRIAL_SECRET_BYTES]);

#endif
