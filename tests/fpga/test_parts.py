"""The board's entropy source and serial line, each by itself."""

import itertools
import math
import random

import pytest

from veilkem.lab.fpga.board import FOLDER
from veilkem.lab.rtl.design import Design
from veilkem.lab.rtl.testbench import Testbench

WINDOW, WORD = 1024, 128
START = 4 * WINDOW
BIT = 10


def bench_of(*modules, **parameters):
    files = tuple(FOLDER / f"{module}.sv" for module in modules)
    return Testbench(Design(modules[0], parameters, files=files)).reset()


def noise(count, ones=0.5):
    source = random.Random(count)
    return [int(source.random() < ones) for _ in range(count)]


def words_from(samples):
    """By the number of samples before each, and whether the source has failed in the end."""
    bench = bench_of("vk_entropy_source", "vk_health_tests")
    outputs = [bench.cycle(sample_i=sample) for sample in samples]
    assert not any(out.word_o for out in outputs if not out.valid_o)
    return {at: out.word_o for at, out in enumerate(outputs) if out.valid_o}, outputs[-1].failed_o


@pytest.mark.parametrize("ones", [0.5, 0.7])
def test_words_are_folded_samples_and_come_after_the_start_up_test(ones):
    samples = noise(2 * START, ones)
    words, failed = words_from(samples)
    assert list(words) == list(range(START, 2 * START, WORD)) and not failed
    for at, word in words.items():
        own = samples[at - 2 * WORD : at - WORD]
        assert word == sum(sum(own[4 * i : 4 * i + 4]) % 2 << i for i in range(32))


@pytest.mark.parametrize(
    "samples",
    [[0] * START, [1] * START, [0, 1] * (START // 2), noise(START, 0.9)],
    ids=["zeros", "ones", "alternating", "biased"],
)
def test_a_bad_source_gives_no_word_even_if_it_recovers(samples):
    assert words_from(samples + noise(START)) == ({}, True)


@pytest.mark.parametrize("place", [0, 1, WORD // 2, WORD - 1])
def test_no_word_holds_a_sample_of_a_source_that_sticks(place):
    death = START + 4 * WORD + place
    words, failed = words_from(noise(death) + [0] * 4 * WORD + noise(4 * WORD))
    assert failed and death - 2 * WORD < max(words) - WORD <= death


def test_the_limits_rarely_stop_a_source_of_half_a_bit():
    text, likeliest = (FOLDER / "vk_health_tests.sv").read_text(), 2**-0.5
    assert "7'd120" in text and "10'd845" in text
    assert likeliest ** (120 - 1) < 2**-59
    tail = sum(
        math.exp(
            math.log(math.comb(WINDOW - 1, k))
            + k * math.log(likeliest)
            + (WINDOW - 1 - k) * math.log(1 - likeliest)
        )
        for k in range(845 - 1, WINDOW)
    )
    assert tail < 2**-55


def frame(byte, stop=1):
    return [0, *(byte >> bit & 1 for bit in range(8)), stop]


def received(bits, cycles_per_bit=BIT, before=()):
    bench = bench_of("vk_uart", CyclesPerBit=BIT)
    line = [bits[int(at / cycles_per_bit)] for at in range(int(len(bits) * cycles_per_bit))]
    outputs = [bench.cycle(line_i=level) for level in [1, *before, *line, *[1] * 12 * BIT]]
    return [new.byte_o for old, new in itertools.pairwise(outputs) if new.odd_o != old.odd_o]


@pytest.mark.parametrize("pace", [0.98, 1, 1.02])
def test_bytes_arrive_back_to_back_from_a_clock_that_is_a_little_off(pace):
    sent = [0, 0xFF, 0x55, 0x80, 1, 1]
    assert received([bit for byte in sent for bit in frame(byte)], BIT * pace) == sent


def test_a_spike_and_a_frame_without_its_stop_bit_are_no_bytes():
    assert received(frame(0x42), before=[0, 0, *[1] * BIT]) == [0x42]
    assert 0x42 not in received(frame(0x42, stop=0))


def test_a_byte_is_sent_lowest_bit_first():
    bench = bench_of("vk_uart", CyclesPerBit=BIT)
    assert bench.cycle(send_i=1, byte_i=0xC5).sending_o
    outputs = [bench.cycle() for _ in range(11 * BIT)]
    assert [out.line_o for out in outputs] == [b for b in [*frame(0xC5), 1] for _ in range(BIT)]
    assert sum(out.sending_o for out in outputs) == 10 * BIT
