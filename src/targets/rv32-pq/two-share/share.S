/* vk_on_share: see share.h. */
#include "base/target.h"

#ifdef VK_TARGET_RV32_PQ_TWO_SHARE

#include "targets/rv32-pq/kernel.inc"

    .section .veilkem_share1, "aw", @nobits
    .balign 16
    .space 1024 /* more than vk_flush clears */
second_stack:

#define share a1
#define step a2

kernel vk_on_share
    addi sp, sp, -16
    sw ra, 12(sp)
    sw s0, 8(sp)
    mv s0, sp
    /* s0 keeps the caller's stack pointer. Share 0 stays on this stack. Share 1 gets a stack in
     * the second memory, so that its scratch never overwrites share 0's in a cell. */
    .insn r VK_FIELDS(VK_SHARE_OPEN), zero, zero, share
    beqz share, 1f
    la sp, second_stack
1:  jalr step
    call vk_flush
    mv sp, s0
    lw ra, 12(sp)
    lw s0, 8(sp)
    addi sp, sp, 16
    ret
end vk_on_share

#endif
