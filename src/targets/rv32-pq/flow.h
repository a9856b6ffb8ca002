/* The stream unit, for the kernels that use it. docs/stream-unit.md is its manual.
 *
 * A flow is one of its commands. It handles one share, which never enters the core, so it needs no
 * flush. Flows run in the background, but whatever the core does later sees them done. */
#ifndef VK_TARGETS_RV32_PQ_FLOW_H
#define VK_TARGETS_RV32_PQ_FLOW_H

#include "base/check.h"
#include "kernels/portable/words.h"
#include "targets/rv32-pq/instructions.h"

/* These are as in hardware/rtl/stream/vk_stream_pkg.sv. */
typedef enum {
    VK_FROM_MEMORY,
    VK_FROM_CONSTANT,
    VK_FROM_PORT,
    VK_FROM_RING,
    VK_FROM_PROGRAM,
    VK_FROM_ROUNDS
} vk_flow_source;
typedef enum { VK_TO_MEMORY, VK_TO_COMPARISON, VK_TO_PORT, VK_TO_RING } vk_flow_sink;
typedef enum {
    VK_FLOW_COPY,
    VK_FLOW_XOR,
    VK_FLOW_MULTIPLY_ADD,
    VK_FLOW_ADD,
    VK_FLOW_SUBTRACT,
    VK_FLOW_SCALE_16,
    VK_FLOW_SCALE_15,
    VK_FLOW_TOO_LARGE,
    VK_FLOW_RESIDUE,
    VK_FLOW_CHECKSUM,
    VK_FLOW_SAMPLE,
    VK_FLOW_SCALE_32,
    VK_FLOW_PACK_12,
    VK_FLOW_WIPE
} vk_flow_function;

enum { VK_FLOW_MOST_STEPS = (1 << 14) - 1, VK_BOTH = 0x10001 /* times a half: it, twice */ };

/* The members that are left out give a copy from memory to memory. */
typedef struct {
    size_t steps;
    vk_flow_source source;
    vk_flow_sink sink;
    const void *from, *second; /* aligned; second may be null */
    void *to;                  /* aligned */
    /* At an end that is not memory: the constant, or the instruction for the port. */
    uint32_t given, taking;
    unsigned share;  /* to open at the port */
    unsigned job;    /* of the ring unit */
    bool paired;     /* the sink gets the second operand after each result */
    bool unaligned;  /* from may be any byte's address */
    unsigned width;  /* of the source's fields, if that is not 16 */
    unsigned planes; /* walk across so many, if that is not zero */
    vk_flow_function function;
    uint32_t factor, constant;
} vk_flow;

/* Whether the compiler can tell that x is zero. A part of a command that is zero need not be given.
 */
#define VK_IS_NOTHING(x) (__builtin_constant_p(x) && (x) == 0)

VK_INLINE void vk_describe(const vk_flow *flow) {
    const bool singly = flow->function == VK_FLOW_SAMPLE || flow->function == VK_FLOW_SCALE_32;
    const size_t skipped = flow->unaligned ? (uintptr_t)flow->from % 4 : 0;
    size_t words = flow->unaligned ? flow->steps + (skipped != 0) : 0;
    if (singly || flow->width != 0) {
        const size_t bits = flow->steps * (singly ? 1 : 2) * (flow->width != 0 ? flow->width : 16);
        words = (bits + 8 * skipped + 31) / 32;
    }
    VK_CHECK(flow->steps <= VK_FLOW_MOST_STEPS && words <= VK_FLOW_MOST_STEPS);
    const uint32_t format = (uint32_t)words + (flow->width % 16 << 14) +
                            (flow->planes != 0 ? (flow->planes + 15) << 18 : 0);
    const uint32_t shape = (uint32_t)flow->function << 14 | (uint32_t)flow->source << 18 |
                           (uint32_t)flow->sink << 21 | (uint32_t)flow->paired << 24;
    VK_DO(VK_STREAM_SHAPE, flow->steps + shape + (flow->share << 23) + (flow->job << 25),
          flow->second);
    if (!VK_IS_NOTHING(format)) {
        VK_DO(VK_STREAM_FORMAT, format, 0);
    }
    if (!VK_IS_NOTHING(flow->factor | flow->constant)) {
        VK_DO(VK_STREAM_CONSTANTS, flow->factor, flow->constant);
    }
}

VK_INLINE void vk_post(vk_flow flow) {
    vk_describe(&flow);
    VK_DO(VK_STREAM_POST, (uintptr_t)flow.from | flow.given, (uintptr_t)flow.to | flow.taking);
}

/* Waits for the flow, and returns where a sampler has stopped. Any other flow gives 1, or 0 if its
 * comparison has failed. */
VK_INLINE uintptr_t vk_await(vk_flow flow) {
    vk_describe(&flow);
    return VK_ASK(VK_STREAM_RUN, (uintptr_t)flow.from | flow.given,
                  (uintptr_t)flow.to | flow.taking);
}

#define VK_FLOW(...) vk_post((vk_flow){__VA_ARGS__})
#define VK_AWAIT(...) vk_await((vk_flow){__VA_ARGS__})

/* The ends at the coprocessor's port, and a constant source, as members of a flow. */
#define VK_OUT_OF(instruction, i) .source = VK_FROM_PORT, .given = (instruction), .share = (i)
#define VK_INTO(instruction, i) .sink = VK_TO_PORT, .taking = (instruction), .share = (i)
#define VK_ALWAYS(word) .source = VK_FROM_CONSTANT, .given = (word)

/* So many turns of up to four lines, each an instruction and a count below 64. */
typedef struct {
    size_t turns;
    struct {
        uint32_t instruction, count;
    } line[4];
    unsigned share;
    uint32_t rs1, rs2;
    bool rounds; /* rs2 is the number of the turn */
} vk_program;

VK_INLINE uint32_t vk_line(const vk_program *program, size_t n) {
    return (program->line[n].instruction + (program->line[n].count << 10)) << n % 2 * 16;
}

VK_INLINE void vk_repeat(vk_program program) {
    VK_FLOW(program.turns, .source = program.rounds ? VK_FROM_ROUNDS : VK_FROM_PROGRAM,
            .sink = VK_TO_COMPARISON, .given = program.rs1, .taking = program.rs2,
            .share = program.share, .factor = vk_line(&program, 0) + vk_line(&program, 1),
            .constant = vk_line(&program, 2) + vk_line(&program, 3));
}

#define VK_REPEAT(...) vk_repeat((vk_program){.turns = __VA_ARGS__})

#endif
