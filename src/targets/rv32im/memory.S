/* Wiping, copying and XORing words, and clearing the core between shares. */
#include "base/target.h"

#ifdef VK_TARGET_RV32IM

#include "kernels/riscv/kernel.inc"

#define out a0

/* Sets limit to where the last whole group of 2^log words ends, and count to where all end. */
.macro ends limit, count, log
    andi \limit, \count, -(1 << \log)
    slli \limit, \limit, 2
    slli \count, \count, 2
    add \limit, \limit, out
    add \count, \count, out
.endm

kernel vk_wipe
    ends a2, a1, 5
    beq out, a2, 2f
1:  .set at, 0
    .rept 32
        sw zero, at(out)
        .set at, at + 4
    .endr
    addi out, out, 128
    bne out, a2, 1b
2:  sub a2, a1, out /* the rest, by the bits of its size */
    .irp bytes, 64, 32, 16, 8, 4
        andi a1, a2, \bytes
        beqz a1, 3f
        .set at, 0
        .rept \bytes / 4
            sw zero, at(out)
            .set at, at + 4
        .endr
        addi out, out, \bytes
3:
    .endr
    ret
end vk_wipe

#define in a1

/* Loads or stores four consecutive words. */
.macro four op, base, at, a, b, c, d
    \op \a, \at(\base)
    \op \b, \at + 4(\base)
    \op \c, \at + 8(\base)
    \op \d, \at + 12(\base)
.endm

/* out = in, or with mixed set, out ^= in. */
.macro transfer mixed
    ends a3, a2, 3
    beq out, a3, 2f
1:  .irp at, 0, 16
        four lw, in, \at, t0, t1, t2, t3
        .if \mixed
            four lw, out, \at, a4, a5, a6, a7
            xor t0, t0, a4
            xor t1, t1, a5
            xor t2, t2, a6
            xor t3, t3, a7
        .endif
        four sw, out, \at, t0, t1, t2, t3
    .endr
    addi in, in, 32
    addi out, out, 32
    bne out, a3, 1b
2:  beq out, a2, 4f
3:  lw t0, (in)
    .if \mixed
        lw a4, (out)
    .endif
    addi in, in, 4
    .if \mixed
        xor t0, t0, a4
    .endif
    sw t0, (out)
    addi out, out, 4
    bne out, a2, 3b
4:  .if \mixed
        flush t0, t1, t2, t3, a4, a5, a6, a7
    .else
        flush t0, t1, t2, t3
    .endif
    ret
.endm

kernel vk_copy
    transfer 0
end vk_copy

kernel vk_xor
    transfer 1
end vk_xor

/* A function that has returned has put back all the registers but these. */
kernel vk_clear_below
    mv t0, sp
    sub t1, sp, a0
1:  addi t0, t0, -96
    .set at, 0
    .rept 24
        sw zero, at(t0)
        .set at, at + 4
    .endr
    bltu t1, t0, 1b
    mul t0, zero, zero /* dummy: the multiplier has operand registers of its own */
#ifdef __riscv_flen /* A compiler may spill to these, and the entropy callback may use them. */
    .irp n, 0, 1, 2, 3, 4, 5, 6, 7, 10, 11, 12, 13, 14, 15, 16, 17, 28, 29, 30, 31
        fmv.w.x f\n, zero
    .endr
#ifdef __riscv_float_abi_soft /* Under this ABI a function puts back none of them. */
    .irp n, 8, 9, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27
        fmv.w.x f\n, zero
    .endr
#endif
#endif
    flush_all
    ret
end vk_clear_below

#endif
