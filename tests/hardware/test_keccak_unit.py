"""Whole permutations in the Keccak unit, public and masked, against FIPS 202 and hashlib."""

from random import Random

import pytest

from hardware import sponge
from hardware.words import share_each, split, to_bytes, to_words, unshare_each
from support import plain
from veilkem.lab.rtl.design import Design
from veilkem.lab.rtl.testbench import Testbench

DESIGN = Design("vk_keccak_unit")
EMPTY = [0] * 50


@pytest.fixture
def bench():
    return Testbench(DESIGN).reset()


def exchange(bench, index, words=EMPTY):
    """Shifts 50 words into one share, and returns those that it held."""
    shifted = (bench.cycle(shift_i=1 << index, word_i=word << 32 * index) for word in words)
    return [split(out.word_o, 2)[index] for out in shifted]


def load(bench, shares):
    for index, words in enumerate(shares):
        exchange(bench, index, words)


def hold(bench, rng, late, **request):
    """Holds a request until it is done, while masks are missing in `late` of the cycles."""
    taken = []
    for _ in range(2000):
        valid, mask = rng.random() >= late, rng.getrandbits(32)
        out = bench.cycle(mask_valid_i=valid, mask_i=mask, **request)
        assert out.mask_take_o == valid
        taken += [mask] * valid
        if out.done_o:
            return taken
    raise AssertionError(f"{request} does not end")


def test_public_permutation_leaves_the_other_share_alone(bench):
    rng = Random(0)
    other = to_words(rng.randbytes(200))
    exchange(bench, 1, other)
    for state in (*sponge.states(rng), sponge.absorbed(b"public")):
        exchange(bench, 0, to_words(state))
        for index in range(24):
            assert not bench.cycle(complete_i=1, round_i=index, mask_valid_i=1).mask_take_o
        result = to_bytes(exchange(bench, 0))
        assert result == plain.keccak(state)
    assert result.startswith(sponge.squeezed(b"public"))
    assert exchange(bench, 1) == other


@pytest.mark.parametrize("late", [0, 0.4])
def test_masked_permutation(bench, late):
    rng = Random(0)
    for state in (*sponge.states(rng)[:2], sponge.absorbed(b"masked")):
        load(bench, share_each(rng, to_words(state)))
        hold(bench, rng, late, refresh_i=1)
        for index in range(24):
            bench.cycle(linear_i=1, round_i=index)
            hold(bench, rng, late, chi_i=1, round_i=index)
        result = to_bytes(unshare_each(exchange(bench, 0), exchange(bench, 1)))
        assert result == plain.keccak(state)
    assert result.startswith(sponge.squeezed(b"masked"))


def test_chi_right_after_chi(bench):
    rng = Random(0)
    state = rng.randbytes(200)
    load(bench, share_each(rng, to_words(state)))
    for index in 5, 23:
        hold(bench, rng, 0, chi_i=1, round_i=index)
        state = plain.keccak_chi_iota(state, index)
    assert to_bytes(unshare_each(exchange(bench, 0), exchange(bench, 1))) == state


def test_the_linear_step_keeps_the_shares_apart(bench):
    rng = Random(0)
    shares = rng.randbytes(200), rng.randbytes(200)
    load(bench, map(to_words, shares))
    bench.cycle(linear_i=1, round_i=3)
    for index, state in enumerate(shares):
        assert to_bytes(exchange(bench, index)) == plain.keccak_linear(state)


def test_refresh_adds_a_mask_of_its_own_to_each_word(bench):
    rng = Random(0)
    shares = share_each(rng, to_words(rng.randbytes(200)))
    load(bench, shares)
    masks = hold(bench, rng, 0.5, refresh_i=1)
    for index, words in enumerate(shares):
        assert unshare_each(exchange(bench, index), words) == masks[:-1]


def test_chi_gives_each_32_rows_a_mask_of_their_own(bench):
    rng = Random(0)
    load(bench, (EMPTY, EMPTY))
    masks = hold(bench, rng, 0.5, chi_i=1)
    assert [word for word in exchange(bench, 1) if word] == masks[:10]
