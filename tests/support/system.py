"""The simulated RISC-V system, running single kernels and gadgets of rv32-pq or rv32im.

Arguments are numbers, arrays (which may be parts of larger ones), None, WORK for a vk_work, and
tuples of arrays and None for a structure of pointers.
"""

import functools
import struct

import numpy as np

from support.builds import SUPPORT
from support.internals import Work
from veilkem.lab.rtl.simulator import Simulator
from veilkem.lab.subjects.subject import Build, Firmware
from veilkem.lab.targets.riscv import RISCV_TARGETS

WORK = object()

_GAP = 64
_ENTRIES = ("invoke", "invoke_gadget", "invoke_and_search_unit", "feeds_a_one", "spills_a_word")


@functools.cache
def system(shares, target="rv32-pq"):
    return System(shares, RISCV_TARGETS[target])


class System:
    def __init__(self, shares, target):
        self.shares = shares
        names = Work(shares).lib.functions()
        internal = [name for name in names if name.startswith("vk_")]
        keep = ["arena", *_ENTRIES, *internal]
        elf = target.build(Firmware([SUPPORT / "invoke_rv32.c"], Build(shares), keep=keep))
        self.simulator = Simulator(elf, target.config(shares), seed=shares)
        self._rng = np.random.default_rng(shares)

    def run(self, name, *arguments, entry="invoke"):
        """Call the function here alone, and update the arrays. Returns the simulator's Run."""
        simulator, image = self.simulator, self.simulator.image
        arena = image.symbol("arena").address
        memory, places = bytearray(self._rng.bytes(_GAP)), {}

        def place(data):
            start = len(memory)
            memory.extend(data + self._rng.bytes(_GAP + -len(data) % 8))
            return start

        def word(argument):
            if isinstance(argument, tuple):
                return arena + place(struct.pack(f"<{len(argument)}I", *map(word, argument)))
            if isinstance(argument, np.ndarray):
                owner = _owner(argument)
                if id(owner) not in places:
                    places[id(owner)] = owner, place(owner.tobytes("A"))
                return arena + places[id(owner)][1] + argument.ctypes.data - owner.ctypes.data
            return image.symbol("work").address if argument is WORK else int(argument or 0)

        words = [image.symbol(name).address, *map(word, arguments), *[0] * (8 - len(arguments))]
        assert len(memory) <= image.symbol("arena").size
        simulator.write_memory(arena, bytes(memory))
        simulator.write("invocation", struct.pack("<9I", *words))
        if any(argument is WORK for argument in arguments):
            simulator.write("mask_key", self._rng.bytes(32))
            run = simulator.call("invoke_gadget", measure=name, limit=10**7)
            assert run.result, f"{name} did not release its memory"
        else:
            run = simulator.call(entry, measure=name, limit=10**7)

        after = simulator.read_memory(arena, len(memory))
        for owner, start in places.values():
            memory[start : start + owner.nbytes] = data = after[start : start + owner.nbytes]
            np.frombuffer(owner, np.uint8)[:] = np.frombuffer(data, np.uint8)
        assert after == memory, f"{name} wrote outside its arguments"
        return run

    def beside(self, twin, name, *arguments, lost=()):
        """Run the function here and its twin on the host, and hold the two to the same bytes.

        The arrays in `lost` are not compared.
        """
        flat = [a for group in arguments for a in (group if type(group) is tuple else [group])]
        owners = [_owner(a) for a in flat if isinstance(a, np.ndarray)]
        before = [owner.copy() for owner in owners]
        result = self.run(name, *arguments).result
        here = [owner.copy() for owner in owners]
        for owner, contents in zip(owners, before, strict=True):
            owner[...] = contents

        expected = twin(*self._on_host(arguments))
        assert expected is None or result == expected, f"{name} returned another value"
        for owner, mine in zip(owners, here, strict=True):
            if not any(owner is _owner(array) for array in lost):
                assert (owner == mine).all(), f"{name} gave other bytes than its twin"
        return expected

    @functools.cached_property
    def _host(self):
        return Work(self.shares)

    def _on_host(self, arguments):
        host = self._host
        for argument in arguments:
            if isinstance(argument, tuple):
                addresses = [0 if array is None else array.ctypes.data for array in argument]
                yield np.array(addresses, np.uintp)
            else:
                yield host.work if argument is WORK else argument


def _owner(array):
    return array.base if isinstance(array.base, np.ndarray) else array
