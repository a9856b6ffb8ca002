/* The coprocessor's instructions (docs/hardware-instructions.md), for C and for assembly. */
#ifndef VK_TARGETS_RV32_PQ_INSTRUCTIONS_H
#define VK_TARGETS_RV32_PQ_INSTRUCTIONS_H

#if !defined(__riscv) || __riscv_xlen != 32 || !defined(__riscv_mul)
#error "the rv32-pq kernels need RV32IM; use VEILKEM_ARCH=portable for this target"
#endif

/* It must be the parameter Opcode of the hardware, or the first instruction traps. */
#ifndef VEILKEM_OPCODE
#define VEILKEM_OPCODE 0x77
#endif
#if VEILKEM_OPCODE != 0x77 && VEILKEM_OPCODE != 0x0B && VEILKEM_OPCODE != 0x2B &&                  \
    VEILKEM_OPCODE != 0x5B && VEILKEM_OPCODE != 0x7B
#error "VEILKEM_OPCODE must be 0x77, or a custom opcode: 0x0B, 0x2B, 0x5B or 0x7B"
#endif

/* The opcode, funct3 and funct7, as .insn takes them. */
#define VK_KECCAK_ROUND VEILKEM_OPCODE, 0, 0x08
#define VK_KECCAK_LINEAR VEILKEM_OPCODE, 1, 0x08
#define VK_KECCAK_SHIFT VEILKEM_OPCODE, 2, 0x08
#define VK_BINOMIAL_ADD VEILKEM_OPCODE, 1, 0x14
#define VK_BINOMIAL_ADD_NOT VEILKEM_OPCODE, 2, 0x14
#define VK_BINOMIAL_COPY VEILKEM_OPCODE, 4, 0x14
#define VK_BINOMIAL_RESET VEILKEM_OPCODE, 5, 0x14
#define VK_SLICE_WRITE_WORD VEILKEM_OPCODE, 0, 0x15
#define VK_SLICE_READ_PLANE VEILKEM_OPCODE, 1, 0x15
#define VK_SLICE_WRITE_PLANE VEILKEM_OPCODE, 2, 0x15
#define VK_SLICE_READ_WORD VEILKEM_OPCODE, 3, 0x15
#define VK_SLICE_RESET VEILKEM_OPCODE, 4, 0x15
#define VK_CHI_REFRESH VEILKEM_OPCODE, 0, 0x16
#define VK_CHI_COMPUTE VEILKEM_OPCODE, 1, 0x16
#define VK_SECURE_ADD VEILKEM_OPCODE, 1, 0x17
#define VK_SHARE_OPEN VEILKEM_OPCODE, 0, 0x18
#define VK_SHARE_WRITE VEILKEM_OPCODE, 1, 0x18
#define VK_SHARE_READ VEILKEM_OPCODE, 2, 0x18
#define VK_SHARE_WIPE VEILKEM_OPCODE, 3, 0x18
#define VK_MASK_SEED VEILKEM_OPCODE, 0, 0x19
#define VK_MASK_READ VEILKEM_OPCODE, 1, 0x19
#define VK_STREAM_SHAPE VEILKEM_OPCODE, 0, 0x1A
#define VK_STREAM_CONSTANTS VEILKEM_OPCODE, 1, 0x1A
#define VK_STREAM_RUN VEILKEM_OPCODE, 2, 0x1A

#ifndef __ASSEMBLER__
#include <stdint.h>

#define VK_TEXT_OF(...) #__VA_ARGS__
#define VK_TEXT(...) VK_TEXT_OF(__VA_ARGS__)

/* VK_DO issues an instruction with zero operands. VK_PUT passes it a word in rs1, and VK_ROUND a
 * round's number in rs2. VK_GET passes zeros, and gives the result. */
#define VK_DO(instruction) __asm__ volatile(".insn r " VK_TEXT(instruction) ", zero, zero, zero")
#define VK_PUT(instruction, word)                                                                  \
    __asm__ volatile(".insn r " VK_TEXT(instruction) ", zero, %z0, zero" : : "rJ"(word))
#define VK_ROUND(instruction, round)                                                               \
    __asm__ volatile(".insn r " VK_TEXT(instruction) ", zero, zero, %z0" : : "rJ"(round))
#define VK_GET(instruction)                                                                        \
    __extension__({                                                                                \
        uint32_t got;                                                                              \
        __asm__ volatile(".insn r " VK_TEXT(instruction) ", %0, zero, zero" : "=r"(got));          \
        got;                                                                                       \
    })
#endif

#endif
