"""The shortened routines of `hw leak` compute what they should, from the inputs that it shares.

This runs the very same program on the RTL; each campaign holds the netlist equal to that.
"""

import numpy as np
import pytest

from support import plain
from support.plain import Q
from veilkem.lab.rtl.simulator import Simulator
from veilkem.lab.rtl.system import Config
from veilkem.lab.rtl.toggles import lanes
from veilkem.lab.rtl.toggles.draws import Draws
from veilkem.lab.subjects import inputs
from veilkem.lab.subjects.hardware import SUBJECTS
from veilkem.lab.targets.riscv import RV32_PQ

BATCH, ETA, BITS = 32, 2, 4
ZEROS_LANE, OTHER_LANES = 0, (64, 65, 66, 67, 128, 192)


class Program(Simulator):
    """Its variables, unmasked, for the first batch of coefficients."""

    def string(self, name, size):
        first, second = np.frombuffer(self.read(name), np.uint8, 2 * size).reshape(2, size)
        return (first ^ second).tobytes()

    def planes(self, name, count):
        shares = plain.unpack(self.read(name)[: 64 * count], 1).reshape(count, 2, 256)
        return (1 << np.arange(count)) @ (shares[:, 0] ^ shares[:, 1])[:, :BATCH]

    def polys(self, name, q=Q):
        return self.public(name).reshape(-1, 2, 256).sum(axis=1) % q

    def public(self, name):
        return plain.unpack(self.read(name), 16)

    def noise(self):
        return self.planes("noise", 3) - ETA

    def noisy_poly(self):
        return self.polys("polys")[0, :BATCH] + self.noise() + self.planes("message", 1) * 1665


def product(program):
    row = program.public("row").reshape(2, 256)
    first, second = program.polys("polys")
    dot = plain.ntt_dot(row, [plain.transform(plain.NTT, first), second])
    return plain.transform(plain.INVERSE_NTT, dot)


def matches(program):
    compressed = plain.compress(program.noisy_poly(), BITS)
    return program.planes("equal", 1) & (compressed == program.public("values")[:BATCH])


# For each: its inputs, what they should give, and where that is afterwards.
ROUTINES = {
    "keccak": (
        inputs.keccak,
        lambda p: list(plain.keccak(p.string("state", 200), 2)),
        lambda p: list(p.string("state", 200)),
    ),
    "binomial": (
        inputs.stream,
        lambda p: plain.binomial(plain.unpack(p.string("stream", 320), 2 * ETA)[:BATCH], ETA),
        Program.noise,
    ),
    "b2a": (inputs.noise, lambda p: p.noise() % 8192, lambda p: p.polys("result", 8192)[0, :BATCH]),
    "b2a_q": (inputs.noise, lambda p: p.noise() % Q, lambda p: p.polys("result")[0, :BATCH]),
    "compress": (
        inputs.noisy_poly,
        lambda p: plain.compress(p.polys("polys")[0, :BATCH], BITS),
        lambda p: p.planes("compressed", BITS),
    ),
    "compress_sum": (
        inputs.noisy_poly,
        lambda p: plain.compress(p.noisy_poly(), BITS),
        lambda p: p.planes("compressed", BITS),
    ),
    "decode": (
        inputs.noisy_poly,
        lambda p: plain.compress(p.polys("polys")[0, :BATCH], 1),
        lambda p: p.planes("compressed", 1),
    ),
    "compare": (inputs.noisy_poly, matches, lambda p: p.planes("equal", 1)),
    "multiply": (inputs.two_polys, product, lambda p: p.polys("result")[0]),
}


@pytest.mark.parametrize("name", ROUTINES)
@pytest.mark.sample("decode")
def test_result(name):
    share, expect, result = ROUTINES[name]
    elf = RV32_PQ.build(SUBJECTS[name.replace("_", "-")].code)
    shares = share(Draws(0, 0, classes=4, masks_off=False), None)
    results = set()
    for lane in (ZEROS_LANE, *OTHER_LANES):
        program = Program(elf, Config.MASKED, seed=lane)
        program.call("leak_init")
        for place, bits in shares.items():
            address = int.from_bytes(program.read(f"{place}_at"), "little")
            program.write_memory(address, lanes.to_bytes(bits, lane))
        if lane == ZEROS_LANE:
            assert not any(program.string("state", 200) + program.string("stream", 320))
            assert not program.polys("polys").any() and not program.planes("noise", 3).any()
        expected = expect(program)
        program.call("leak_trace")
        assert np.array_equal(result(program), expected), lane
        results.add(tuple(expected))
    assert len(results) > 2
