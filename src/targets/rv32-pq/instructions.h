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

/* An instruction is the ten bits of funct7 and funct3, as the stream unit's commands name it. */
#define VK_CODE(funct7, funct3) ((funct7) << 3 | (funct3))
#define VK_KECCAK_ROUND VK_CODE(0x08, 0)
#define VK_KECCAK_LINEAR VK_CODE(0x08, 1)
#define VK_KECCAK_SHIFT VK_CODE(0x08, 2)
#define VK_BINOMIAL_ADD VK_CODE(0x14, 1)
#define VK_BINOMIAL_ADD_NOT VK_CODE(0x14, 2)
#define VK_BINOMIAL_DROP VK_CODE(0x14, 3)
#define VK_BINOMIAL_COPY VK_CODE(0x14, 4)
#define VK_BINOMIAL_RESET VK_CODE(0x14, 5)
#define VK_SLICE_WRITE_WORD VK_CODE(0x15, 0)
#define VK_SLICE_READ_PLANE VK_CODE(0x15, 1)
#define VK_SLICE_WRITE_PLANE VK_CODE(0x15, 2)
#define VK_SLICE_READ_WORD VK_CODE(0x15, 3)
#define VK_SLICE_RESET VK_CODE(0x15, 4)
#define VK_CHI_REFRESH VK_CODE(0x16, 0)
#define VK_CHI_COMPUTE VK_CODE(0x16, 1)
#define VK_ADD VK_CODE(0x17, 1)
#define VK_ADD_CARRY VK_CODE(0x17, 2)
#define VK_ADD_HALVES VK_CODE(0x17, 3)
#define VK_ADD_UPPER VK_CODE(0x17, 4)
#define VK_ADD_CORRECTION VK_CODE(0x17, 5)
#define VK_SHARE_OPEN VK_CODE(0x18, 0)
#define VK_SHARE_WRITE VK_CODE(0x18, 1)
#define VK_SHARE_READ VK_CODE(0x18, 2)
#define VK_SHARE_WIPE VK_CODE(0x18, 3)
#define VK_SHARE_ENTER VK_CODE(0x18, 4)
#define VK_MASK_SEED VK_CODE(0x19, 0)
#define VK_MASK_READ VK_CODE(0x19, 1)
#define VK_STREAM_SHAPE VK_CODE(0x1A, 0)
#define VK_STREAM_CONSTANTS VK_CODE(0x1A, 1)
#define VK_STREAM_RUN VK_CODE(0x1A, 2)
#define VK_STREAM_POST VK_CODE(0x1A, 3)
#define VK_STREAM_FORMAT VK_CODE(0x1A, 4)
#define VK_SLICE_TAKE_WORD VK_CODE(0x1B, 0)
#define VK_SLICE_GIVE_PLANE VK_CODE(0x1B, 1)
#define VK_SLICE_TAKE_PLANE VK_CODE(0x1B, 2)
#define VK_SLICE_GIVE_WORD VK_CODE(0x1B, 3)

/* The opcode, funct3 and funct7, as .insn takes them. */
#define VK_FIELDS(code) VEILKEM_OPCODE, (code) % 8, (code) / 8

#ifndef __ASSEMBLER__
#include <stdint.h>

#define VK_ENCODING(code) "i"(VEILKEM_OPCODE), "i"((code) % 8), "i"((code) / 8)

/* VK_DO issues an instruction with two operands, and VK_ASK also gives its result. A command of the
 * stream unit reads and writes memory. */
#define VK_DO(code, rs1, rs2)                                                                      \
    __asm__ volatile(".insn r %0, %1, %2, zero, %z3, %z4"                                          \
                     :                                                                             \
                     : VK_ENCODING(code), "rJ"(rs1), "rJ"(rs2)                                     \
                     : "memory")
#define VK_ASK(code, rs1, rs2)                                                                     \
    __extension__({                                                                                \
        uint32_t got;                                                                              \
        __asm__ volatile(".insn r %1, %2, %3, %0, %z4, %z5"                                        \
                         : "=r"(got)                                                               \
                         : VK_ENCODING(code), "rJ"(rs1), "rJ"(rs2)                                 \
                         : "memory");                                                              \
        got;                                                                                       \
    })
#endif

#endif
