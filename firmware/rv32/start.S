/* From reset, calls one function and writes its result to the exit register. That is main, unless
 * the lab names another in start_call. Memory is left as it is, so it lasts from run to run. */
#include "rv32/system.h"

    .section .start, "ax"
    .option norelax

    .type trap, @function
trap:
    la t0, start_trap
    csrr t1, mcause
    csrr t2, mepc
    li a0, -1
    sw a0, 0(t0)
    sw t1, 4(t0)
    sw t2, 8(t0)
    j exit
    .size trap, . - trap

    .org 0x80
    .globl _start
    .type _start, @function
_start:
    la sp, stack_top
    la t0, start_call
    lw t1, 0(t0)
    lw a0, 4(t0)
    jalr t1
exit:
    li t0, SYSTEM_EXIT
    sw a0, 0(t0)
1:  j 1b
    .size _start, . - _start

    .data
    .balign 4
    .weak main

/* The function, and its argument. */
    .type start_call, @object
start_call:
    .word main, 0
    .size start_call, . - start_call

/* Whether there was a trap, its cause and its address. */
    .type start_trap, @object
start_trap:
    .word 0, 0, 0
    .size start_trap, . - start_trap
