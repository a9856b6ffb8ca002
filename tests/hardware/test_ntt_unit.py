"""The NTT unit's RTL against schoolbook arithmetic."""

import random

import numpy as np
import pytest

from hardware import ntt_driver as ntt
from hardware.ntt_driver import LIFTED, Unit, pairs, twiddles
from veilkem.lab.rtl.design import Patch

LARGEST_PRIME = 16760833  # of 24 bits, and 1 modulo 8192

# Fritzmann et al., Table 1: n, q, and X^n modulo the ring's polynomial.
TABLE_1 = {
    "NewHope-512, Falcon-512": (512, 12289, -1),
    "NewHope-1024, Falcon-1024": (1024, 12289, -1),
    "Kyber": (256, 3329, -1),
    "Dilithium": (256, 8380417, -1),
    "Saber": (256, 8192, -1),
    "ntruhps2048509": (509, 2048, 1),
    "ntruhps2048677": (677, 2048, 1),
    "ntruhps4096821": (821, 4096, 1),
    "ntruhrss701": (701, 8192, 1),
    "LAC-128": (512, 251, -1),
    "LAC-192, LAC-256": (1024, 251, -1),
}


@pytest.fixture(scope="module")
def unit():
    return Unit()


def schoolbook(a, b, q, wrap):
    """In limbs of 20 bits, so that no sum of products overflows."""
    n = len(a)
    full = np.zeros(2 * n, object)
    for i in (0, 20):
        for j in (0, 20):
            limbs = np.array(a) >> i & 0xFFFFF, np.array(b) >> j & 0xFFFFF
            full[:-1] += np.convolve(*limbs).astype(object) << i + j
    return list((full[:n] + wrap * full[n:]) % q)


def uniform(n, q, seed):
    return random.Random(seed).choices(range(q), k=n)


def edges(n, q, seed):
    return random.Random(seed).choices([0, 1, q // 2, q - 2, q - 1], k=n)


def largest(n, q, seed):
    return [q - 1] * n


def prepare(unit, q, n, *, cyclic=False, early=False):
    unit.configure(q, n, cyclic=cyclic, early=early)
    unit.load_table(twiddles(n >> early >> cyclic, q))


def checked_product(unit, a, b):
    product, cycles = unit.multiply(a, b)
    assert max(cycles) <= unit.n * (unit.n.bit_length() - 1) + 32
    return product


@pytest.mark.parametrize("scheme", TABLE_1)
@pytest.mark.sample("*Kyber*", "*Saber*", "*2048509*")
def test_table_1(unit, scheme):
    n, q, wrap = TABLE_1[scheme]
    if (q - 1) % n == 0:
        prepare(unit, q, n, early=(q - 1) % (2 * n) != 0)
    elif wrap == -1:
        prepare(unit, LIFTED, n)
    else:
        prepare(unit, LIFTED, 2 << n.bit_length(), cyclic=True)
    padding = [0] * (unit.n - n)
    for draw in (uniform, largest):
        a, b = draw(n, q, 1), draw(n, q, 2)
        product = checked_product(unit, a + padding, b + padding)
        if padding:  # n is no power of two: the upper part is fed back onto the lower
            unit.load(product[:n])
            unit.write(ntt.CURSOR, 0)
            unit.write(ntt.ADD_ONE, *product[n : 2 * n])
            product = unit.take(n)
        if unit.q == LIFTED:
            product = [(c - LIFTED if c > LIFTED // 2 else c) % q for c in product]
        assert product == schoolbook(a, b, q, wrap)


@pytest.mark.parametrize("early", [False, True], ids=["complete", "early"])
@pytest.mark.parametrize("cyclic", [False, True], ids=["negative", "positive"])
@pytest.mark.parametrize("q", [257, 12289, LARGEST_PRIME, LIFTED])
def test_small_sizes(unit, q, cyclic, early):
    for n in (2, 4, 8, 16, 32, 64)[early:]:
        prepare(unit, q, n, cyclic=cyclic, early=early)
        for draw in (uniform, edges):
            a, b = draw(n, q, n), draw(n, q, n + 1)
            assert checked_product(unit, a, b) == schoolbook(a, b, q, 1 if cyclic else -1)


@pytest.mark.parametrize(("q", "cyclic"), [(LARGEST_PRIME, False), (LIFTED, True)])
def test_largest_size(unit, q, cyclic):
    prepare(unit, q, 4096, cyclic=cyclic)
    a, b = uniform(4096, q, 1), uniform(4096, q, 2)
    assert checked_product(unit, a, b) == schoolbook(a, b, q, 1 if cyclic else -1)


def test_a_transform_is_the_values_at_the_roots_and_its_cycles_are_the_manuals(unit):
    q, n = 8380417, 256
    unit.configure(q, n)
    unit.load_table(twiddles(n, q, 1753))
    a = uniform(n, q, 1)
    unit.load(a)
    assert unit.run(ntt.FORWARD) == n // 2 * 8 + 8
    roots = [1753 * w * w % q for w in twiddles(n, q, 1753)]
    values = [0] * n
    for c in reversed(a):
        values = [(value * root + c) % q for value, root in zip(values, roots, strict=True)]
    assert unit.take(n) == values
    assert unit.run(ntt.BACKWARD | ntt.THEN_SCALE) == n // 2 * 8 + n + 8


@pytest.mark.parametrize("q", [3, 3329, 2**24 - 3, LIFTED])
@pytest.mark.parametrize("draw", [uniform, edges])
def test_pointwise(unit, q, draw):
    n = 128
    unit.configure(q, n)
    a, b = draw(n, q, 1), draw(n, q, 2)
    for command, factor, expected in [
        (ntt.ADD, 1, lambda x, y: x + y),
        (ntt.SUBTRACT, 1, lambda x, y: x - y),
        (ntt.SUBTRACT, q - 2, lambda x, y: x + 2 * y),
        (ntt.MULTIPLY | ntt.THEN_SCALE, unit.r, lambda x, y: x * y),
    ]:
        unit.load(a + b)
        unit.factor(factor)
        unit.run(command)
        assert unit.take(2 * n) == [expected(x, y) % q for x, y in zip(a, b, strict=True)] + [0] * n


def test_x_and_y_exchanged(unit):
    unit.configure(97, 2)
    unit.load([1, 2, 30, 40])
    unit.run(ntt.SUBTRACT | ntt.ON_Y)
    assert unit.take(4) == [0, 0, 29, 38]


@pytest.mark.parametrize("q", [3329, 8380417])
def test_a_sum_of_base_case_products(unit, q):
    prepare(unit, q, 64, early=True)
    polys = [uniform(64, q, seed) for seed in range(6)]
    transforms = []
    for poly in polys:
        unit.load(poly)
        unit.run(ntt.FORWARD)
        transforms.append(unit.take(64))
    unit.base_case(zip(transforms[:3], transforms[3:], strict=True))
    unit.factor(unit.r * pow(32, -1, q))
    unit.run(ntt.BACKWARD | ntt.THEN_SCALE)
    products = [schoolbook(a, b, q, -1) for a, b in zip(polys[:3], polys[3:], strict=True)]
    assert unit.take(64) == [sum(terms) % q for terms in zip(*products, strict=True)]


@pytest.mark.parametrize("q", [65537, LIFTED])
def test_pairs_are_signed_and_add_up(unit, q):
    unit.configure(q, 8)
    values = [0, 1, -1, 2**15 - 1, -(2**15), 5, -7, 0]
    for port, factor in ((ntt.PAIR, 1), (ntt.ADD_PAIR, 2)):
        unit.write(ntt.CURSOR, 0)
        unit.factor(factor)
        unit.write(port, *pairs(values))
    assert unit.take(4) == [3 * value % q for value in values[:4]]
    assert unit.take_pairs(4, 4) == [3 * value % q & 0xFFFF for value in values[4:]]
    assert unit.take(8) == [0] * 8


def test_tables_stay_side_by_side_and_the_tag_says_so(unit):
    rings = [(3329, 0), (12289, 128), (LIFTED, 3968)]
    for q, base in rings:
        unit.write(ntt.TAG, 0xFEEDC0DE)
        unit.configure(q, 128)
        unit.load_table(twiddles(128, q), base)
        assert unit.access(ntt.TAG) == 0
    unit.write(ntt.TAG, 0xFEEDC0DE)
    for q, base in rings:
        unit.configure(q, 128, base=base)
        a, b = uniform(128, q, 1), uniform(128, q, 2)
        assert checked_product(unit, a, b) == schoolbook(a, b, q, -1)
    assert unit.access(ntt.TAG) == 0xFEEDC0DE
    unit.bench.reset()
    assert unit.access(ntt.TAG) == 0


def test_senseless_accesses_end_and_other_addresses_do_nothing(unit):
    for shape in (0, 1 | 1 << 5, 15):
        unit.write(ntt.SHAPE, shape)
        for command in range(8):
            unit.run(command)
    unit.write(ntt.TAG, 5)
    for address in (60, 64 + ntt.TAG, 0x8000 + ntt.TAG):
        unit.write(address, 7)
        assert unit.access(address) == 0
    assert unit.access(ntt.TAG) == 5


def what_is_left(unit, q, early, seed):
    """The cycles of a product, and the whole state as soon as one more access is over."""
    prepare(unit, q, 32, early=early)
    start = unit.bench.cycles
    unit.multiply(*(uniform(32, q, seed + i) if seed else [0] * 32 for i in (0, 1)))
    unit.write(ntt.FACTOR, 0)
    unit.bench.tick()
    return unit.bench.cycles - start, unit.bench.state()


@pytest.mark.parametrize(("q", "early"), [(3329, True), (LARGEST_PRIME, False), (LIFTED, False)])
def test_no_trace_of_the_data_in_time_or_state(unit, q, early):
    left = [what_is_left(unit, q, early, seed) for seed in (0, 1, 3)]
    assert left[0] == left[1] == left[2]
    for _ in range(4):
        unit.bench.tick()
        assert unit.bench.state() == left[0][1]


def test_controls():
    """A unit whose reads do not clear, and whose lifted product is not fully reduced."""
    faulty = Unit(
        Patch("vk_ntt_datapath.sv", ".write_i    (cleared || (", ".write_i    (("),
        Patch("vk_ntt_multiplier.sv", "coeff_t'(folded_q[FoldedWidth-1:Width])", "'0"),
    )
    assert what_is_left(faulty, 12289, False, 1) != what_is_left(faulty, 12289, False, 3)
    prepare(faulty, LIFTED, 32)
    a, b = uniform(32, LIFTED, 1), uniform(32, LIFTED, 2)
    assert checked_product(faulty, a, b) != schoolbook(a, b, LIFTED, -1)
