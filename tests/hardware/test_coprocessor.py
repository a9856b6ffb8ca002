"""The coprocessor, through its instructions."""

import itertools
from pathlib import Path
from random import Random

import pytest

from hardware import sponge
from hardware.coprocessor_driver import ALL_INSTRUCTIONS, INSTRUCTIONS, Core
from hardware.words import ONES, join, split, to_bytes, to_words, transpose, unshare_each
from support import plain
from veilkem.lab.rtl.design import Design
from veilkem.lab.rtl.testbench import Testbench

DESIGN = Design("watched_coprocessor", files=(Path(__file__).with_name("watched_coprocessor.sv"),))
PUBLIC = Design("vk_coprocessor", {"Masked": 0})
PUBLIC_INSTRUCTIONS = "KeccakRound", "KeccakLinear", "KeccakShift"
ENCODINGS = set(itertools.product(range(128), range(8)))
DEPTH = 256

back_to_back_and_with_gaps = pytest.mark.parametrize("gaps", [0, 10])


@pytest.fixture
def bench():
    return Testbench(DESIGN)


def seeded(bench, gaps=0):
    core = Core(bench, gaps)
    core.seed()
    return core


def random_words(rng, count):
    return [rng.getrandbits(32) for _ in range(count)]


@back_to_back_and_with_gaps
@pytest.mark.parametrize("design", [DESIGN, PUBLIC], ids=["masked system", "public system"])
def test_public_keccak_needs_no_seed(design, gaps):
    core = Core(Testbench(design), gaps)
    for word in to_words(sponge.absorbed(b"public")):
        core("KeccakShift", word)
    for index in range(24):
        core("KeccakRound", rs2=index)
    state = core.rng.randbytes(200)
    result = to_bytes([core("KeccakShift", word) for word in to_words(state)])
    assert result.startswith(sponge.squeezed(b"public"))
    core("KeccakLinear")
    assert to_bytes([core("KeccakShift") for _ in range(50)]) == plain.keccak_linear(state)


@back_to_back_and_with_gaps
def test_masked_keccak(bench, gaps):
    core = seeded(bench, gaps)
    core.exchange_state(to_words(sponge.absorbed(b"masked")))
    core("ChiRefresh")
    for index in range(24):
        core("KeccakLinear")
        core("ChiCompute", rs2=index)
    assert to_bytes(core.exchange_state([0] * 50)).startswith(sponge.squeezed(b"masked"))


@back_to_back_and_with_gaps
def test_64_bit_additions(bench, gaps):
    core = seeded(bench, gaps)
    top = (1 << 64) - 1
    pairs = [(top, 1), (top, top), (ONES, 1), (ONES, 0), (0, 0), (1 << 63, 1 << 63)]
    pairs += [(core.rng.getrandbits(64), core.rng.getrandbits(64)) for _ in range(10)]
    for x, y in pairs:
        core.write([x & ONES, y & ONES, x >> 32, y >> 32, 0, 0])
        for name in "Add", "AddCarry", "AddCarry":
            core(name)
        assert join(core.read(3)) == x + y


@back_to_back_and_with_gaps
def test_128_additions_from_a_full_queue(bench, gaps):
    core = seeded(bench, gaps)
    words = random_words(core.rng, DEPTH)
    core.write(words)
    for _ in range(DEPTH // 2):
        core("Add")
    sums = [x + y & ONES for x, y in zip(words[::2], words[1::2], strict=True)]
    assert core.read(DEPTH // 2) == sums


def test_a_read_waits_for_a_write_or_a_sum_at_any_distance(bench):
    core = seeded(bench)
    for distance in range(12):
        x, y = random_words(core.rng, 2)
        core("ShareWrite", x)
        core.idle(distance)
        assert core("ShareRead") == x

        core.write([x, y])
        core("ShareOpen", rs2=0)
        core("Add")
        core.idle(distance)
        first = core("ShareRead")
        core("ShareOpen", rs2=1)
        assert first ^ core("ShareRead") == x + y & ONES


@back_to_back_and_with_gaps
@pytest.mark.parametrize("eta", range(1, 6))
def test_binomial_samples_from_packed_shares(bench, eta, gaps):
    core = seeded(bench, gaps)
    shares = [random_words(core.rng, 2 * eta) for _ in range(2)]
    for index, words in enumerate(shares):
        core("ShareOpen", rs2=index)
        core("SliceReset", 2 * eta)
        for word in words:
            core("SliceWriteWord", word)
        for _ in words:
            core("ShareWrite", core("SliceReadPlane"))
    for name in "BinomialReset", *["BinomialAdd"] * eta, *["BinomialAddNot"] * eta:
        core(name)
    for _ in range(4):
        core("BinomialCopy")
    fields = split(join(unshare_each(*shares)), 32, 2 * eta)
    assert transpose(core.read(4), 32) == [plain.binomial(field, eta) + eta for field in fields]


class Model:
    """What the instructions do to the unmasked values. Each step checks its own results."""

    def __init__(self, core):
        self.core, self.rng = core, core.rng
        self.state = self.rng.randbytes(200)
        core.exchange_state(to_words(self.state))
        self.wipe()

    def wipe(self):
        self.core("ShareWipe")
        self.queue, self.carry, self.counts = [], 0, [0] * 32

    def write(self):
        values = [self.rng.choice([ONES, self.rng.getrandbits(32)]) for _ in range(3)]
        self.core.write(values)
        self.queue += values

    def read(self):
        count = self.rng.choice([len(self.queue), len(self.queue) // 2])
        assert self.core.read(count) == self.queue[:count]
        del self.queue[:count]

    def add(self):
        if len(self.queue) >= 2:
            chained = self.rng.getrandbits(1)
            self.core("AddCarry" if chained else "Add")
            total = self.queue.pop(0) + self.queue.pop(0) + chained * self.carry
            self.queue.append(total & ONES)
            self.carry = total >> 32

    def accumulate(self):
        """The open share's operand has zero as its other share."""
        if len(self.queue) < 2:
            return
        self.core("ShareOpen", rs2=self.rng.getrandbits(1))
        name = self.rng.choice(["AddHalves", "AddUpper", "AddCorrection"])
        totals = []
        for _ in range(1 + (name == "AddUpper")):
            x, y, q = self.queue.pop(0), self.rng.getrandbits(32), self.rng.getrandbits(15)
            self.core(name, y, q)
            if name == "AddCorrection":
                y = join([q * (half < 1 << 15) for half in split(x, 2, 16)], 16)
            totals.append((x if name == "AddUpper" else x & 0x7FFF7FFF) + y)
        uppers = join([total >> 16 & 0xFFFF for total in totals], 16)
        self.queue.append(uppers if name == "AddUpper" else totals[0] & ONES)
        self.carry = totals[-1] >> 32

    def enter(self):
        self.core("ShareOpen", rs2=self.rng.getrandbits(1))
        self.queue.append(self.rng.getrandbits(32))
        self.core("ShareEnter", self.queue[-1])

    def transpose(self):
        """Two words of the queue, as fields of two bits or as their planes."""
        if len(self.queue) < 2:
            return
        to_planes, given = self.rng.getrandbits(1), self.queue[:2]
        names = ("Word", "Plane") if to_planes else ("Plane", "Word")
        for index in range(2):
            self.core("ShareOpen", rs2=index)
            self.core("SliceReset", 2)
            for name in [f"SliceTake{names[0]}"] * 2 + [f"SliceGive{names[1]}"] * 2:
                self.core(name)
        self.queue = self.queue[2:] + (
            transpose(split(join(given), 32, 2), 2)
            if to_planes
            else split(join(transpose(given, 32), 2), 2)
        )

    def count(self):
        if self.queue and max(self.counts) < 15:
            inverted = self.rng.getrandbits(1)
            self.core("BinomialAddNot" if inverted else "BinomialAdd")
            bits = split(self.queue.pop(0) ^ inverted * ONES, 32, 1)
            self.counts = [count + bit for count, bit in zip(self.counts, bits, strict=True)]

    def copy(self):
        kept = self.rng.random() < 0.7
        self.core("BinomialCopy" if kept else "BinomialDrop")
        self.queue += transpose(self.counts, 1) * kept
        self.counts = [count >> 1 for count in self.counts]

    def reset(self):
        self.core("BinomialReset")
        self.counts = [0] * 32

    def slice(self):
        width = self.rng.choice([2, 6, 16])
        words = random_words(self.rng, width)
        planes = transpose(split(join(words), 32, width), width)
        self.core("SliceReset", width)
        for write, given, read, expected in (
            ("SliceWriteWord", words, "SliceReadPlane", planes),
            ("SliceWritePlane", planes, "SliceReadWord", words),
        ):
            for word in given:
                self.core(write, word)
            assert [self.core(read) for _ in expected] == expected

    def keccak(self):
        index = self.rng.randrange(24)
        for name in self.rng.choices(["KeccakLinear", "ChiCompute", "ChiRefresh"], k=2):
            self.core(name, rs2=index)
            if name == "KeccakLinear":
                self.state = plain.keccak_linear(self.state)
            elif name == "ChiCompute":
                self.state = plain.keccak_chi_iota(self.state, index)

    def mask(self):
        self.core("MaskRead")

    def run(self, steps):
        weights = {self.write: 30, self.read: 20, self.add: 60, self.count: 30, self.copy: 20}
        weights |= {self.reset: 4, self.slice: 4, self.keccak: 4, self.mask: 15, self.wipe: 1}
        weights |= {self.accumulate: 30, self.enter: 10, self.transpose: 10}
        for step in self.rng.choices(list(weights), list(weights.values()), k=steps):
            step()
        assert self.core.read(len(self.queue)) == self.queue
        assert to_bytes(self.core.exchange_state([0] * 50)) == self.state


@back_to_back_and_with_gaps
@pytest.mark.sample("0")
def test_a_random_program(bench, gaps, steps=600):
    core = seeded(bench, gaps)
    Model(core).run(steps)
    assert core.issued | {*PUBLIC_INSTRUCTIONS} == INSTRUCTIONS.keys()


@pytest.mark.evidence
@pytest.mark.parametrize("gaps", [0, 2, 10])
def test_a_long_random_program(bench, gaps):
    test_a_random_program(bench, gaps, steps=10_000)


def test_each_mask_is_a_word_of_chacha8_that_serves_once(bench):
    core, key, used = Core(bench), [0] * 8, set()
    for gaps in 0, 10:
        core.gaps = gaps
        key = unshare_each(key, core.seed())
        core.masks.clear()
        Model(core).run(150)
        assert {len(words) for words, _ in core.masks} == {1, 4, 5}
        stream = plain.chacha(to_bytes(key), 0, bench.cycles // 16).tolist()
        place = {word: at for at, word in enumerate(stream)}
        for words, carry_masks in core.masks:
            places = {place.get(word, -1) for word in words}
            assert len(places) == len(words) and -1 not in places
            if carry_masks is not None:  # from a word that serves nothing else
                assert carry_masks == stream[min(places) - 1] & 3
                places.add(min(places) - 1)
            assert used.isdisjoint(places)
            used |= places


@pytest.mark.parametrize(
    "name",
    [
        "MaskRead",
        *(name for name in INSTRUCTIONS if name.startswith(("Chi", "Add", "BinomialAdd"))),
    ],
)
def test_nothing_that_needs_masks_runs_without_a_whole_seed(bench, name):
    for whole_seeds, words in (0, 0), (0, 7), (1, 1):
        core = Core(bench)
        core.write([1, 2])
        for _ in range(whole_seeds):
            core.seed()
            core.idle(30)
        for _ in range(words):
            core("MaskSeed")
        assert core.attempt(INSTRUCTIONS[name], 0, 0, cycles=90) is None
        assert not core.masks


@pytest.mark.parametrize("shut", [0, 1])
def test_the_shut_share_never_shows(bench, shut):
    """With all its bits inverted, every output is the same in every cycle."""
    bench.stop_asserting()  # it reads an empty queue

    def outputs(inversion):
        core = seeded(bench, gaps=2)
        core("ShareWipe")
        core.exchange_state([0] * 50)
        core.outputs.clear()
        for index in shut, 1 - shut:
            core("ShareOpen", rs2=index)
            for name in ["KeccakShift"] * 50 + ["ShareWrite"] * 20:
                core(name, core.rng.getrandbits(32) ^ inversion * (index == shut))
        core("SliceReset")
        names = "KeccakShift", "KeccakLinear", "KeccakRound", "ChiRefresh", "ShareWrite", "MaskRead"
        reads = "ShareRead", "ShareRead", "ShareRead", "SliceReadWord", "SliceReadPlane"
        for name in (names + reads) * 12:  # reads beyond the end of the queue
            core(name)
        return core.outputs

    assert outputs(0) == outputs(ONES)


def test_opening_a_share_takes_a_cycle_between(bench):
    core = Core(bench)
    for index in 1, 0:
        assert core.attempt(INSTRUCTIONS["ShareOpen"], 0, index, cycles=1) is None
        assert core.attempt(INSTRUCTIONS["ShareOpen"], 0, index, cycles=1) == 0


def test_a_wipe_leaves_nothing_of_operands_sums_and_counts(bench):
    def after(rng):
        core = seeded(bench)
        core.write(random_words(rng, DEPTH))
        for name in "BinomialReset", *["BinomialAdd", "Add"] * 5, "ShareWipe":
            core(name)
        core.idle(1)
        return bench.state()

    assert len({after(Random(seed)) for seed in range(4)}) == 1


def test_which_encodings_are_defined(bench):
    defined = {}
    for funct7, funct3 in ENCODINGS:
        bench.poke(funct7_i=funct7, funct3_i=funct3)
        if systems := bench.peek("defined_o"):
            defined[funct7, funct3] = systems
    assert defined == {
        encoding: 0b11 if name.startswith(("Keccak", "Stream")) else 0b10
        for name, encoding in ALL_INSTRUCTIONS.items()
    }


@pytest.mark.parametrize(
    ("design", "names"),
    [(DESIGN, INSTRUCTIONS), (PUBLIC, PUBLIC_INSTRUCTIONS)],
    ids=["masked system", "public system"],
)
def test_other_encodings_do_nothing(design, names):
    core = Core(Testbench(design))
    words = random_words(core.rng, 50)
    for word in words:
        core("KeccakShift", word)
    for encoding in sorted(ENCODINGS - {INSTRUCTIONS[name] for name in names}):
        assert core.attempt(encoding, ONES, 1, cycles=1) is None
    assert not core.entropy
    assert [core("KeccakShift") for _ in words] == words
