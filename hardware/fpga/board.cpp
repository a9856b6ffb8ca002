// vk_ulx3s with a host on its pins, as a shared library for simulation.py.
#include <array>
#include <cstdint>
#include <memory>
#include <random>

#include "../sim/crash_guard.h"
#include "Vtop.h"
#include "Vtop__Dpi.h"

namespace {
constexpr unsigned FRAME_BITS = 10;

// simulation.py mirrors it.
struct State {
    uint64_t trigger_cycles;
    uint32_t cycles_per_bit, pressed, noise_dead, leds;
};

class Board {
  public:
    // The seed decides the noise, and what registers and memories hold at first.
    Board(State *shared, const char *rom_argument, int seed) : state(shared), noise(seed) {
        std::array<const char *, 2> arguments = {"", rom_argument};
        context.threads(1);
        context.commandArgs(arguments.size(), arguments.data());
        context.randReset(2);
        context.randSeed(seed);
        Verilated::threadContextp(&context);
        top = std::make_unique<Vtop>(&context);
        top->uart_i = 1;
    }

    void idle(uint64_t cycles) {
        for (uint64_t i = 0; i < cycles; i++) {
            tick();
        }
    }

    void send(uint8_t byte) {
        const unsigned frame = (0x100U | byte) << 1;
        for (unsigned bit = 0; bit < FRAME_BITS; bit++) {
            top->uart_i = frame >> bit & 1;
            idle(state->cycles_per_bit);
        }
    }

    // The whole frame, from the middle of each bit, or -1 if none starts in time.
    int receive(uint64_t patience) {
        for (; top->uart_o != 0; patience--) {
            if (patience == 0) {
                return -1;
            }
            tick();
        }
        int frame = 0;
        for (unsigned bit = 0; bit < FRAME_BITS; bit++) {
            idle(bit == 0 ? state->cycles_per_bit / 2 : state->cycles_per_bit);
            frame |= top->uart_o << bit;
        }
        return frame;
    }

    static inline thread_local bool sample = false;

  private:
    void tick() {
        sample = state->noise_dead == 0 && (noise() & 1) != 0;
        top->button_ni = state->pressed == 0 ? 1 : 0;
        top->clk_25mhz_i = 0;
        top->eval();
        top->clk_25mhz_i = 1;
        top->eval();
        state->trigger_cycles += top->trigger_o;
        state->leds = top->leds_o;
    }

    State *state;
    std::mt19937 noise;
    VerilatedContext context;
    std::unique_ptr<Vtop> top;
};
} // namespace

svBit vk_noise_sample() {
    return Board::sample ? 1 : 0;
}

#pragma GCC visibility push(default)
extern "C" {

void *board_new(void *state, const char *rom_argument, int seed) {
    const CrashGuard guard;
    return new Board(static_cast<State *>(state), rom_argument, seed);
}

void board_delete(void *board) {
    delete static_cast<Board *>(board);
}

void board_idle(void *board, uint64_t cycles) {
    const CrashGuard guard;
    static_cast<Board *>(board)->idle(cycles);
}

void board_send(void *board, uint8_t byte) {
    const CrashGuard guard;
    static_cast<Board *>(board)->send(byte);
}

int board_receive(void *board, uint64_t patience) {
    const CrashGuard guard;
    return static_cast<Board *>(board)->receive(patience);
}
}
#pragma GCC visibility pop
