"""The polynomial kernels and unmasked gadgets of rv32-pq, on the simulated system.

Where a kernel has a test for the other targets, that test runs here too.
"""

import itertools

import numpy as np
import pytest

from kernels import test_bytes, test_checking, test_modular, test_ntt, test_planes
from support import plain
from support.plain import Q
from support.sharing import every, to_planes
from support.system import WORK, system
from support.twins import Kernels

each_count = pytest.mark.parametrize("k", [Kernels(d, "rv32-pq") for d in (1, 2)], ids=["d1", "d2"])
unmasked = Kernels(1, "rv32-pq")
strides = pytest.mark.parametrize("stride", [9, pytest.param(1, marks=pytest.mark.evidence)])


class Alone:
    """The kernels without their twins, for the wide transform: its bytes are its own."""

    def __getattr__(self, name):
        return lambda *arguments: system(1).run(name, *arguments)


@strides
def test_transforms(stride):
    for kernel, strained in [
        (unmasked.vk_ntt3329, test_ntt.forward_inputs()),
        (unmasked.vk_intt3329, test_ntt.inverse_inputs()),
    ]:
        for poly in [*test_ntt.common_inputs(), *strained][1::stride]:
            kernel(poly.astype(np.uint16))
    unmasked.vk_ntt3329(np.full(256, (1 << 14) - 1, np.uint16))


@pytest.mark.parametrize(("rank", "shares"), [(4, 1), (2, 2)])
def test_dot(rank, shares):
    test_ntt.test_dot(rank, Kernels(shares, "rv32-pq"))


@each_count
@pytest.mark.parametrize("parts", [2, 4])
def test_transforms_of_newhope(parts, k):
    x = np.random.default_rng(parts).integers(0, 12289, (parts, k.shares, 256), np.uint16)
    x[0, :, :64] = 12288
    k.vk_ntt12289(x, k.shares - 1, parts)
    k.vk_intt12289(x, k.shares - 1, parts)


@pytest.mark.parametrize("sign", [1, -1])
def test_the_largest_sums_modulo_a_power_of_two(sign):
    test_ntt.test_each_output_at_its_extreme(85, sign, Alone())


@pytest.mark.parametrize("rank", [2, 3, 4])
def test_random_products_modulo_a_power_of_two(rank):
    operands = np.random.default_rng(rank).integers(0, 8192, (2, rank, 256))
    row, vector = (test_ntt.transformed(Alone(), polys) for polys in operands)
    assert (test_ntt.wide_product(Alone(), row, vector) == plain.ring_dot(*operands) % 8192).all()


@pytest.mark.evidence
@pytest.mark.parametrize("rank", [2, 3, 4])
def test_extreme_products_modulo_a_power_of_two(rank):
    test_ntt.test_products_modulo_a_power_of_two(rank, Alone())


@test_modular.each_modulus
def test_sums_and_flips(q):
    test_modular.test_add_and_subtract(q, unmasked)
    test_modular.test_flip(q, unmasked)


def test_rescale():
    test_modular.test_rescale_of_every_residue(3, unmasked)
    for turn, x in enumerate(every(range(Q))[0].reshape(-1, 256).astype(np.uint16)):
        unmasked.vk_rescale(x, x, unmasked.lib.modulus(Q), turn * 0x12345678, turn % 2 * 16)


def test_packing():
    test_bytes.test_packing(unmasked)


def test_checks():
    test_checking.test_a_checksum_shows_a_change_of_any_word(unmasked)
    test_checking.test_zeros_do_not_fit_a_checksum_of_zero(unmasked)
    test_checking.test_all_below(unmasked)
    test_bytes.test_all_equal(unmasked)


def test_unslice():
    test_planes.test_unslice(unmasked)


def noise_of(values, eta):
    """A vk_noise. What lies in a plane that eta does not need must not matter."""
    planes = to_planes((values | 8 * (eta <= 3))[None], 4)
    return np.append(planes, eta).astype(np.uint32)


@pytest.mark.parametrize("eta", [2, 3, 4, 5])
def test_sampler_on_every_field(eta):
    for fields in every(range(4**eta))[0].reshape(-1, 256):
        stream = np.frombuffer(plain.pack(fields, 2 * eta).ljust(320, b"\xff"), np.uint8).copy()
        noise = np.zeros(33, np.uint32)
        unmasked.vk_binomial(WORK, noise, stream, eta)
    noise = noise_of(np.random.default_rng(eta).integers(0, 2 * eta + 1, 256), eta)
    unmasked.vk_noise_to_poly(WORK, np.ones(256, np.uint16), noise, Q)
    unmasked.vk_noise_to_binary_poly(WORK, np.ones(256, np.uint16), noise, 8192)


@pytest.mark.parametrize(("q", "bits"), [(Q, 1), (Q, 4), (Q, 5), (Q, 10), (Q, 11), (12289, 3)])
def test_compression_and_comparison(q, bits):
    """Every residue; modulo 12289, those round the edges of the intervals."""
    rng, modulus = np.random.default_rng(bits), unmasked.lib.modulus(q)
    edges = (np.arange(1, 16, 2)[:, None] * q // 16 + np.arange(-32, 32)).ravel()
    for turn, total in enumerate(every(range(q) if q == Q else edges)[0].reshape(-1, 256)):
        noise, message = rng.integers(0, 5, 256), rng.integers(0, 2, 256) * (turn % 2)
        x = ((total - (noise - 2) - message * (q + 1) // 2) % q).astype(np.uint16)
        addend = noise_of(noise, 2), to_planes(message[None], 1).copy() if turn % 2 else None
        out = np.ones((bits, 8), np.uint32)
        if bits == 1:
            unmasked.vk_compress(WORK, out, total.astype(np.uint16), None, bits, modulus)
            continue
        unmasked.vk_compress(WORK, out, x, addend, bits, modulus)
        if q == Q and turn < 4:
            values = (plain.compress(total, bits) + rng.integers(-1, 2, 256)) % (1 << bits)
            values, equal = values.astype(np.uint16), rng.integers(0, 1 << 32, 8, np.uint32)
            unmasked.vk_compare(WORK, equal, x, addend, values, bits, modulus, lost=[x, values])


def calls(fill, shares=1):
    """The transforms and products, the other kernels, and the unmasked gadgets, with arguments.

    Their coefficients and bits come from fill(bound, count).
    """

    def polys(bound, count=1):
        return fill(bound, 256 * count).astype(np.uint16)

    def wides(count=1):
        return fill(1 << 23, 256 * count).astype(np.int32)

    def planes(count=1):
        return fill(1 << 32, 8 * count).astype(np.uint32)

    modulus, addend = unmasked.lib.modulus(Q), (noise_of(fill(5, 256), 2), planes())
    on_unit = [
        ("vk_ntt3329", polys(Q)),
        ("vk_intt3329", polys(Q)),
        ("vk_dot3329", polys(Q), polys(Q, 2), polys(Q, 2 * shares), 0, 2),
        ("vk_narrow_ntt", polys(Q), polys(8192)),
        ("vk_wide_ntt", wides(), polys(8192)),
        ("vk_wide_dot", wides(), wides(2), wides(3), 2, 1),
        ("vk_tight_dot3329", polys(Q), polys(Q, 2), planes(96) & 0x77777777, 2),
        ("vk_wide_intt", polys(Q), wides()),
        ("vk_ntt12289", polys(12289, 2 * shares), 0, 2),
        ("vk_intt12289", polys(12289, 2 * shares), 0, 2),
    ]
    kernels = [
        ("vk_tighten", wides(2), wides(), polys(Q)),
        ("vk_mod_add", polys(Q), polys(Q), Q),
        ("vk_mod_sub", polys(Q), polys(Q), Q),
        ("vk_mod_flip", polys(Q), planes(), 1, Q),
        ("vk_rescale", polys(Q), polys(Q), modulus, 1 << 17, 18),
        *(("vk_pack", planes(bits), polys(1 << bits), bits) for bits in (4, 10, 12)),
        *(("vk_unpack", polys(Q), planes(bits), bits) for bits in (5, 6, 11, 13)),
        ("vk_unslice", polys(Q), planes(10 * shares), 0, 10),
    ]
    gadgets = [
        *(("vk_binomial", WORK, planes(5), planes(10), eta) for eta in (2, 4, 5)),
        ("vk_compress", WORK, planes(4), polys(Q), addend, 4, modulus),
        ("vk_compare", WORK, planes(), polys(Q), addend, polys(16), 4, modulus),
    ]
    return on_unit, kernels, gadgets


def random_fill(bound, count):
    return np.random.default_rng(bound).integers(0, bound, count)


FILLS = random_fill, lambda _, count: np.zeros(count, int), lambda b, count: np.full(count, b - 1)


def traces(shares, *call):
    """The cycles of a call, and what it leaves in the registers and on the stack."""
    simulator, depth = system(shares).simulator, 1024
    system(shares).run("vk_flush")
    bottom = simulator.registers[2] - depth
    simulator.write_memory(bottom, bytes(depth))
    cycles = system(shares).run(*call).cycles
    return cycles, tuple(simulator.registers), simulator.read_memory(bottom, depth)


@pytest.mark.parametrize("shares", [1, 2])
def test_a_kernel_leaves_no_trace_of_its_data(shares):
    for same in zip(*(itertools.chain(*calls(fill, shares)[:2]) for fill in FILLS), strict=True):
        assert len({traces(shares, *call) for call in same}) == 1, same[0][0]


def test_the_cycles_of_a_gadget_do_not_depend_on_the_data():
    for same in zip(*(calls(fill)[2] for fill in FILLS), strict=True):
        assert len({system(1).run(*call).cycles for call in same}) == 1, same[0][0]


def test_nothing_stays_in_the_ntt_unit():
    for call in calls(random_fill)[0][-2:]:
        assert system(1).run(*call, entry="invoke_and_search_unit").result == 0, call[0]


def test_controls():
    poly, wipe = np.ones(256, np.uint16), unmasked.lib.vk_wipe
    with pytest.raises(AssertionError, match="other bytes"):
        system(1).beside(unmasked.lib.vk_intt3329, "vk_ntt3329", poly)
    with pytest.raises(AssertionError, match="outside"):
        system(1).beside(wipe, "vk_wipe", poly, 129)
    assert system(1).run("feeds_a_one", entry="invoke_and_search_unit").result == 1
    assert traces(1, "spills_a_word", poly) != traces(1, "spills_a_word", poly + 1)
