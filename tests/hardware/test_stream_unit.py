"""The stream unit alone, against a model, with a memory and a coprocessor that stall at random."""

from dataclasses import replace
from enum import IntEnum
from random import Random

import pytest

from hardware.coprocessor_driver import ALL_INSTRUCTIONS
from veilkem.lab.rtl.design import Design, Patch
from veilkem.lab.rtl.testbench import Testbench

DESIGN = Design("vk_stream_unit")
CODES = {name: funct7 << 3 | funct3 for name, (funct7, funct3) in ALL_INSTRUCTIONS.items()}
SHAPE, CONSTANTS, RUN = map(CODES.get, ("StreamShape", "StreamConstants", "StreamRun"))
SHIFT, WRITE, READ, MASK = map(CODES.get, ("KeccakShift", "ShareWrite", "ShareRead", "MaskRead"))
MEMORY, KECCAK, QUEUE, OTHER = range(4)
ALONE, THEN_ZERO, AFTER_ZERO, THEN_SECOND = range(4)
Fn = IntEnum(
    "Fn",
    "CLEAR XOR SPLIT ADD SUBTRACT SCALE16 SCALE15 TOO_LARGE RESIDUE CHECKSUM SAMPLE SCALE32 ODD",
    start=0,
)
FROM, SECOND, TO = 0x100, 0x300, 0x500
WORD, Q, GOLDEN = 2**32 - 1, 3329, 0x9E3779B9


class Surroundings:
    """The core, the memory and the coprocessor."""

    def __init__(self, bench, stalls):
        self.bench, self.rng, self.stalls = bench.reset(), Random(1), stalls
        self.memory = bytearray(self.rng.randbytes(0x800))
        self.offered, self.taken, self.touched = [], [], set()
        self.response = None

    def words(self, address, count):
        return [int.from_bytes(self.memory[address + 4 * w :][:4], "little") for w in range(count)]

    def fill(self, address, halves):
        data = b"".join(half.to_bytes(2, "little") for half in halves)
        self.memory[address : address + len(data)] = data

    def instruction(self, instruction, rs1, rs2, limit=5000):
        bench = self.bench
        bench.poke(req_i=1, instruction_i=instruction, rs1_i=rs1, rs2_i=rs2)
        for _ in range(limit):
            self._serve_memory()
            self._serve_port()
            done, result = bench.peek("done_o"), bench.peek("result_o")
            bench.tick()
            if done:
                bench.poke(req_i=0, port_done_i=0, port_result_i=0, memory_rvalid_i=0)
                return result
            assert result == 0, "a word of the stream has reached the core"
        return None

    def _ready(self):
        return self.rng.random() >= self.stalls

    def _serve_memory(self):
        bench, answers = self.bench, self.response is not None and self._ready()
        bench.poke(memory_rvalid_i=answers, memory_rdata_i=self.response if answers else 0)
        if answers:
            self.response = None
        granted = bench.peek("memory_req_o") and self._ready()
        bench.poke(memory_gnt_i=granted)
        if granted:
            assert self.response is None
            address = bench.peek("memory_addr_o")
            self.touched.add(address)
            self.response = self.words(address, 1)[0]
            for byte in range(4 * bench.peek("memory_we_o")):
                if bench.peek("memory_be_o") >> byte & 1:
                    self.memory[address + byte] = bench.peek("memory_wdata_o") >> 8 * byte & 0xFF

    def _serve_port(self):
        bench = self.bench
        done = bench.peek("port_req_o") and self._ready()
        given = (self.offered or [0]).pop(0) if done and self._reads() else 0
        if done:
            self.taken.append((bench.peek("port_instruction_o"), bench.peek("port_rs1_o")))
        bench.poke(port_done_i=done, port_result_i=given)

    def _reads(self):
        return self.bench.peek("port_instruction_o") != WRITE

    def stream(self, fn, steps, *, source=MEMORY, sink=MEMORY, width=16, partner=ALONE, **rest):
        start = rest.get("start", FROM)
        fields = steps * (1 if fn in (Fn.SAMPLE, Fn.SCALE32) else 2)
        words = rest.get("words", (start % 4 * 8 + fields * width + 31) // 32)
        shape = steps | words << 9 | width % 16 << 18 | source << 22 | sink << 24
        self.instruction(SHAPE, shape | fn << 26 | partner << 30, rest.get("second", 0))
        self.instruction(CONSTANTS, rest.get("k", 0), rest.get("c", 0))
        return self.instruction(RUN, start, rest.get("to", TO), rest.get("limit", 5000))


def halves(words):
    return [half for word in words for half in (word & 0xFFFF, word >> 16)]


def checksum(words):
    total = GOLDEN
    for word in words:
        total = (((total << 15 | total >> 17) & WORD) ^ word) * GOLDEN & WORD
    return total


@pytest.fixture(params=[0, 0.4], ids=["flat-out", "stalled"])
def unit(request):
    return Surroundings(Testbench(DESIGN), request.param)


@pytest.mark.parametrize("width", range(1, 17))
def test_fields_of_each_width_from_each_address(unit, width):
    for skip in range(4):
        bits = int.from_bytes(unit.memory[FROM + skip : SECOND], "little")
        after, unit.touched = unit.words(TO + 4 * 17, 1), set()
        assert unit.stream(Fn.CLEAR, 17, width=width, start=FROM + skip) == 1
        assert halves(unit.words(TO, 17)) == [bits >> width * n & 2**width - 1 for n in range(34)]
        assert unit.words(TO + 4 * 17, 1) == after
        assert max(unit.touched - set(range(TO, 0x800))) < FROM + skip + -(-34 * width // 8)


@pytest.mark.parametrize(
    ("fn", "k", "c", "model"),
    [
        (Fn.CLEAR, 0, 0x00F000F0, lambda a, b: a & ~0xF0),
        (Fn.XOR, 0, 0x00F000F0, lambda a, b: (a ^ b) & ~0xF0),
        (Fn.ADD, Q, 0, lambda a, b: (a + b) % Q),
        (Fn.SUBTRACT, Q, 0, lambda a, b: (a - b) % Q),
        (Fn.SCALE16, 0xFEDCBA, 77777, lambda a, b: ((a - b) * 0xFEDCBA + 77777 & WORD) >> 16),
        (Fn.SCALE15, 1290167, 7 << 17, lambda a, b: ((a - b) * 1290167 + (7 << 17) & WORD) >> 17),
        (Fn.TOO_LARGE, Q - 1, 0, lambda a, b: a >= Q - 1),
    ],
)
def test_arithmetic_in_place(unit, fn, k, c, model):
    edges = [0, 1, Q - 2, Q - 1]
    pairs = [(a, b) for a in edges for b in edges]
    pairs += [(unit.rng.randrange(Q), unit.rng.randrange(Q)) for _ in range(32)]
    unit.fill(FROM, [a for a, _ in pairs])
    unit.fill(SECOND, [b for _, b in pairs])
    unit.stream(fn, 24, second=SECOND, to=FROM, k=k, c=c)
    assert halves(unit.words(FROM, 24)) == [model(a, b) for a, b in pairs]


def test_whole_fractions(unit):
    unit.stream(Fn.SCALE32, 20, k=10321339, c=1 << 31)
    expected = [(a * 10321339 + 2**31) >> 3 & WORD for a in halves(unit.words(FROM, 10))]
    assert unit.words(TO, 20) == expected


def test_residues_from_masks(unit):
    masks = [unit.rng.getrandbits(32) for _ in range(27)] + [WORD] * 3
    unit.offered = masks.copy()
    unit.stream(Fn.RESIDUE, 30, source=OTHER, k=Q)
    limbs = halves(masks)
    fractions = [
        sum(limbs[6 * w + 2 * n + h] << 16 * n for n in range(3)) for w in range(10) for h in (0, 1)
    ]
    assert halves(unit.words(TO, 10)) == [fraction * Q >> 48 for fraction in fractions]
    assert unit.taken == [(MASK, 0)] * 30


def test_a_checksum_is_stored_and_compared(unit):
    unit.stream(Fn.CHECKSUM, 12)
    assert unit.words(TO, 1) == [checksum(unit.words(FROM, 12))]
    assert unit.stream(Fn.CHECKSUM, 12, sink=OTHER, second=TO) == 1
    for damaged in (FROM, FROM + 47, TO):
        unit.memory[damaged] ^= 0x80
        assert unit.stream(Fn.CHECKSUM, 12, sink=OTHER, second=TO) == 0
        unit.memory[damaged] ^= 0x80


@pytest.mark.parametrize("room", [0, 5, 60])
def test_the_sampler_stops_at_the_end_of_its_room(unit, room):
    bits = int.from_bytes(unit.memory[FROM:SECOND], "little")
    kept = [field for n in range(40) if (field := bits >> 12 * n & 0xFFF) < Q][:room]
    expected = halves(unit.words(TO, 32))
    expected[1 : 1 + len(kept)] = kept
    stop = unit.stream(Fn.SAMPLE, 40, width=12, k=Q, to=TO + 2, c=TO + 2 + 2 * room)
    assert stop == TO + 2 + 2 * len(kept)
    assert halves(unit.words(TO, 32)) == expected


@pytest.mark.parametrize("partner", [ALONE, THEN_ZERO, AFTER_ZERO, THEN_SECOND])
def test_partners_on_the_way_to_the_queue(unit, partner):
    unit.stream(Fn.CLEAR, 9, sink=QUEUE, partner=partner, second=SECOND)
    pairs = zip(unit.words(FROM, 9), unit.words(SECOND, 9), strict=True)
    words = [word for a, b in pairs for word in [[a], [a, 0], [0, a], [a, b]][partner]]
    assert unit.taken == [(WRITE, word) for word in words]


@pytest.mark.parametrize("inverted", [0, 1])
def test_splitting_from_queue_to_queue(unit, inverted):
    unit.offered = unit.words(FROM, 9)
    ends = {"source": QUEUE, "sink": QUEUE, "partner": THEN_SECOND}
    unit.stream(Fn.SPLIT, 9, k=Q | inverted << 16, c=0x80008000, **ends)
    written = [word for instruction, word in unit.taken if instruction == WRITE]
    given = halves(unit.words(FROM, 9))
    assert halves(written[::2]) == [a & 0x7FFF for a in given]
    assert halves(written[1::2]) == [(a >> 15 ^ inverted) * Q for a in given]
    assert unit.taken.count((READ, 0)) == 9


def test_keccak_in_and_every_other_word_out(unit):
    unit.stream(Fn.CLEAR, 10, sink=KECCAK)
    unit.offered = unit.words(SECOND, 10)
    unit.stream(Fn.ODD, 10, source=KECCAK)
    assert unit.taken == [(SHIFT, word) for word in unit.words(FROM, 10) + [0] * 10]
    assert unit.words(TO, 5) == unit.words(SECOND, 10)[1::2]


def test_a_source_that_is_too_short_fails(unit):
    assert unit.stream(Fn.CLEAR, 10, words=9) == 0


def test_other_instructions_pass(unit):
    unit.offered = [1234]
    assert unit.instruction(SHIFT, 5, 0) == 1234
    assert unit.taken == [(SHIFT, 5)]


def leaves_a_trace(halted, patches=()):
    unit, states = Surroundings(Testbench(replace(DESIGN, patches=patches)), 0), []
    for seed in (1, 2):
        unit.bench.poke(halt_i=0)
        unit.bench.reset()
        unit.memory[:], unit.response = Random(seed).randbytes(0x800), None
        unit.stream(Fn.XOR, 20, second=SECOND, limit=30 if halted else 100)
        unit.bench.cycle(halt_i=halted)
        unit.bench.cycle(halt_i=halted)
        states.append(unit.bench.state())
    return states[0] != states[1]


@pytest.mark.parametrize("halted", [False, True])
def test_nothing_of_the_words_stays(halted):
    keeps = Patch("vk_stream_unit.sv", ".clear_i(idle), .en_i(store)", ".clear_i('0), .en_i(store)")
    assert not leaves_a_trace(halted)
    assert leaves_a_trace(halted, (keeps,))
