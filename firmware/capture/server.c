/* The commands of the capture firmware; docs/capture.md lists them. It is for evaluation only: it
 * tells the host the seed of its masks, and turns them off when asked.
 *
 * With ON_FPGA the masks come from the accelerators, which also draw on the board's entropy. */
#include "board.h"
#include "simpleserial.h"
#include "trial.h"

enum { KEY_PIECE_BYTES = 240 };

enum {
    OUT_OF_ORDER = 0x10,
    NO_RANDOMNESS = 0x11,
    BAD_ARGUMENT = 0x12,
    KEY_REFUSED = 0x20, /* plus the veilkem_status */
};

static CAPTURE_KEPT enum { IDLE, PREPARED, RAN } stage;

#if TAKES_KEY
static CAPTURE_KEPT bool has_key;

/* The subcommand numbers the pieces. The last one loads the key. */
static uint8_t on_key(const serial_packet *packet) {
    const uint32_t start = packet->subcommand * (uint32_t)KEY_PIECE_BYTES;
    if (start >= trial_key_size) {
        return BAD_ARGUMENT;
    }
    const uint32_t left = trial_key_size - start;
    if (packet->size != (left < KEY_PIECE_BYTES ? left : KEY_PIECE_BYTES)) {
        return SERIAL_BAD_LENGTH;
    }
    has_key = false;
    stage = IDLE;
    __builtin_memcpy(&trial_key[start], packet->data, packet->size);
    if (packet->size < left) {
        return SERIAL_OK;
    }
    const uint32_t status = trial_take_key();
    has_key = status == 0;
    return has_key ? SERIAL_OK : (uint8_t)(KEY_REFUSED + status);
}
#else
static const bool has_key = true;
#endif

/* The data is one byte of flags, and then the seed if the host supplies that. */
static uint8_t on_class(const serial_packet *packet) {
    stage = IDLE;
    if (packet->size != 1 && packet->size != 1 + sizeof trial.seed) {
        return SERIAL_BAD_LENGTH;
    }
    if (packet->data[0] > (TRIAL_RANDOM_CLASS | TRIAL_MASKS_OFF)) {
        return BAD_ARGUMENT;
    }
#ifdef ON_FPGA
    if (packet->data[0] & TRIAL_MASKS_OFF) { /* no seed makes those masks repeat */
        return BAD_ARGUMENT;
    }
#endif
    if (!has_key) {
        return OUT_OF_ORDER;
    }
    if (packet->size > 1) {
        __builtin_memcpy(trial.seed, &packet->data[1], sizeof trial.seed);
    } else if (!board_random((uint8_t *)trial.seed, sizeof trial.seed)) {
        return NO_RANDOMNESS;
    }
    trial_prepare(packet->data[0]);
    stage = PREPARED;
    return SERIAL_OK;
}

/* This packet is the same in both classes, and so is all that the firmware does from here on. Each
 * sharing serves one run. */
static uint8_t on_go(const serial_packet *packet) {
    uint32_t call;
    if (packet->size != sizeof call) {
        return SERIAL_BAD_LENGTH;
    }
    if (stage != PREPARED) {
        return OUT_OF_ORDER;
    }
    __builtin_memcpy(&call, packet->data, sizeof call);
    board_wipe_stack(); /* or the run would overwrite what the class's set-up left there */
    trial_run(call);
    stage = RAN;
    return SERIAL_OK;
}

static uint8_t on_answer(const serial_packet *packet) {
    (void)packet;
    if (stage != RAN) {
        return OUT_OF_ORDER;
    }
    stage = IDLE;
    trial_check();
    serial_send('r', &trial, sizeof trial);
    return SERIAL_OK;
}

#ifdef ON_FPGA
/* No emulator can repeat a run, so the host checks its result instead. */
static uint8_t on_secret(const serial_packet *packet) {
    (void)packet;
    if (stage != RAN) {
        return OUT_OF_ORDER;
    }
    uint8_t secret[TRIAL_SECRET_BYTES];
    trial_secret(secret);
    serial_send('r', secret, sizeof secret);
    return SERIAL_OK;
}
#endif

static uint8_t on_list(const serial_packet *packet);

static const struct {
    uint8_t name;
    uint8_t (*handle)(const serial_packet *packet);
} commands[] = {
#if TAKES_KEY
    {'k', on_key},
#endif
#ifdef ON_FPGA
    {'s', on_secret},
#endif
    {'c', on_class},  {'g', on_go}, {'a', on_answer}, {'w', on_list},
};

enum { COMMANDS = sizeof commands / sizeof *commands };

static uint8_t on_list(const serial_packet *packet) {
    (void)packet;
    uint8_t names[COMMANDS];
    for (size_t i = 0; i < COMMANDS; i++) {
        names[i] = commands[i].name;
    }
    serial_send('r', names, sizeof names);
    return SERIAL_OK;
}

/* It is not inlined, so that no register carries a value from one command to the next. */
__attribute__((noinline)) static uint8_t serve_one(void) {
    serial_packet packet;
    const uint8_t status = serial_receive(&packet);
    if (status != SERIAL_OK) {
        return status;
    }
#ifdef ON_FPGA
    uint8_t drawn = 0;
    if (!board_random(&drawn, 1)) { /* or the accelerators would wait for ever */
        return NO_RANDOMNESS;
    }
#endif
    for (size_t i = 0; i < COMMANDS; i++) {
        if (commands[i].name == packet.command) {
            return commands[i].handle(&packet);
        }
    }
    return SERIAL_BAD_COMMAND;
}

_Noreturn void capture_serve(void) {
    for (;;) {
        const uint8_t status = serve_one();
        serial_send('e', &status, 1);
    }
}
