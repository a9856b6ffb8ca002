"""The ring unit alone, against schoolbook products, with a stream that stalls at random."""

from random import Random

import numpy as np
import pytest

from hardware.words import join, split
from support import plain
from support.plain import Q
from veilkem.lab.rtl.design import Design
from veilkem.lab.rtl.testbench import Testbench

DESIGN = Design("vk_ring_unit")
FORWARD, SIGNED, INVERSE, PRODUCT, ADD_PRODUCT, LIFT = range(6)
WIDE, QUARTER = 8, 16
CLEAR_CYCLES = 160


class Stream:
    def __init__(self, bench, stalls=0.3):
        self.bench, self.rng, self.stalls = bench.reset(10), Random(0), stalls

    def _stalled(self):
        return self.rng.random() < self.stalls

    def _start(self, job, takes):
        self.bench.poke(start_i=0, put_i=0)
        self.bench.wait("idle_o", 1000)
        self.bench.cycle(start_i=1, job_i=job, takes_i=takes)

    def feed(self, job, values, factors=None):
        self._start(job, 0)
        for value, factor in zip(values, factors or [0] * len(values), strict=True):
            while self._stalled():
                self.bench.cycle(value_i=self.rng.getrandbits(32))
            self.bench.cycle(put_i=1, value_i=value, factor_i=factor)

    def take(self, job, count):
        self._start(job, 1)
        words = []
        for _ in range(10 * count):
            ready = not self._stalled()
            out = self.bench.cycle(ready_i=ready)
            assert out.valid_o or not out.word_o
            words += [out.word_o] * (out.valid_o and ready)
            if len(words) == count:
                return words
        raise AssertionError("the unit gave too few words")

    def transform(self, job, words):
        self.feed(job, words)
        return self.take(job, 256 if job & WIDE else 128)

    def dot(self, job, row, vector):
        for j, (factors, values) in enumerate(zip(row, vector, strict=True)):
            self.feed(job | (ADD_PRODUCT if j else PRODUCT), values, factors)
        return self.take(job | PRODUCT, len(row[0]))


@pytest.fixture
def bench():
    return Testbench(DESIGN)


def words_of(poly):
    return split(join(map(int, poly), 16), 128)


def poly_of(words):
    return np.array(split(join(words), 256, 16))


def narrow_product(stream, job, operands):
    row, vector = ([stream.transform(job, words_of(p)) for p in polys] for polys in operands)
    return stream.transform(INVERSE, stream.dot(0, row, vector))


@pytest.mark.parametrize("stalls", [0, 0.3])
def test_products_modulo_3329(bench, stalls):
    operands = np.random.default_rng(0).integers(0, 1 << 14, (2, 2, 256))
    product = narrow_product(Stream(bench, stalls), FORWARD, operands)
    assert (poly_of(product) == plain.ring_dot(*operands) % Q).all()


def test_products_modulo_a_power_of_two(bench):
    stream, operands = Stream(bench), np.random.default_rng(1).integers(0, 8192, (2, 2, 256))
    narrow = narrow_product(stream, SIGNED, operands)
    wide = [[stream.transform(WIDE | SIGNED, words_of(p)) for p in polys] for polys in operands]
    products = []
    for quarter in range(4):
        parts = ([poly[64 * quarter :][:64] for poly in polys] for polys in wide)
        products += stream.dot(WIDE | quarter * QUARTER, *parts)
    stream.feed(WIDE | INVERSE, products)
    stream.feed(WIDE | LIFT, narrow)
    lifted = poly_of(narrow) + Q * poly_of(stream.take(WIDE | LIFT, 128))
    assert not ((lifted - plain.ring_dot(*operands)) % 8192).any()


@pytest.mark.parametrize("cut_short", [False, True])
def test_nothing_is_left_after_taking_or_clearing(bench, cut_short):
    def after(seed):
        stream = Stream(bench, 0)
        words = words_of(np.random.default_rng(seed).integers(0, Q, 256))
        stream.dot(0, [words], [words])
        stream.feed(FORWARD, words)
        if cut_short:
            bench.cycle()
            bench.tick(100)
            bench.cycle(clear_i=1)
            bench.tick(CLEAR_CYCLES - 1)
        else:
            stream.take(FORWARD, 128)
            bench.cycle()
        return bench.state()

    assert after(1) == after(2)
