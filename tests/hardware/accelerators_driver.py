"""Plays the core on both ports of the accelerators at once, and the memory on their third."""

from collections import deque

from hardware.coprocessor_driver import ALL_INSTRUCTIONS
from hardware.stream_driver import Memory, command


def instruction(name, rs1=0, rs2=0):
    funct7, funct3 = ALL_INSTRUCTIONS[name]
    return {"req_i": 1, "funct7_i": funct7, "funct3_i": funct3, "rs1_i": rs1, "rs2_i": rs2}


def stream(*arguments, **options):
    return [instruction(*given) for given in command(*arguments, last="StreamPost", **options)]


def access(address, word=None):
    return {
        "bus_req_i": 1,
        "bus_addr_i": address,
        "bus_we_i": word is not None,
        "bus_wdata_i": word or 0,
    }


class Player:
    """Holds each instruction and each access until it is answered, and then gives the next."""

    def __init__(self, bench, instructions=(), accesses=(), memory=None):
        self.bench, self.memory = bench, memory or Memory(0)
        self.instructions, self.accesses = deque(instructions), deque(accesses)
        self.results, self.responses = [], []

    def cycle(self, **inputs):
        for waiting in self.instructions, self.accesses:
            inputs |= waiting[0] if waiting else {}
        out = self.bench.cycle(entropy_valid_i=1, **self.memory.serve(self.bench), **inputs)
        if out.done_o:
            self.instructions.popleft()
            self.results.append(out.result_o)
        if out.bus_gnt_o:
            self.accesses.popleft()
        if out.bus_rvalid_o:
            self.responses.append(out.bus_rdata_o)
        return out

    def run(self, cycles):
        for _ in range(cycles):
            self.cycle()
        return self

    def finish(self, limit=20_000):
        """Returns the cycles that it took."""
        for cycles in range(limit):
            if not self.instructions and not self.accesses:
                self.cycle()
                return cycles
            self.cycle()
        raise AssertionError("the program does not end")
