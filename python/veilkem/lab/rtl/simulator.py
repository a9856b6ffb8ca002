"""Runs a program on the simulated RTL, and counts the cycles, random words and stack of a call.

Each call starts the system from reset, so only the memories last from one to the next.
hardware/sim/system.cpp clocks it and follows the call stack.
"""

import ctypes
import dataclasses
import random
import struct
import weakref
from collections.abc import Callable, Mapping, Sequence
from ctypes import c_bool, c_char_p, c_int, c_uint32, c_uint64, c_void_p
from enum import IntEnum
from pathlib import Path
from typing import Any

from veilkem.errors import CheckError
from veilkem.lab.rtl.design import HARDWARE, Design, Patch
from veilkem.lab.rtl.system import DEFAULT_OPCODE, Config, system_design
from veilkem.lab.rtl.verilator import bind_model, verilate
from veilkem.lab.toolchain.image import Image
from veilkem.lab.toolchain.machine import MAX_STEPS, MEASURED, Machine, Run, StepTable

ENTROPY_CYCLES_PER_WORD = 53
"""The pace of the simulated source: that of the generator beside the emulated Cortex-M4."""

_WATCHED = 0x80
_SLICE = 200_000  # cycles between looks at the limit, and at Ctrl-C
_CAUSES = {2: "an illegal instruction", 3: "a breakpoint", 11: "an environment call"}


class _Event(IntEnum):
    PAUSED = 0
    EXITED = 1
    FAULTED = 2
    WANTS_ENTROPY = 3
    PRINTED = 4
    ENTERED = 5


class _State(ctypes.Structure):
    _fields_ = [
        ("marks", c_char_p),
        *((name, c_uint32) for name in ("mark_count", "wait_seed", "one_wait_state")),
        *((name, c_uint32) for name in ("interrupt_interval", "entropy_interval")),
        *((name, c_uint32) for name in ("entropy_word", "has_entropy", "pc", "value")),
        *((name, c_uint32) for name in ("calls", "random_words", "entry_sp", "lowest_sp")),
        *((name, c_uint32) for name in ("custom_done", "custom_interrupted")),
        ("cycles", c_uint64),
        ("step_cycles", c_uint64 * MAX_STEPS),
        ("registers", c_uint32 * 32),
    ]


def probed_design(
    config: Config, patches: Sequence[Patch] = (), opcode: int = DEFAULT_OPCODE
) -> Design:
    system, probes = (
        system_design(config, patches, opcode),
        HARDWARE / "sim" / "vk_probed_system.sv",
    )
    return dataclasses.replace(system, top=probes.stem, files=(*system.files, probes))


def build_simulator(
    config: Config, patches: Sequence[Patch] = (), opcode: int = DEFAULT_OPCODE
) -> Path:
    """The cached simulator of one configuration."""
    return verilate(probed_design(config, patches, opcode), HARDWARE / "sim" / "system.cpp", "-O2")


_SIGNATURES: dict[str, tuple[Any, list[Any]]] = {
    "system_new": (c_void_p, [c_void_p]),
    "system_delete": (None, [c_void_p]),
    "system_reset": (None, [c_void_p]),
    "system_load": (None, [c_void_p, c_uint32, c_char_p, c_uint32]),
    "system_peek": (c_bool, [c_void_p, c_uint32, c_char_p, c_uint32]),
    "system_register": (c_uint32, [c_void_p, c_uint32]),
    "system_run": (c_int, [c_void_p, c_uint64]),
}


class Simulator(Machine):
    """The simulated system, holding one program.

    With `wait_states`, a seed other than 0, each memory withholds half its grants and responses.
    With `one_wait_state`, each memory instead answers every access one cycle late. With
    `interrupt_interval`, interrupts are requested at random, so many cycles apart on average.
    """

    def __init__(
        self,
        elf: Path,
        config: Config,
        *,
        seed: int | None = None,
        steps: Mapping[str, str] | None = None,
        wait_states: int = 0,
        one_wait_state: bool = False,
        interrupt_interval: int = 0,
        entropy_interval: int = ENTROPY_CYCLES_PER_WORD,
        patches: Sequence[Patch] = (),
        opcode: int = DEFAULT_OPCODE,
    ) -> None:
        if wait_states and one_wait_state:
            raise ValueError("wait states are either random or fixed, not both")
        self.image = Image.read(elf, "RISC-V")
        self.console = bytearray()
        """All that the program has printed."""
        self._random = random.SystemRandom() if seed is None else random.Random(seed)
        self.entropy: list[int] = []
        """Words that the source gives, in this order, before it gives random ones."""
        self._steps = StepTable(self.image, steps or {})
        self._actions: dict[int, Callable[[int], None]] = {}
        self._state = _State(
            wait_seed=wait_states,
            one_wait_state=one_wait_state,
            interrupt_interval=interrupt_interval,
            entropy_interval=entropy_interval,
        )
        self._native = bind_model(build_simulator(config, patches, opcode), _SIGNATURES)
        self._system = self._native.system_new(ctypes.byref(self._state))
        weakref.finalize(self, self._native.system_delete, self._system)
        for segment in self.image.segments:
            self._load(segment.address, segment.data.ljust(segment.size + -segment.size % 4, b"\0"))

    @property
    def registers(self) -> list[int]:
        """x0 to x31, as the latest measured call left them."""
        return list(self._state.registers)

    @property
    def now(self) -> int:
        """The cycles since reset."""
        return int(self._state.cycles)

    @property
    def custom_instructions(self) -> int:
        """Those that the coprocessor has finished since reset."""
        return int(self._state.custom_done)

    @property
    def interrupted_instructions(self) -> int:
        """How often since reset the core took an interrupt with a custom instruction under way."""
        return int(self._state.custom_interrupted)

    def read_registers(self) -> list[int]:
        """x0 to x31 as they are now, for an action of `on_entry`."""
        return [self._native.system_register(self._system, index) for index in range(32)]

    def write_memory(self, address: int, data: bytes) -> None:
        """Into the first data memory."""
        before = self.read_memory(address & ~3, address % 4)
        after = self.read_memory(address + len(data), -(address + len(data)) % 4)
        self._load(address & ~3, before + data + after)

    def read_memory(self, address: int, size: int) -> bytes:
        """From either data memory."""
        words = (address % 4 + size + 3) // 4
        buffer = ctypes.create_string_buffer(4 * words)
        if not self._native.system_peek(self._system, address & ~3, buffer, words):
            raise ValueError(f"no data memory holds {size} bytes at {address:#x}")
        return buffer.raw[address % 4 :][:size]

    def on_entry(self, function: str, action: Callable[[int], None]) -> None:
        """Pass `action` the first argument of each call of `function`. It may read, not write."""
        self._actions[self.image.symbol(function).address] = action

    def call(
        self,
        function: str,
        *,
        argument: int = 0,
        measure: str | None = None,
        limit: int = 10**9,
    ) -> Run:
        """Run `function` to its return, measuring it or else its one call of `measure`.

        A measured call lasts from the issue of its first instruction to the issue of the one at
        its return address. A trap, a bus fault or more than `limit` cycles raises CheckError.
        """
        state, measure = self._state, measure or function
        self._mark(self.image.symbol(measure).address)
        self.write("start_call", struct.pack("<2I", self.image.symbol(function).address, argument))
        self.write("start_trap", bytes(12))
        self._execute(limit)
        trapped, cause, address = struct.unpack("<3I", self.read("start_trap"))
        if trapped:
            what = _CAUSES.get(cause, f"cause {cause}")
            raise CheckError(f"the firmware trapped on {what} in {self.image.locate(address)}")
        return self._steps.run(state, state.value, state.random_words, function, measure)

    def _load(self, address: int, data: bytes) -> None:
        self._native.system_load(self._system, address, data, len(data) // 4)

    def _mark(self, measured: int) -> None:
        steps = self._steps.at | {measured: MEASURED}
        marks = bytearray(max([*steps, *self._actions]) // 2 + 1)
        for address, step in steps.items():
            marks[address // 2] = step
        for address in self._actions:
            marks[address // 2] |= _WATCHED
        self._state.marks, self._state.mark_count = bytes(marks), len(marks)

    def _execute(self, limit: int) -> None:
        state = self._state
        self._native.system_reset(self._system)
        while state.cycles < limit:
            match self._native.system_run(self._system, min(limit, state.cycles + _SLICE)):
                case _Event.EXITED:
                    return
                case _Event.FAULTED:
                    raise self._failure("used an address that nothing answers")
                case _Event.WANTS_ENTROPY:
                    word = self.entropy.pop(0) if self.entropy else self._random.getrandbits(32)
                    state.entropy_word, state.has_entropy = word, True
                case _Event.PRINTED:
                    self.console.append(state.value)
                case _Event.ENTERED:
                    self._actions[state.pc](state.value)
        raise self._failure("passed its cycle limit")

    def _failure(self, what: str) -> CheckError:
        return CheckError(f"the firmware {what} in {self.image.locate(self._state.pc)}")
