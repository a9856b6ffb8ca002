"""The stream unit alone, against a model, with a memory and other units that stall at random."""

from dataclasses import replace

import pytest

from hardware.stream_driver import CODES, FROM, SECOND, TO, Fn, Memory, Sink, Source, command
from hardware.words import ONES, join, split
from veilkem.lab.rtl.design import Design, Patch
from veilkem.lab.rtl.testbench import Testbench

FAR = 0x800
DESIGN = Design("vk_stream_unit", {"NearMask": FAR, "NearBase": FAR})
OPEN, WRITE, READ, MASK = map(CODES.get, ("ShareOpen", "ShareWrite", "ShareRead", "MaskRead"))
Q, GOLDEN = 3329, 0x9E3779B9


class Surroundings:
    """The core, the memory, the coprocessor and the ring unit."""

    def __init__(self, bench, stalls, seed=1):
        self.bench, self.memory = bench.reset(), Memory(seed, stalls)
        self.offered, self.taken, self.jobs, self.open = [], [], [], 1
        self.words, self.fill = self.memory.words, self.memory.fill

    def cycle(self):
        bench, ready = self.bench, self.memory.is_ready
        self.memory.serve(bench)
        bench.poke(open_i=self.open, ring_idle_i=ready(), port_done_i=0)
        if bench.peek("ring_start_o"):
            self.jobs.append((bench.peek("ring_job_o"), bench.peek("ring_takes_o")))
        if bench.peek("ring_put_o"):
            self.taken.append((bench.peek("ring_value_o"), bench.peek("ring_factor_o")))
        gives = bool(self.jobs and self.jobs[-1][1] and self.offered and ready())
        bench.poke(ring_valid_i=gives, ring_word_i=self.offered[0] if gives else 0)
        if gives and bench.peek("ring_ready_o"):
            self.offered.pop(0)

        done, given = bench.peek("port_req_o") and ready(), 0
        instruction, rs1, rs2 = (bench.peek(f"port_{n}_o") for n in ("instruction", "rs1", "rs2"))
        if done and instruction == OPEN:
            self.open = 1 << rs2 % 2
        elif done:
            self.taken.append((instruction, rs1, self.open >> 1, rs2))
            given = (self.offered or [0]).pop(0) if instruction != WRITE else 0
        bench.poke(port_done_i=done, port_result_i=given)
        outcome = bench.peek("done_o"), bench.peek("result_o")
        bench.tick()
        return outcome

    def instruction(self, name, rs1, rs2, limit=5000):
        self.bench.poke(req_i=1, instruction_i=CODES[name], rs1_i=rs1, rs2_i=rs2)
        for _ in range(limit):
            done, result = self.cycle()
            if done:
                self.bench.poke(req_i=0)
                return result
            assert result == 0, "a word of the stream has reached the core"
        return None

    def stream(self, *arguments, limit=5000, **options):
        return [self.instruction(*i, limit) for i in command(*arguments, **options)][-1]


def halves(words):
    return split(join(words), 2 * len(words), 16)


def checksum(words):
    total = GOLDEN
    for word in words:
        total = (((total << 15 | total >> 17) & ONES) ^ word) * GOLDEN & ONES
    return total


def places(address, count):
    return set(range(address, address + 4 * count, 4))


@pytest.fixture(params=[0, 0.4], ids=["flat-out", "stalled"])
def unit(request):
    return Surroundings(Testbench(DESIGN), request.param)


@pytest.mark.parametrize("width", range(1, 17))
def test_fields_of_each_width_from_each_address(unit, width):
    for skip in 0, 5, 10, 15:
        bits = int.from_bytes(unit.memory.bytes[FROM + skip : SECOND], "little")
        unit.memory.touched, to = set(), TO + skip // 4 * 4
        assert unit.stream(Fn.COPY, 17, width=width, start=FROM + skip, to=to) == 1
        assert halves(unit.words(to, 17)) == split(bits, 34, width)
        read = places(FROM + skip // 4 * 4, -(-(skip % 4 * 8 + 34 * width) // 32))
        assert unit.memory.touched == read | places(to, 17)


@pytest.mark.parametrize(
    ("fn", "k", "c", "model"),
    [
        (Fn.COPY, 0, 0x00F000F0, lambda a, b: a & ~0xF0),
        (Fn.XOR, 0, 0x00F000F0, lambda a, b: (a ^ b) & ~0xF0),
        (Fn.MULTIPLY_ADD, Q, 0xE000E000, lambda a, b: (a * Q + b) % 8192),
        (Fn.ADD, Q, 0, lambda a, b: (a + b) % Q),
        (Fn.SUBTRACT, Q, 0, lambda a, b: (a - b) % Q),
        (Fn.SCALE16, 0xFEDCBA, 77777, lambda a, b: ((a - b) * 0xFEDCBA + 77777 & ONES) >> 16),
        (Fn.SCALE15, 1290167, 7 << 17, lambda a, b: ((a - b) * 1290167 + (7 << 17) & ONES) >> 17),
        (Fn.TOO_LARGE, Q - 1, 0, lambda a, b: a >= Q - 1),
    ],
)
def test_arithmetic_in_place(unit, fn, k, c, model):
    edges, others = [0, 1, Q - 2, Q - 1], [half % Q for half in halves(unit.words(TO, 32))]
    pairs = [(a, b) for a in edges for b in edges] + list(
        zip(others[::2], others[1::2], strict=True)
    )
    unit.fill(FROM, [a for a, _ in pairs])
    unit.fill(SECOND + 4, [b for _, b in pairs])
    unit.stream(fn, 24, second=SECOND + 4, to=FROM, k=k, c=c)
    assert halves(unit.words(FROM, 24)) == [model(a, b) for a, b in pairs]


def test_whole_fractions(unit):
    unit.stream(Fn.SCALE32, 20, k=10321339, c=1 << 31)
    expected = [(a * 10321339 + 2**31) >> 3 & ONES for a in halves(unit.words(FROM, 10))]
    assert unit.words(TO, 20) == expected


def test_packing(unit):
    given = halves(unit.words(FROM, 32))
    unit.stream(Fn.PACK12, 32)
    assert unit.words(TO, 24) == split(join([half & 0xFFF for half in given], 12), 24)


def test_a_constant_source(unit):
    unit.stream(Fn.XOR, 5, source=Source.CONSTANT, start=0x12345679, second=SECOND)
    assert unit.words(TO, 5) == [word ^ 0x12345679 for word in unit.words(SECOND, 5)]


@pytest.mark.parametrize(("first", "count"), [(0, 0), (0, 4), (1, 2), (3, 1), (2, 23)])
def test_a_wipe_touches_its_words_alone(unit, first, count):
    unit.stream(Fn.WIPE, count, start=FROM + 4 * first)
    assert unit.words(FROM + 4 * first, count) == [0] * count
    assert unit.memory.touched == places(FROM + 4 * first, count)


@pytest.mark.parametrize("planes", [1, 3, 16])
def test_walks_across_planes(unit, planes):
    offsets = [4 * (batch + 16 * plane) for batch in range(5) for plane in range(planes)]
    words = [unit.words(FROM + offset, 1)[0] for offset in offsets]
    unit.stream(Fn.COPY, len(offsets), planes=planes)
    assert unit.words(TO, len(words)) == words
    unit.offered, unit.memory.touched = words.copy(), set()
    unit.stream(Fn.COPY, len(offsets), planes=planes, source=Source.PORT, start=READ)
    assert [unit.words(TO + offset, 1)[0] for offset in offsets] == words
    assert unit.memory.touched == {TO + offset for offset in offsets}


def test_residues_from_masks(unit):
    masks = unit.words(FROM, 27) + [ONES] * 3
    unit.offered = masks.copy()
    unit.stream(Fn.RESIDUE, 30, source=Source.PORT, start=MASK, k=Q)
    limbs = halves(masks)
    fractions = [
        sum(limbs[6 * w + 2 * n + h] << 16 * n for n in range(3)) for w in range(10) for h in (0, 1)
    ]
    assert halves(unit.words(TO, 10)) == [fraction * Q >> 48 for fraction in fractions]
    assert [taken[:2] for taken in unit.taken] == [(MASK, 0)] * 30


def test_a_checksum_is_stored_and_compared(unit):
    unit.stream(Fn.CHECKSUM, 20)
    assert unit.words(TO, 1) == [checksum(unit.words(FROM, 20))]
    assert unit.stream(Fn.CHECKSUM, 20, sink=Sink.COMPARISON, second=TO) == 1
    for damaged in (FROM, FROM + 79, TO):
        unit.memory.bytes[damaged] ^= 0x80
        assert unit.stream(Fn.CHECKSUM, 20, sink=Sink.COMPARISON, second=TO) == 0
        unit.memory.bytes[damaged] ^= 0x80


@pytest.mark.parametrize("room", [0, 5, 60])
def test_the_sampler_stops_at_the_end_of_its_room(unit, room):
    kept = [field for field in split(join(unit.words(FROM, 15)), 40, 12) if field < Q][:room]
    expected = halves(unit.words(TO, 32))
    expected[1 : 1 + len(kept)] = kept
    stop = unit.stream(Fn.SAMPLE, 40, width=12, k=Q, to=TO + 2, c=TO + 2 + 2 * room)
    assert stop == TO + 2 + 2 * len(kept)
    assert halves(unit.words(TO, 32)) == expected


@pytest.mark.parametrize(("paired", "share"), [(0, 0), (1, 1)])
def test_words_reach_the_port_with_their_share_open(unit, paired, share):
    unit.stream(Fn.COPY, 9, sink=Sink.PORT, to=WRITE, second=SECOND, paired=paired, share=share)
    pairs = zip(unit.words(FROM, 9), unit.words(SECOND, 9), strict=True)
    words = [word for pair in pairs for word in pair[: 1 + paired]]
    assert [taken[:3] for taken in unit.taken] == [(WRITE, word, share) for word in words]


def test_words_go_to_the_ring_unit_and_come_back(unit):
    unit.stream(Fn.COPY, 9, sink=Sink.RING, second=SECOND, job=43)
    assert unit.taken == list(zip(unit.words(FROM, 9), unit.words(SECOND, 9), strict=True))
    unit.offered = unit.words(SECOND, 9)
    unit.stream(Fn.COPY, 9, source=Source.RING, job=21)
    assert (unit.words(TO, 9), unit.jobs) == (unit.words(SECOND, 9), [(43, 0), (21, 1)])


@pytest.mark.parametrize("counts", [(1,), (2, 0, 63), (1, 1, 1, 3)])
@pytest.mark.parametrize("source", [Source.PROGRAM, Source.ROUNDS])
def test_a_program_repeats_its_lines(unit, counts, source):
    k, c = split(join([100 + n | count << 10 for n, count in enumerate(counts)], 16), 2)
    unit.stream(Fn.COPY, 3, source=source, k=k, c=c, start=16, to=7, share=1)
    assert unit.taken == [
        (100 + n, 16, 1, turn if source == Source.ROUNDS else 7)
        for turn in range(3)
        for n, count in enumerate(counts)
        for _ in range(count)
    ]


def test_more_commands_than_the_queue_holds_run_in_order(unit):
    word = unit.words(FROM, 1)
    unit.stream(Fn.COPY, 250, to=SECOND, last="StreamPost")
    assert unit.bench.peek("busy_o") and unit.words(SECOND + 996, 1) != unit.words(FROM + 996, 1)
    for n in range(50):
        unit.stream(Fn.COPY, 1, start=SECOND + 4 * n, to=SECOND + 4 * n + 4, last="StreamPost")
    unit.offered = [1234]
    assert unit.instruction("KeccakShift", 5, 0) == 1234  # it waits for them all
    assert unit.words(SECOND, 51) == word * 51 and not unit.bench.peek("busy_o")
    assert [taken[:2] for taken in unit.taken] == [(CODES["KeccakShift"], 5)]


@pytest.mark.parametrize("operand", [None, "start", "second", "to"])
def test_a_near_address_is_reported_until_all_is_done(unit, operand):
    far = {"start": FROM, "second": SECOND, "to": FROM}
    unit.stream(Fn.XOR, 40, last="StreamPost", **far | ({operand: FAR} if operand else {}))
    unit.stream(Fn.XOR, 40, last="StreamPost", **far)
    seen = []
    while unit.bench.peek("busy_o"):
        seen.append(unit.bench.peek("near_o"))
        unit.cycle()
    assert len(seen) > 60 and set(seen) == {bool(operand)} and not unit.bench.peek("near_o")


def leaves_a_trace(halted, patches=()):
    bench, states = Testbench(replace(DESIGN, patches=patches)), []
    for seed in (1, 2):
        bench.poke(halt_i=0)
        unit = Surroundings(bench, 0, seed)
        unit.stream(Fn.COPY, 5, sink=Sink.PORT, to=WRITE, width=11)
        unit.stream(Fn.XOR, 20, second=SECOND, limit=15 if halted else 100)
        for _ in range(3):
            bench.cycle(halt_i=halted)
        states.append(bench.state())
    return states[0] != states[1]


@pytest.mark.parametrize("halted", [False, True])
def test_nothing_of_the_words_stays(halted):
    keeps = Patch("vk_stream_writer.sv", ".clear_i, .en_i", ".clear_i(1'b0), .en_i")
    assert not leaves_a_trace(halted)
    assert leaves_a_trace(halted, (keeps,))
