"""The transforms and products, on the inputs that strain lazy reduction the most."""

import itertools

import numpy as np
import pytest
from kyber_py.ml_kem import ML_KEM_768

from support import plain
from support.plain import Q
from support.twins import on_both_targets

ZETAS = [pow(17, int(f"{i:07b}"[::-1], 2), Q) for i in range(128)]
LARGEST = (Q - 1, 1, Q // 2, Q // 2 + 1)
"""The residues whose size is the largest, as unsigned or as signed numbers."""


def layers(poly, first):
    """FIPS 203, Algorithm 9, from this layer on."""
    for layer in range(first, 7):
        low, high = poly.reshape(1 << layer, 2, -1).transpose(1, 0, 2)
        product = high * np.array(ZETAS[1 << layer : 2 << layer])[:, None]
        poly = np.stack([low + product, low - product], 1).ravel() % Q
    return poly


def common_inputs():
    rng = np.random.default_rng(0)
    yield from (np.full(256, value) for value in (0, *LARGEST))
    for bit, side in itertools.product(range(8), range(2)):
        yield ((np.arange(256) >> bit & 1) ^ side) * (Q - 1)
    yield from rng.integers(0, 2, (16, 256)) * (Q - 1)
    yield from rng.integers(0, Q, (32, 256))


def forward_inputs():
    """For each output, an input on whose way there every layer adds the same extreme product."""
    for output, (value, start) in itertools.product(range(128), ((1664, Q - 1), (1665, 0))):
        poly = np.zeros((128, 2), int)
        poly[0] = start
        for layer in range(7):
            zeta = ZETAS[(128 + output) >> 7 - layer] * (-1) ** (output >> 6 - layer & 1)
            poly[64 >> layer] = value * pow(zeta, -1, Q) % Q
        yield poly.ravel()


def inverse_inputs():
    """Inputs that are extreme everywhere after some layers, so that the next ones add them up."""
    for done, value, bit in itertools.product(range(1, 7), LARGEST, (None, *range(1, 8))):
        if bit is None or bit > done:
            signs = np.ones(256, int) if bit is None else 1 - 2 * (np.arange(256) >> bit & 1)
            yield layers(signs * value * pow(2, -done, Q) % Q, 7 - done)


def test_plain_functions_are_those_of_kyber_py():
    a, b = np.random.default_rng(0).integers(0, Q, (2, 256))
    ring = ML_KEM_768.R
    transformed = plain.transform(plain.NTT, a)
    assert transformed.tolist() == layers(a, 0).tolist() == ring(a.tolist()).to_ntt().coeffs
    assert (plain.transform(plain.INVERSE_NTT, transformed) == a).all()
    product = ring(a.tolist(), is_ntt=True) * ring(b.tolist(), is_ntt=True)
    assert plain.ntt_dot(a, b).tolist() == product.coeffs
    for bits in range(1, 12):
        assert plain.compress(range(Q), bits).tolist() == [
            ring([x]).compress(bits).coeffs[0] for x in range(Q)
        ]


@on_both_targets(2)
@pytest.mark.parametrize("inverse", [False, True])
def test_transform(inverse, k):
    kernel, matrix = (k.vk_intt3329, plain.INVERSE_NTT) if inverse else (k.vk_ntt3329, plain.NTT)
    for poly in *common_inputs(), *(inverse_inputs() if inverse else forward_inputs()):
        out = poly.astype(np.uint16)
        kernel(out)
        assert (out == plain.transform(matrix, poly)).all()


@on_both_targets(2)
def test_forward_transform_of_the_largest_unreduced_values(k):
    for poly in *common_inputs(), *forward_inputs():
        out = (poly + ((1 << 14) - 1 - poly) // Q * Q).astype(np.uint16)
        k.vk_ntt3329(out)
        assert (out == plain.transform(plain.NTT, poly)).all()


@on_both_targets(1, 2, 3, 16)
@pytest.mark.parametrize("rank", [2, 3, 4])
def test_dot(rank, k):
    rng = np.random.default_rng(rank)
    for trial in range(16):
        row = rng.integers(0, 4096, (rank, 256), np.uint16)
        vector = rng.integers(0, Q, (rank, k.shares, 256), np.uint16)
        if trial < 8:  # only extreme values: all the largest, or mixed with zeros
            row[:], vector[:] = 4095 * (row >= 300 * trial), (Q - 1) * (vector >= 300 * trial)
        out, i = np.ones(256, np.uint16), trial % k.shares
        k.vk_dot3329(out, row, vector, i, rank)
        assert (out == plain.ntt_dot(row, vector[:, i])).all()


def transformed(k, polys):
    """The narrow, the wide and the tight transforms of polynomials modulo 2^13."""
    polys = polys.astype(np.uint16, order="C")
    narrow, wide = np.zeros_like(polys), np.zeros(polys.shape, np.int32)
    tight = np.zeros((len(polys), 288), np.uint32)
    for j in range(len(polys)):
        k.vk_wide_ntt(wide[j], polys[j])
        k.vk_narrow_ntt(narrow[j], polys[j])
        k.vk_tighten(tight[j], wide[j], narrow[j])
    return narrow, wide, tight


def wide_product(k, row, vector):
    """The product takes the place of the row's first entry."""
    out, wide, rank = np.zeros(256, np.uint16), row[1].copy(), len(row[0])
    k.vk_tight_dot3329(out, row[0], vector[2], rank)
    k.vk_intt3329(out)
    for quarter in range(4):
        k.vk_wide_dot(wide[0], wide, vector[2], rank, quarter)
    k.vk_wide_intt(out, wide[0])
    return out


def long_product(k, operands, bits):
    polys = (np.array(operands) % 8192).astype(np.uint16, order="C")
    wide, out = np.zeros(polys.shape, np.int32), np.ones(256, np.uint16)
    for at in np.ndindex(polys.shape[:2]):
        k.vk_long_ntt(wide[at], polys[at], bits)
    k.vk_long_dot(wide[1, 0], wide[0], wide[1], polys.shape[1])
    k.vk_long_intt(out, wide[1, 0])
    return out


@on_both_targets(2)
@pytest.mark.parametrize("name", ["vk_wide_ntt", "vk_long_ntt"])
def test_the_input_may_begin_in_the_last_quarter(name, k):
    bits = (13,) if name == "vk_long_ntt" else ()
    poly = np.random.default_rng(0).integers(0, 8192, 256, np.uint16)
    apart, room = np.zeros(256, np.int32), np.zeros(320, np.int32)
    room[192:] = poly.view(np.int32)
    getattr(k, name)(apart, poly, *bits)
    getattr(k, name)(room[:256], room[192:].view(np.uint16), *bits)
    assert (room[:256] == apart).all()


@on_both_targets(2)
@pytest.mark.parametrize("rank", [2, 3, 4])
def test_products_modulo_the_long_prime(rank, k):
    """Ten bits on each side, whatever lies above them; and thirteen bits times noise."""
    rng, size, eta = np.random.default_rng(rank), (2, rank, 256), 7 - rank
    for operands in rng.integers(-512, 512, size), rng.choice((-512, 511), size):
        product = long_product(k, operands + 1024 * rng.integers(0, 8, size), 10)
        assert (product == plain.ring_dot(*operands) % 8192).all()
    for operands in (
        (rng.integers(-4096, 4096, size[1:]), rng.integers(-eta, eta + 1, size[1:])),
        (np.full(size[1:], -4096), np.full(size[1:], eta)),
    ):
        assert (long_product(k, operands, 13) == plain.ring_dot(*operands) % 8192).all()


@on_both_targets(2)
@pytest.mark.parametrize("sign", [1, -1])
def test_the_largest_sums_modulo_the_long_prime(sign, k):
    """They reach 2^28 itself, in the last output."""
    lowest = np.full((4, 256), -512)
    for output in range(0, 256, 1 if k.target == "portable" else 85):
        poly = np.where((np.arange(256) <= output) == (sign > 0), lowest, 511)
        expected = plain.ring_dot(lowest, poly)
        assert sign * expected[output] >= 4 * 256 * 512 * 511
        assert (long_product(k, (lowest, poly), 10) == expected % 8192).all()


@on_both_targets(2)
@pytest.mark.parametrize("rank", [2, 3, 4])
@pytest.mark.sample("*-portable-*", "2-cortex-m4-*")
def test_products_modulo_a_power_of_two(rank, k):
    """Constants make the largest sums, of either sign."""
    rng, size = np.random.default_rng(rank), (2, rank, 256)
    extremes = itertools.product((0, 1, 4095, 4096, 8191), repeat=2)
    cases = [np.broadcast_to(np.reshape(pair, (2, 1, 1)), size) for pair in extremes]
    cases += [*rng.integers(4095, 4097, (8, *size)), *rng.integers(0, 8192, (8, *size))]
    for operands in cases:
        row, vector = (transformed(k, polys) for polys in operands)
        assert (wide_product(k, row, vector) == plain.ring_dot(*operands) % 8192).all()


@on_both_targets(2)
@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("stride", [15, pytest.param(1, marks=pytest.mark.evidence)])
def test_each_output_at_its_extreme(stride, sign, k):
    """Rank 4. The terms that wrap round X^256 = -1 get the other sign, so that none cancels."""
    lowest = np.full((1, 256), -4096)
    row = [part.repeat(4, 0) for part in transformed(k, lowest % 8192)]
    for output in range(0, 256, 1 if k.target == "portable" else stride):
        poly = np.where((np.arange(256) <= output) == (sign > 0), lowest, 4095)
        expected = 4 * plain.ring_dot(lowest, poly)
        assert sign * expected[output] >= 4 * 256 * 4096 * 4095
        vector = [part.repeat(4, 0) for part in transformed(k, poly % 8192)]
        assert (wide_product(k, row, vector) == expected % 8192).all()
