"""The masked chi, against its definition on a row of five bits."""

import itertools
from random import Random

import pytest

from hardware.words import ONES, join, split, transpose, unshare_each
from veilkem.lab.rtl.design import Design
from veilkem.lab.rtl.testbench import Testbench

DESIGN = Design("vk_masked_chi")
DELAY = 4
# Every row value in every sharing, 32 to a step.
SHARE0, SHARE1 = zip(*itertools.product(range(32), repeat=2), strict=True)
STEPS = [
    join(transpose(SHARE0[at : at + 32], 5) + transpose(SHARE1[at : at + 32], 5))
    for at in range(0, len(SHARE0), 32)
]


@pytest.fixture
def bench():
    return Testbench(DESIGN)


def chi(row):
    a = split(row, 5, 1)
    return join((a[x] ^ (a[(x + 1) % 5] ^ 1) & a[(x + 2) % 5] for x in range(5)), 1)


def run(bench, steps, masks, pausing=None):
    """The rows of each share."""
    bench.cycle(clear_i=1)
    results = []
    for rows, mask in zip(steps + [0] * DELAY, masks, strict=False):
        while pausing and pausing.random() < 0.5:
            bench.cycle(rows_i=pausing.getrandbits(320), mask_i=pausing.getrandbits(32))
        results.append(split(bench.cycle(step_i=1, rows_i=rows, mask_i=mask).rows_o, 10))
    return [
        [row for words in results[DELAY:] for row in transpose(words[at : at + 5], 32)]
        for at in (0, 5)
    ]


def test_every_row_in_every_sharing_with_and_without_pauses(bench):
    rng = Random(0)
    masks = [rng.getrandbits(32) for _ in range(len(STEPS) + DELAY)]
    shares = run(bench, STEPS, masks)
    assert unshare_each(*shares) == list(map(chi, unshare_each(SHARE0, SHARE1)))
    assert run(bench, STEPS, masks, pausing=rng) == shares


def test_the_output_sharing_of_a_row_is_uniform(bench):
    """A row's 32 sharings and the two values of its mask give each output sharing twice."""
    outcomes = []
    for mask in 0, ONES:
        outcomes += zip(*run(bench, STEPS, itertools.repeat(mask)), strict=True)
    assert sorted(outcomes) == sorted(2 * list(zip(SHARE0, SHARE1, strict=True)))


def test_a_mask_reaches_the_rows_of_its_own_step_alone(bench):
    """So the sharing is uniform over all rows jointly."""
    unmasked = run(bench, STEPS[:6], itertools.repeat(0))[0]
    for step in range(6):
        masked = run(bench, STEPS[:6], (ONES * (n == step) for n in itertools.count()))[0]
        changed = [n for n, change in enumerate(unshare_each(masked, unmasked)) if change]
        assert changed == list(range(32 * step, 32 * step + 32))


def test_clear_leaves_nothing_of_the_rows(bench):
    def after(rng):
        run(
            bench, [rng.getrandbits(320) for _ in range(8)], [rng.getrandbits(32) for _ in range(8)]
        )
        bench.cycle(clear_i=1)
        return bench.state()

    assert after(Random(1)) == after(Random(2))
