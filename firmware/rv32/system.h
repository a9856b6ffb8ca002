/* The peripherals of the RISC-V system: see hardware/soc/vk_peripherals.sv. */
#ifndef RV32_SYSTEM_H
#define RV32_SYSTEM_H

#define SYSTEM_CONSOLE 0x1A100000
#define SYSTEM_EXIT 0x1A100004
#define SYSTEM_CYCLES_LOW 0x1A100008
#define SYSTEM_CYCLES_HIGH 0x1A10000C
#define SYSTEM_ENTROPY_READY 0x1A100010
#define SYSTEM_ENTROPY 0x1A100014
#define SYSTEM_GPIO 0x1A10001C

/* The bit of mie for the system's one interrupt, the machine external interrupt. */
#define SYSTEM_INTERRUPT_ENABLE 0x800

#ifndef __ASSEMBLER__
#include <stddef.h>
#include <stdint.h>

#define SYSTEM_REGISTER(name) (*(volatile uint32_t *)SYSTEM_##name)

/* An entropy callback. A read of the port waits for its word. */
static inline int system_entropy(void *user, uint8_t *out, size_t size) {
    (void)user;
    for (size_t i = 0; i < size; i += 4) {
        const uint32_t word = SYSTEM_REGISTER(ENTROPY);
        __builtin_memcpy(out + i, &word, sizeof word);
    }
    return 0;
}
#endif

#endif
