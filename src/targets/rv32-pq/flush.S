/* Clearing the core between shares, as section 5.1 of Fritzmann et al. asks. */
#include "base/target.h"

#ifdef VK_TARGET_RV32_PQ

#include "targets/rv32-pq/kernel.inc"

/* Zeroes vk_flush_depth bytes below sp, and the registers that a called function may change. That
 * function puts back the others itself. */
kernel vk_flush
    lw t1, vk_flush_depth
    mv t0, sp
    sub t1, sp, t1
1:  addi t0, t0, -64
    .set at, 0
    .rept 16
        sw zero, at(t0)
        .set at, at + 4
    .endr
    bne t0, t1, 1b
    /* Dummy operation. The multiplier has operand registers of its own, where a word of this share
     * would stay until a word of the next share replaced it, and leaked their XOR. */
    mul t0, zero, zero
#if VEILKEM_SHARES == 2
    /* The same holds for the coprocessor's port. This instruction also empties the slicer. */
    .insn r VK_FIELDS(VK_SLICE_RESET), zero, zero, zero
#endif
    flush t1, t2, t3, t4, t5, t6, a0, a1, a2, a3, a4, a5, a6, a7
    ret
end vk_flush

#endif
