/* Small functions that try the system itself. */
#include "targets/rv32-pq/instructions.h"
#include "rv32/system.h"

.macro function name
    .text
    .balign 4
    .globl \name
    .type \name, @function
\name:
.endm

.macro variable name, bytes
    .data
    .balign 4
    .type \name, @object
\name:
    .space \bytes
    .size \name, \bytes
.endm

variable given, 4 * 120
variable shifted, 4 * 120
variable meddles, 4

    .option norvc

/* The test puts an instruction in the place of the first. */
function one_instruction
    nop
    ret
    .size one_instruction, . - one_instruction

function load
    lw a0, 0(a0)
    ret

function store
    sw a0, 0(a0)
    ret

function store_byte
    sb a0, 0(a0)
    ret

function jump
    jr a0

function spin
    j spin

/* Prints the bytes of its argument, the lowest first. */
function print
    li t0, SYSTEM_CONSOLE
    .rept 4
        sw a0, 0(t0)
        srli a0, a0, 8
    .endr
    ret

/* Returns what the cycle counter makes of a call of outer. */
function timed
    mv s0, ra
    li s1, SYSTEM_CYCLES_LOW
    lw s2, 0(s1)
    jal outer
    lw a0, 0(s1)
    sub a0, a0, s2
    jr s0

function outer
    addi sp, sp, -48
    mv t2, ra
    jal inner
    addi sp, sp, 48
    jr t2

/* Counts its argument down. */
function inner
    addi sp, sp, -16
1:  addi a0, a0, -1
    bnez a0, 1b
    addi sp, sp, 16
    ret

/* Fills given from the entropy port, and returns the ready flag after a pause. */
function draw
    li t0, SYSTEM_ENTROPY
    la t1, given
    addi t2, t1, 4 * 120
1:  lw a0, 0(t0)
    sw a0, 0(t1)
    addi t1, t1, 4
    bne t1, t2, 1b
    lw a1, SYSTEM_ENTROPY_READY - SYSTEM_ENTROPY(t0)
    .rept 60
        nop
    .endr
    lw a0, SYSTEM_ENTROPY_READY - SYSTEM_ENTROPY(t0)
    slli a0, a0, 1
    or a0, a0, a1
    ret

/* Shifts given through the Keccak state, 50 words long, into shifted. A shift that runs twice or
 * not at all moves every later word. Each stands right after another kind of instruction. */
.macro shift_after at, instruction:vararg
    lw t0, \at(a1)
    \instruction
    .insn r VK_FIELDS(VK_KECCAK_SHIFT), t1, t0, zero
    sw t1, \at(a2)
.endm

function shift_through
    la a1, given
    la a2, shifted
    addi a3, a1, 4 * 120
1:  shift_after 0                     /* the load of its operand */
    shift_after 4, lw t2, 0(a1)       /* another load */
    shift_after 8, lw t1, 0(a1)       /* a load of its destination */
    shift_after 12, sw t0, -4(sp)
    shift_after 16, lw t2, -7(sp)     /* in two transfers */
    shift_after 20, sw t0, -7(sp)
    shift_after 24, mulhu t2, t0, t0
    shift_after 28, divu t2, t0, a1

    lw t0, 32(a1)
    lw t2, 36(a1)
    beqz zero, 2f
    .insn r VK_FIELDS(VK_KECCAK_SHIFT), t1, t0, zero /* fetched and decoded, but never run */
2:  sw t0, -4(sp)
    .insn r VK_FIELDS(VK_KECCAK_SHIFT), t1, t0, zero
    .insn r VK_FIELDS(VK_KECCAK_SHIFT), t2, t2, zero
    sw t2, 36(a2)
    sw t1, 32(a2)

    addi a1, a1, 40
    addi a2, a2, 40
    bne a1, a3, 1b
    ret

/* The same, with interrupts on. */
function shift_through_interrupted
    la t0, handler
    csrw mtvec, t0
    li t0, SYSTEM_INTERRUPT_ENABLE
    csrw mie, t0
    csrsi mstatus, 8
    j shift_through

/* If it meddles, it shifts too, as if an instruction had run twice. */
    .balign 256
function handler
    lw s3, meddles
    beqz s3, 1f
    .insn r VK_FIELDS(VK_KECCAK_SHIFT), zero, zero, zero
1:  mret

/* 100 instructions that wait for nothing but their fetch. */
function fetches
    .rept 100
        nop
    .endr
    ret

/* 100 accesses at its argument. Two share each fetch, so the data memory sets the pace. */
function accesses
    .option push
    .option rvc
    .rept 50
        c.lw a1, 0(a0)
        c.sw a2, 0(a0)
    .endr
    .option pop
    ret

/* Returns 1 by a jump to an address that an instruction has only just given. */
function jump_to_result
    la t0, 1f
    .insn r VK_FIELDS(VK_KECCAK_SHIFT), zero, t0, zero
    .rept 49
        .insn r VK_FIELDS(VK_KECCAK_SHIFT), zero, zero, zero
    .endr
    la t1, 2f
    sw zero, -4(sp)
    .insn r VK_FIELDS(VK_KECCAK_SHIFT), t1, zero, zero
    jr t1
1:  li a0, 1
    ret
2:  li a0, 0
    ret
