/* The stream unit, for the kernels that use it. docs/stream-unit.md is its manual.
 *
 * A flow is one stream. It handles one share, which never enters the core, so it needs no flush. */
#ifndef VK_TARGETS_RV32_PQ_FLOW_H
#define VK_TARGETS_RV32_PQ_FLOW_H

#include "base/check.h"
#include "kernels/portable/words.h"
#include "targets/rv32-pq/instructions.h"

/* As in hardware/rtl/stream/vk_stream_pkg.sv. Masks are a source, and the comparison a sink. */
typedef enum { VK_MEMORY, VK_KECCAK, VK_QUEUE, VK_MASKS, VK_COMPARISON = VK_MASKS } vk_flow_end;
typedef enum {
    VK_FLOW_CLEAR,
    VK_FLOW_XOR,
    VK_FLOW_SPLIT,
    VK_FLOW_ADD,
    VK_FLOW_SUBTRACT,
    VK_FLOW_SCALE_16,
    VK_FLOW_SCALE_15,
    VK_FLOW_TOO_LARGE,
    VK_FLOW_RESIDUE,
    VK_FLOW_CHECKSUM,
    VK_FLOW_SAMPLE,
    VK_FLOW_SCALE_32,
    VK_FLOW_ODD
} vk_flow_function;
typedef enum { VK_ALONE, VK_THEN_ZERO, VK_AFTER_ZERO, VK_THEN_SECOND } vk_flow_partner;

/* The members that are left out give a copy from memory to memory. */
typedef struct {
    size_t steps;
    vk_flow_end source, sink;
    const void *from;   /* at any address */
    const void *second; /* aligned, or null */
    void *to;           /* aligned */
    unsigned width;     /* of the source's fields, if that is not 16 */
    vk_flow_function function;
    uint32_t factor, constant;
    vk_flow_partner partner;
} vk_flow;

/* Returns where a sampler has stopped. Any other flow gives 1, or 0 if its comparison has failed.
 */
VK_INLINE uintptr_t vk_run(vk_flow flow) {
    const bool singly = flow.function == VK_FLOW_SAMPLE || flow.function == VK_FLOW_SCALE_32;
    const size_t fields = singly ? flow.steps : 2 * flow.steps;
    const size_t bits = fields * (flow.width == 0 ? 16 : flow.width);
    const size_t words = bits % 32 == 0 ? bits / 32 + ((uintptr_t)flow.from % 4 != 0)
                                        : (bits + (uintptr_t)flow.from % 4 * 8 + 31) / 32;
    VK_CHECK(flow.steps < 512 && words < 512);
    const uint32_t shape = (uint32_t)(flow.steps + (words << 9)) + (flow.width % 16 << 18) +
                           ((uint32_t)flow.source << 22 | (uint32_t)flow.sink << 24 |
                            (uint32_t)flow.function << 26 | (uint32_t)flow.partner << 30);
    uintptr_t result = 0;
    /* The load that ends a flow puts zero in the memory's output register, where the last word of
     * this share would stay until a word of the next share replaced it. */
    static const uint32_t nothing;
    __asm__ volatile(
        ".insn r " VK_TEXT(
            VK_STREAM_SHAPE) ", zero, %[shape], %z[second]\n"
                             ".insn r " VK_TEXT(
                                 VK_STREAM_CONSTANTS) ", zero, %z[factor], %z[constant]\n"
                                                      ".insn r " VK_TEXT(
                                                          VK_STREAM_RUN) ", %[result], %z[from], "
                                                                         "%z[to]\n"
                                                                         "lw zero, %[nothing]"
        : [result] "+&r"(result)
        : [shape] "r"(shape), [second] "rJ"(flow.second), [factor] "rJ"(flow.factor),
          [constant] "rJ"(flow.constant), [from] "rJ"(flow.from), [to] "rJ"(flow.to),
          [nothing] "m"(nothing)
        : "memory");
    return result;
}

#define VK_FLOW(...) vk_run((vk_flow){__VA_ARGS__})

#endif
