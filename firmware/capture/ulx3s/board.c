/* The board of hardware/fpga/vk_ulx3s.sv. Its boot loader has zeroed the variables, and
 * rv32/start.S calls main. */
#include "capture/board.h"

#include "rv32/system.h"

/* The general-purpose inputs. The lowest eight are the latest byte from the host. */
enum { ODD_BYTE = 1 << 8, SENDING = 1 << 9, ENTROPY_FAILED = 1 << 10 };

extern uint32_t stack_bottom[];

int main(void) {
    capture_serve();
}

uint8_t board_receive(void) {
    static CAPTURE_KEPT uint32_t seen;
    for (;;) {
        const uint32_t inputs = SYSTEM_REGISTER(GPIO);
        if ((inputs ^ seen) & ODD_BYTE) {
            seen = inputs;
            return (uint8_t)inputs;
        }
    }
}

void board_send(uint8_t byte) {
    while (SYSTEM_REGISTER(GPIO) & SENDING) {
    }
    SYSTEM_REGISTER(CONSOLE) = byte;
}

void board_trigger(bool high) {
    SYSTEM_REGISTER(GPIO) = high;
}

/* A read of the port itself would wait for ever on a source that has failed. */
bool board_random(uint8_t *out, size_t size) {
    for (size_t i = 0; i < size; i++) {
        do {
            if (SYSTEM_REGISTER(GPIO) & ENTROPY_FAILED) {
                return false;
            }
        } while (!SYSTEM_REGISTER(ENTROPY_READY));
        out[i] = (uint8_t)SYSTEM_REGISTER(ENTROPY);
    }
    return true;
}

void board_wipe_stack(void) {
    uintptr_t in_use = 0;
    __asm__ volatile("mv %0, sp" : "=r"(in_use));
    for (volatile uint32_t *word = stack_bottom; (uintptr_t)word < in_use; word++) {
        *word = 0;
    }
}
