/* The RISC-V system of hardware/, with its accelerators. They work on whole gadgets, so this target
 * also replaces parts above the kernels. Those draw other masks than their twins, and give the same
 * unmasked values. */
#ifndef VK_TARGET_RV32_PQ
#define VK_TARGET_RV32_PQ

#include <veilkem/sizes.h>

#if !defined(__riscv) || __riscv_xlen != 32 || !defined(__riscv_mul) || defined(__riscv_32e)
#error "VEILKEM_ARCH=rv32-pq needs RV32IM with its accelerators; use VEILKEM_ARCH=portable"
#endif

#define VK_ARCH "rv32-pq"

#define VK_SUPPLIES_CHECKS       /* checking.c */
#define VK_SUPPLIES_KECCAK       /* keccak.c */
#define VK_SUPPLIES_KECCAK_LANES /* keccak_lanes.c */
#define VK_SUPPLIES_MEMORY       /* memory.c, flush.S, scrub.c */
#define VK_SUPPLIES_MODULAR      /* modular.c */
#define VK_SUPPLIES_NTT12289     /* ntt12289.c, ntt_unit.c */
#define VK_SUPPLIES_NTT3329      /* ntt3329.c */
#define VK_SUPPLIES_NTT_WIDE     /* ntt_wide.c */
#define VK_SUPPLIES_OFFSET       /* offset.c */
#define VK_SUPPLIES_PACKING      /* packing.c */
#define VK_SUPPLIES_PUBLIC_POLYS /* public_polys.c */
#define VK_SUPPLIES_RESCALE      /* rescale.c */

#define VK_HAS_UNITS        /* which keep state, and work beside the core: see kernels/memory.h */
#define VK_LACKS_LONG_PRIME /* the ring unit has 24 bits */

#if VEILKEM_SHARES == 1
#define VK_TARGET_RV32_PQ_ONE_SHARE

#define VK_SUPPLIES_UNSLICE /* one-share/unslice.c */

#elif VEILKEM_SHARES == 2
#define VK_TARGET_RV32_PQ_TWO_SHARE

#define VK_SUPPLIES_ADDER       /* two-share/adder.c, share.S; on queues.c like most others */
#define VK_SUPPLIES_BINOMIAL    /* two-share/binomial.c, conversion.c */
#define VK_SUPPLIES_COMPRESS    /* two-share/compress.c, encoding.c */
#define VK_SUPPLIES_GATES       /* two-share/gates.c */
#define VK_SUPPLIES_MASKS       /* two-share/masks.c */
#define VK_SUPPLIES_PERMUTATION /* two-share/permutation.c */
#define VK_SUPPLIES_ROUNDING    /* two-share/rounding.c */
#define VK_SUPPLIES_SLICE       /* two-share/slice.c */
#define VK_SUPPLIES_UNMASKING   /* two-share/unmasking.c */
#define VK_SUPPLIES_UNSLICE     /* two-share/slice.c */
#define VK_SUPPLIES_VERDICT     /* two-share/verdict.c */

#else
#error "the rv32-pq accelerators work on 1 or 2 shares; use VEILKEM_ARCH=rv32im for more"
#endif

#endif
