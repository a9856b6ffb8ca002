// A verilated module as a shared library, for testbench.py. ports.inc lists its ports.
#include <cstring>

#include "Vtop.h"
#include "Vtop__Syms.h"
#include "crash_guard.h"

namespace {
struct Bench {
    VerilatedContext context;
    Vtop *top;
};

void tick(Vtop *top, CData *clock) {
    top->eval();
    *clock = 1;
    top->eval();
    *clock = 0;
    top->eval();
}
} // namespace

#pragma GCC visibility push(default)
extern "C" {

const char *bench_ports() {
#define PORT(way, port, high, low) #way ":" #port ":" #high ":" #low " "
    return
#include "ports.inc"
        ;
#undef PORT
}

// Registers and memories start with random contents.
Bench *bench_open(int seed) {
    const CrashGuard guard;
    auto *bench = new Bench;
    bench->context.threads(1);
    bench->context.randReset(2);
    bench->context.randSeed(seed);
    Verilated::threadContextp(&bench->context);
    bench->top = new Vtop(&bench->context);
    return bench;
}

void *bench_port(Bench *bench, const char *name) {
#define PORT(way, port, high, low)                                                                 \
    if (std::strcmp(name, #port) == 0) {                                                           \
        return &bench->top->port;                                                                  \
    }
#include "ports.inc"
    return nullptr;
}

void bench_stop_asserting(Bench *bench) {
    bench->context.assertOn(false);
}

void bench_settle(Bench *bench) {
    const CrashGuard guard;
    bench->top->eval();
}

// Runs for limit cycles, or until the one-bit port stop is high. Returns the cycles run.
long bench_run(Bench *bench, CData *clock, const CData *stop, long limit) {
    const CrashGuard guard;
    long cycles = 0;
    for (bench->top->eval(); cycles < limit && (stop == nullptr || *stop == 0); cycles++) {
        tick(bench->top, clock);
    }
    return cycles;
}

const void *bench_state(Bench *bench, size_t *size) {
    *size = sizeof(Vtop__Syms);
    return bench->top->rootp->vlSymsp;
}
}
#pragma GCC visibility pop
