// Clocks vk_probed_system for veilkem.lab.rtl.simulator, and measures one call within a run.
// It stands for the board: reset, the load port, wait states, interrupts and the source of entropy.
#include <algorithm>
#include <array>
#include <cstdint>
#include <queue>
#include <random>
#include <vector>

#include "Vtop.h"
#include "crash_guard.h"

namespace {

constexpr unsigned MAX_STEPS = 32;
constexpr unsigned REGISTERS = 32;
constexpr unsigned RA = 1;
constexpr unsigned A0 = 10;

// A mark, one for each halfword of code, is the step of the function that starts there.
constexpr uint8_t OUTSIDE = 0;
constexpr uint8_t MEASURED = 1;
constexpr uint8_t WATCHED = 0x80;

// Why system_run came back.
enum Event : int { PAUSED, EXITED, FAULTED, WANTS_ENTROPY, PRINTED, ENTERED };

// Mirrored in simulator.py.
struct State {
    const uint8_t *marks;
    uint32_t mark_count;
    uint32_t wait_seed;          // 0 for no random wait states
    uint32_t one_wait_state;     // on every access of a memory
    uint32_t interrupt_interval; // the mean cycles between requests, or 0 for none
    uint32_t entropy_interval;   // the cycles that the source takes for a word
    uint32_t entropy_word, has_entropy;

    uint32_t pc, value; // value: the exit code, the character or the first argument
    uint32_t calls, random_words, entry_sp, lowest_sp;
    uint32_t custom_done, custom_interrupted;
    uint64_t cycles;
    std::array<uint64_t, MAX_STEPS> step_cycles;
    std::array<uint32_t, REGISTERS> registers; // as the measured call left them
};

struct Frame {
    uint32_t return_address, sp;
    uint8_t step;
};

// Verilator would start an idle thread for each further processor.
struct OneThread : VerilatedContext {
    OneThread() {
        threads(1);
    }
};

} // namespace

class System {
  public:
    explicit System(State &state) : state(state) {}

    // Assertions and the model's destructor use the thread's context, which may have been that of
    // another system, since deleted.
    System *use() {
        Verilated::threadContextp(&context);
        return this;
    }

    void load(uint32_t address, uint32_t word) {
        top.rst_ni = 0;
        top.eval();
        top.load_i = 1;
        top.load_addr_i = address;
        top.load_data_i = word;
        tick();
        top.load_i = 0;
    }

    bool peek(uint32_t address, uint32_t &word) {
        top.peek_addr_i = address;
        top.eval();
        word = top.peek_o;
        return top.peek_valid_o != 0;
    }

    uint32_t read_register(unsigned index) {
        top.register_i = index;
        top.eval();
        return top.register_o;
    }

    void reset() {
        top.rst_ni = 0;
        tick();
        top.rst_ni = 1;
        frames.clear();
        commands = {};
        waits.seed(state.wait_seed);
        interrupts.seed(state.interrupt_interval);
        top.one_wait_state_i = state.one_wait_state;
        entropy_due = printed_at = 0;
        state.cycles = state.has_entropy = state.calls = state.random_words = 0;
        state.custom_done = state.custom_interrupted = 0;
        state.step_cycles = {};
    }

    Event run(uint64_t until) {
        while (state.cycles < until) {
            if (top.console_valid_o && printed_at != state.cycles) {
                printed_at = state.cycles;
                state.value = top.console_o;
                return PRINTED;
            }
            if (top.fault_o) {
                return FAULTED;
            }
            if (top.exit_valid_o) {
                state.value = top.exit_o;
                return EXITED;
            }
            if (!state.has_entropy) {
                return WANTS_ENTROPY;
            }
            const bool watched = top.issue_o && follow(top.pc_o);
            cycle();
            if (watched) {
                // Only now is the argument sure: a load that waited may have ended in this cycle.
                state.value = read_register(A0);
                return ENTERED;
            }
        }
        return PAUSED;
    }

  private:
    void tick() {
        top.clk_i = 0;
        top.eval();
        top.clk_i = 1;
        top.eval();
    }

    // While a command of the stream unit runs, the cycle belongs to the step that gave it.
    void cycle() {
        const uint8_t step = frames.empty() ? MEASURED : frames.back().step;
        if (!frames.empty()) {
            state.step_cycles[top.commanded_o ? commanding_step : step]++;
            state.random_words += top.entropy_taken_o;
            state.lowest_sp = std::min(state.lowest_sp, top.sp_o);
        }
        top.hold_i = state.wait_seed ? waits() >> 8 & 0xF : 0;
        top.irq_i = state.interrupt_interval && interrupts() % state.interrupt_interval == 0;
        top.entropy_valid_i = state.cycles >= entropy_due;
        top.entropy_i = state.entropy_word;
        if (top.entropy_valid_i && top.entropy_ready_o) {
            state.has_entropy = 0;
            entropy_due = state.cycles + state.entropy_interval;
        }
        top.clk_i = 0;
        top.eval();
        // An instruction may end on this cycle's entropy, so these count once the inputs stand.
        state.custom_done += top.custom_done_o;
        state.custom_interrupted += top.custom_interrupted_o;
        if (top.posted_o) {
            commands.push(step);
        }
        if (top.started_o) {
            commanding_step = commands.front();
            commands.pop();
        }
        top.clk_i = 1;
        top.eval();
        state.cycles++;
    }

    // Keeps the call stack of marked functions. After a jump, all that came before it has reached
    // the registers, but for a load under wait states. Returns whether a watched function starts
    // here.
    bool follow(uint32_t pc) {
        state.pc = pc;
        while (!frames.empty() && pc == frames.back().return_address &&
               top.sp_o >= frames.back().sp) {
            frames.pop_back();
            for (unsigned i = 0; frames.empty() && i < REGISTERS; i++) {
                state.registers[i] = read_register(i);
            }
        }
        const uint8_t mark = pc / 2 < state.mark_count ? state.marks[pc / 2] : OUTSIDE;
        const uint8_t step = mark & ~WATCHED;
        if (step == MEASURED || (step != OUTSIDE && !frames.empty())) {
            enter({read_register(RA), top.sp_o, step});
        }
        return mark & WATCHED;
    }

    void enter(const Frame &next) {
        if (frames.empty()) {
            state.calls++;
            state.entry_sp = state.lowest_sp = next.sp;
        } else if (frames.back().return_address == next.return_address &&
                   frames.back().sp == next.sp) {
            frames.pop_back(); // a tail call, or a loop back to the first instruction
        }
        frames.push_back(next);
    }

    State &state;
    OneThread context;
    Vtop top{&context};
    std::vector<Frame> frames;
    std::queue<uint8_t> commands; // the step of each that waits
    uint8_t commanding_step = MEASURED;
    std::minstd_rand waits{state.wait_seed};
    std::minstd_rand interrupts{state.interrupt_interval};
    uint64_t entropy_due = 0;
    uint64_t printed_at = 0;
};

#pragma GCC visibility push(default)
extern "C" {

System *system_new(void *state) {
    const CrashGuard guard;
    return new System(*static_cast<State *>(state));
}

void system_delete(System *system) {
    delete system->use();
}

// Puts the system in reset.
void system_load(System *system, uint32_t address, const uint32_t *words, uint32_t count) {
    const CrashGuard guard;
    for (uint32_t i = 0; i < count; i++) {
        system->use()->load(address + 4 * i, words[i]);
    }
}

// Returns whether all the words are in a data memory.
bool system_peek(System *system, uint32_t address, uint32_t *words, uint32_t count) {
    const CrashGuard guard;
    for (uint32_t i = 0; i < count; i++) {
        if (!system->use()->peek(address + 4 * i, words[i])) {
            return false;
        }
    }
    return true;
}

uint32_t system_register(System *system, uint32_t index) {
    const CrashGuard guard;
    return system->use()->read_register(index);
}

void system_reset(System *system) {
    const CrashGuard guard;
    system->use()->reset();
}

int system_run(System *system, uint64_t until) {
    const CrashGuard guard;
    return system->use()->run(until);
}
}
#pragma GCC visibility pop
