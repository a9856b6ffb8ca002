/* Calls a harness on the netlist, as the emulator does by itself. See subject.h.
 *
 * leak_init runs once, on the RTL, and the netlist starts from the memory that it leaves. Each
 * trace is then a call of leak_trace. Its window lies between the two marks, and the lab writes
 * fresh shares to memory at the first. */
#include "leak/veilkem_leak.h"
#include "rv32/system.h"

/* The lab compares all memory with the RTL's, and so the time too. */
uint32_t leak_cycles;

/* The lab stops in its middle, where the pipeline holds nothing else. */
__attribute__((naked, noinline)) void leak_mark(void) {
    __asm__(".rept 10\nc.nop\n.endr\nret");
}

/* A peripheral answers only when the accelerators have done all that they were given. */
static void wait_for_units(void) {
    (void)SYSTEM_REGISTER(CYCLES_LOW);
}

int leak_trace(void) {
    leak_setup(0);
    wait_for_units();
    leak_mark();
    leak_run();
    wait_for_units();
    leak_mark();
    leak_cycles = SYSTEM_REGISTER(CYCLES_LOW);
    return leak_check();
}
