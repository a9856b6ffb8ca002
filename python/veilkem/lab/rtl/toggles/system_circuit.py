"""The netlist of the system: its parts, its memory map and its ports."""

import functools
from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np

from veilkem.lab.rtl.netlist import gate_netlist
from veilkem.lab.rtl.system import Config, system_design
from veilkem.lab.rtl.toggles import lanes
from veilkem.lab.rtl.toggles.circuit import Circuit
from veilkem.lab.rtl.toggles.lanes import Bits
from veilkem.lab.rtl.toggles.simulator import Simulator, Stimulus, Wiring

_PART_OF_INSTANCE = {
    "register_file_i": "register file",
    "alu_i": "ALU",
    "mult_i": "multiplier",
    "load_store_unit_i": "load-store unit and bus",
    "if_stage_i": "instruction fetch",
    "u_code": "instruction fetch",
    "u_core": "pipeline",
    "g_memory[2]": "second data memory",
    "u_memories": "data memory",
    "u_peripherals": "peripherals",
    "u_ntt": "NTT unit",
    "u_ring": "ring unit",
    "u_stream": "stream unit",
    "u_chi": "chi",
    "u_keccak": "Keccak state",
    "u_slicer": "slicer",
    "u_adder": "secure adder",
    "u_tree": "adder tree",
    "u_alu": "share queues",
    "u_source": "mask source",
    "u_buffer": "mask source",
    "u_pool": "mask source",
    "u_coprocessor": "coprocessor's port",
}
"""The first that a scope lies in gives its part."""
_BASES = {
    "u_code": 0x0000_0000,
    "g_memory[0]": 0x0010_0000,
    "g_memory[1]": 0x0014_0000,
    "g_memory[2]": 0x1C10_0000,
}
SECOND_STACK = (_BASES["g_memory[2]"], 4096)
"""Its address, and more than its size."""
_PROGRAM_COUNTER = "u_core.u_cv32e40p.pc_id"
_RESET_CYCLES = 2


def part_of(scope: str) -> str:
    instances = scope.split(".")
    parts = (part for instance, part in _PART_OF_INSTANCE.items() if instance in instances)
    return next(parts, "load-store unit and bus")


class SystemCircuit:
    """It runs without wait states, and its entropy source answers at once."""

    def __init__(self, config: Config) -> None:
        design = system_design(config)
        netlist = gate_netlist(design)
        self.circuit, self.digest = Circuit(netlist, part_of), design.digest()
        banks = sorted((memory.name, index) for index, memory in enumerate(netlist.memories))
        self._banks = {
            base: [index for name, index in banks if instance in name.split(".")]
            for instance, base in _BASES.items()
        }
        inputs, outputs = netlist.inputs, netlist.outputs
        wiring = functools.partial(
            Wiring,
            self.circuit,
            [*inputs["rst_ni"], *inputs["entropy_valid_i"], *inputs["entropy_i"]],
            progress=netlist.wires[_PROGRAM_COUNTER],
        )
        self._still = wiring(advance=0)
        (ready,) = outputs["entropy_ready_o"]
        self._running = wiring(advance=ready)
        ending = [*outputs["exit_valid_o"], *outputs["fault_o"], *outputs["exit_o"]]
        self._ending = wiring(advance=ready, watched=ending, progress=outputs["exit_valid_o"])

    def started(self, memory: Mapping[int, bytes]) -> Simulator:
        """Under reset, with these contents."""
        simulator = Simulator(self.circuit)
        for address, data in memory.items():
            words = np.frombuffer(data + bytes(-len(data) % 4), "<u4")
            for bank, row, part in self._spread(address, len(words)):
                simulator.fill(bank, row, words[part])
        simulator.run(Stimulus(self._still, lanes.zeros(1, 34)), _RESET_CYCLES)
        return simulator

    def no_entropy(self) -> Stimulus:
        rows = lanes.zeros(1, 34)
        rows[:, 0] = lanes.ONES
        return Stimulus(self._still, rows)

    def with_entropy(self, words: Bits) -> Stimulus:
        rows = lanes.zeros(len(words), 34)
        rows[:, :2], rows[:, 2:] = lanes.ONES, words
        return Stimulus(self._running, rows)

    def exits_well(self, simulator: Simulator, stimulus: Stimulus, cycles: int) -> bool:
        """Whether every lane returns 0 within so many cycles, with no bus fault."""
        course = simulator.run(replace(stimulus, wiring=self._ending), cycles, stop=1)
        exited, *faults = course.responses[-1]
        return bool(np.all(exited == lanes.ONES) and not np.any(faults))

    def store(self, simulator: Simulator, address: int, bits: Bits) -> None:
        words = bits.reshape(-1, 32, lanes.LANE_WORDS)
        for bank, row, part in self._spread(address, len(words)):
            simulator.store(bank, row, words[part])

    def load(self, simulator: Simulator, address: int, size: int) -> Bits:
        words = lanes.zeros(-(-size // 4), 32)
        for bank, row, part in self._spread(address, len(words)):
            words[part] = simulator.load(bank, row, len(words[part]))
        return words

    def _spread(self, address: int, count: int) -> Iterator[tuple[int, int, slice]]:
        """Of so many words: each bank that holds some, their first row, and which they are."""
        assert address % 4 == 0
        base = max(base for base in self._banks if base <= address)
        banks, first = self._banks[base], (address - base) // 4
        for word in range(min(count, len(banks))):
            row, bank = divmod(first + word, len(banks))
            yield banks[bank], row, slice(word, None, len(banks))


@functools.cache
def system_circuit(config: Config) -> SystemCircuit:
    return SystemCircuit(config)
