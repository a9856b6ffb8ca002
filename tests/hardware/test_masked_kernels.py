"""The Keccak and memory kernels and the two-share gadgets of rv32-pq, on the simulated system.

A gadget draws other masks here than its portable twin, so the two are compared unmasked.
"""

import numpy as np
import pytest
from scipy.stats import chisquare

from kernels import test_bytes
from support import plain
from support.internals import Gadgets, Hashes
from support.plain import Q
from support.sharing import (
    LANES,
    every,
    from_keccak,
    from_planes,
    from_polys,
    to_keccak,
    to_planes,
    to_polys,
    total,
    xor,
)
from support.system import WORK, system
from support.twins import Kernels

strides = pytest.mark.parametrize("stride", [5, pytest.param(1, marks=pytest.mark.evidence)])


@pytest.fixture
def twin():
    return Gadgets(2)


def run(name, *arguments):
    return system(2).run(name, *arguments)


def planes(sharing, bits):
    return to_planes(sharing, bits)[0].copy()


def junk(*shape, dtype=np.uint32):
    return np.full(shape, 0xA5, dtype)


def unmasked(array):
    return xor(from_planes(array[None]))


def noise_of(sharing, eta):
    return np.append(planes(sharing, 4), eta).astype(np.uint32)


def polynomials(*columns, stride=1):
    return list(zip(*(column.reshape(-1, LANES) for column in columns), strict=True))[::stride]


def test_words():
    test_bytes.test_words(Kernels(2, "rv32-pq"))
    test_bytes.test_copy_may_overlap_from_below(Kernels(2, "rv32-pq"))


@pytest.mark.parametrize(("at", "size"), [(0, 168), (0, 0), (33, 1), (3, 133), (135, 65), (2, 7)])
def test_absorb_and_squeeze(at, size, twin):
    state, data = (twin.rng.integers(0, 256, n, np.uint8) for n in (200, size + 1))
    expected = state.copy()
    expected[at : at + size] ^= data[1:]
    run("vk_keccak_absorb", state, at, data[1:], size)
    assert (state == expected).all()
    run("vk_keccak_squeeze", data[1:], state, at, size)
    assert (data[1:] == expected[at : at + size]).all()


def permuted(state, rounds):
    shared = np.zeros((4, 50), np.uint32)
    shared[0] = to_keccak(state.tobytes())
    Hashes(2).permute(shared, rounds)
    return from_keccak(xor(shared[:2]))


@pytest.mark.parametrize("shares", [1, 2])
def test_public_permutation(shares, twin):
    state = twin.rng.integers(0, 256, 200, np.uint8)
    expected = permuted(state, 24)
    system(shares).run("vk_keccak_f", state)
    assert state.tobytes() == expected


@pytest.mark.parametrize("rounds", [1, 24])
def test_masked_permutation(rounds, twin):
    state = twin.rng.integers(0, 256, (4, 200), np.uint8)
    expected = permuted(xor(state[:2]), rounds)
    run("vk_keccak_masked", WORK, state, rounds, 1)
    assert xor(state[:2]).tobytes() == expected


@pytest.mark.parametrize("i", [0, 1])
def test_slice(i, twin):
    poly = twin.rng.integers(0, 1 << 16, LANES, np.uint16)
    Kernels(2, "rv32-pq").vk_slice(junk(16, 2, 8), i, poly)


@pytest.mark.parametrize(("i", "count"), [(0, 10), (1, 16)])
def test_unslice(i, count, twin):
    planes = twin.rng.integers(0, 1 << 32, (16, 2, 8), np.uint32)
    Kernels(2, "rv32-pq").vk_unslice(junk(LANES, dtype=np.uint16), planes, i, count)


@pytest.mark.parametrize("zero", [None, 0, 31, 32, 255])
def test_all(zero, twin):
    x = planes(twin.boolean(np.arange(LANES) != zero), 1)
    run("vk_all", WORK, x)
    assert (unmasked(x) == (zero is None)).all()
    assert len(set(x.ravel()[:8])) == 8


@pytest.mark.parametrize("bits", [1, 3, 4, 10, 15, 16])
def test_require_zero(bits, twin):
    x = twin.rng.choice([0, 0, 0, (1 << bits) - 1, *(1 << np.arange(bits))], LANES)
    before = twin.rng.random(LANES) < 0.8
    equal = planes(twin.boolean(before), 1)
    run("vk_require_zero", WORK, equal, planes(twin.boolean(x, bits), bits), bits)
    assert (unmasked(equal) == before & (x == 0)).all()


@pytest.mark.parametrize(("bits", "skip"), [(3, 0), (4, 0), (10, 0), (10, 1), (12, 0), (16, 0)])
def test_unmask_packed(bits, skip, twin):
    values, out = twin.rng.integers(0, 1 << bits, LANES), junk(32 * bits + 2, dtype=np.uint8)
    run("vk_unmask_packed", WORK, out[skip:], planes(twin.boolean(values, bits), bits), bits)
    assert out.tobytes() == b"\xa5" * skip + plain.pack(values, bits) + b"\xa5" * (2 - skip)


@pytest.mark.parametrize(("q", "shift"), [(8192, 7), (12289, 0), (Q, None)])
def test_offset(q, shift, twin):
    x = twin.rng.integers(0, q, (2, LANES), np.uint16)
    values = None if shift is None else twin.rng.integers(0, q >> shift, LANES, np.uint16)
    Kernels(2, "rv32-pq").vk_poly_offset(WORK, x, q - 1, values, shift or 0, q)


def test_and(twin):
    x, y = (twin.boolean(column) for column in every(range(2), range(2)))
    out = planes(x, 1)
    run("vk_and", WORK, out, out, planes(y, 1))
    assert (unmasked(out) == xor(twin.and_(x, y))).all()


@pytest.mark.parametrize("bits", [1, 13, 14, 15, 28, 29])
def test_adders(bits, twin):
    """Up to three parts. The first lanes have the longest carry chains."""
    top = (1 << bits) - 1
    x, y = twin.rng.integers(0, top + 1, (2, LANES))
    x[:6], y[:6] = [top, top, top, 0, 1, top >> 1], [1, top, 0, 0, top, 1]
    shared_x, shared_y = twin.boolean(x, bits), twin.boolean(y, bits)

    out = planes(shared_y, bits)
    run("vk_add", WORK, out, planes(shared_x, bits), bits)
    assert (unmasked(out) == xor(twin.add(shared_x, shared_y, bits))).all()

    out = planes(np.array([x, y]), bits)
    run("vk_a2b", WORK, out, bits)
    assert (unmasked(out) == xor(twin.a2b(np.array([x, y]), bits))).all()

    out, ignored = junk(1, 2, 8), twin.rng.integers(0, top + 1, LANES)
    run(
        "vk_overflows",
        WORK,
        out,
        planes(shared_x, bits),
        planes(np.array([y, ignored]), bits),
        bits,
    )
    assert (unmasked(out) == xor(twin.overflows(shared_x, y, bits))).all()


@pytest.mark.parametrize(("bits", "width"), [(1, 10), (4, 10), (10, 13), (15, 15), (3, 16)])
def test_rounding(bits, width, twin):
    x = twin.rng.integers(0, 1 << 16, (2, LANES))
    x[:, :2] = [[0xFFFF, 0xFFFF], [0xFFFF, 1]]
    out = junk(bits, 2, 8)
    run("vk_round", WORK, out, to_polys(x), bits, width)
    assert (unmasked(out) == xor(twin.round(x, bits, width))).all()


@pytest.mark.parametrize("eta", [2, 3, 4, 5])
def test_sampler_on_every_field(eta, twin):
    for (fields,) in polynomials(*every(range(4**eta))):
        shared = twin.boolean(fields, 2 * eta)
        stream = b"".join(plain.pack(share, 2 * eta).ljust(320, b"\xff") for share in shared)
        noise = junk(4 * 16 + 1)
        run("vk_binomial", WORK, noise, np.frombuffer(stream, np.uint8).copy(), eta)
        assert noise[-1] == eta
        assert (unmasked(noise[:-1].reshape(4, 2, 8)) == xor(twin.binomial(shared, eta))).all()


@pytest.mark.parametrize(("q", "eta"), [(Q, 2), (Q, 3), (8192, 3), (8192, 5), (13, 5), (16, 4)])
def test_b2a(q, eta, twin):
    """In the small moduli every number meets every mask, and so each way of wrapping round."""
    noise = twin.boolean(*every(range(2 * eta + 1)), 3 + (eta > 3))
    gadget = "vk_noise_to_poly" if q % 2 else "vk_noise_to_binary_poly"
    for _ in range(1 if q > 16 else 4):
        out = junk(1, 2, LANES, dtype=np.uint16)
        run(gadget, WORK, out, noise_of(noise, eta), q)
        assert out.max() < q
        assert (total(from_polys(out), q) == (xor(noise) - eta) % q).all()
        assert len(set(out[0, 0].tolist())) > min(q, LANES) * 0.8


@strides
def test_decoding(stride, twin):
    """Round the two edges with many sharings; every residue at the full stride."""
    edges = np.resize([831, 832, 833, 834, 2495, 2496, 2497, 2498], 4 * LANES)
    for (x,) in polynomials(edges) + polynomials(*every(range(Q)), stride=stride):
        shared, out = twin.arithmetic(x), junk(1, 2, 8)
        run("vk_compress", WORK, out, to_polys(shared), None, 1, twin.lib.modulus(Q))
        assert (unmasked(out) == xor(twin.compress(shared, 1))).all()


def addend_for(twin, sums, eta, with_message):
    """Shares of x, and the vk_addend, such that the two add up to sums."""
    noise = twin.rng.integers(0, 2 * eta + 1, LANES)
    message = twin.rng.integers(0, 2, LANES) * with_message
    x = twin.arithmetic((sums - (noise - eta) - message * (Q + 1) // 2) % Q)
    flag = planes(twin.boolean(message), 1) if with_message else None
    return to_polys(x), (noise_of(twin.boolean(noise, 3), eta), flag)


@strides
@pytest.mark.parametrize(
    ("bits", "eta"), [(2, 2), (3, 2), (4, 2), (5, 2), (10, 2), (11, 2), (4, 3)]
)
def test_compression_at_each_edge(bits, eta, stride, twin):
    """In turn without a message, with one, and without an addend."""
    compressed = plain.compress(np.arange(Q), bits)
    start, side = every(np.flatnonzero(compressed != np.roll(compressed, 1)), [-1, 0])
    for (sums,) in polynomials((start + side) % Q, stride=stride**2):
        alone = (to_polys(twin.arithmetic(sums)), None)
        for x, addend in [*(addend_for(twin, sums, eta, m) for m in (False, True)), alone]:
            out = junk(bits, 2, 8)
            run("vk_compress", WORK, out, x, addend, bits, twin.lib.modulus(Q))
            assert (unmasked(out) == plain.compress(sums, bits)).all()


def test_the_compressions_fractions_are_close_enough():
    """The bounds that encoding.c gives, for every share and sum."""
    x = np.arange(Q)
    error = (x * 2**32 - (x * (2**35 // Q) >> 3) * Q) / Q
    assert error.min() >= 0 and error.max() < 109
    for bits in range(3, 12):
        above_edge = (x * 2**32 + Q * 2 ** (31 - bits)) % (Q * 2 ** (32 - bits)) / Q
        assert above_edge.min() > 2 * 109


@strides
@pytest.mark.parametrize(("bits", "eta"), [(4, 2), (5, 2), (10, 2), (11, 2), (4, 3)])
def test_comparison_at_each_edge(bits, eta, stride, twin):
    """The residues on both sides of both ends of each value's interval."""
    compressed = plain.compress(np.arange(Q), bits)
    starts = np.flatnonzero(compressed != np.roll(compressed, 1))
    start, side, neighbour = every(starts, [-1, 0], [-1, 0])
    cases = polynomials((start + side) % Q, compressed[start + neighbour], stride=stride**2)
    for turn, (sums, values) in enumerate(cases * (2 if eta == 2 else 1)):
        x, addend = addend_for(twin, sums, eta, turn >= len(cases))
        before = twin.rng.random(LANES) < 0.95
        equal, modulus = planes(twin.boolean(before), 1), twin.lib.modulus(Q)
        run("vk_compare", WORK, equal, x, addend, values.astype(np.uint16), bits, modulus)
        assert (unmasked(equal) == before & (plain.compress(sums, bits) == values)).all()


def test_the_comparisons_scale_is_exact():
    """The bounds that its source gives, for every share, noise, message and length."""
    d, reciprocal = 2**15 / Q, 2**32 // Q
    x = np.arange(-2 * Q - 3, Q)
    cut = ((x * reciprocal % 2**32 >> 17) - d * x + 2**14) % 2**15 - 2**14
    addend = [10 * v + 2**14 * m - d * (v + 1665 * m) for v in range(5) for m in range(2)]
    low, high = 7 + 2 * cut.min() + min(addend), 7 + 2 * cut.max() + max(addend)
    length = np.arange(1, Q // 4 + 2)
    limit = length * reciprocal >> 17
    assert low > -1
    assert high < d
    assert (d * (length - 1) + high < limit).all()
    assert (d * length + low > limit - 1).all()


def test_masks_modulo_q_are_even_and_fresh():
    """Through a refresh of zero, whose share 1 is the mask."""
    for q in (Q, 8192):
        x = np.zeros((8, 2, LANES), np.uint16)
        for poly in x:
            run("vk_poly_refresh", WORK, poly, q)
        assert not (x.sum(1) % q).any()
        assert len({poly.tobytes() for poly in x[:, 1]}) == len(x)
        for bins in (x[:, 1].astype(int) * 16 // q, x[:, 1] % 16):
            assert chisquare(np.bincount(bins.ravel(), minlength=16)).pvalue > 1e-6
