"""The queue, against a list."""

from random import Random

import pytest

from veilkem.lab.rtl.design import Design
from veilkem.lab.rtl.testbench import Testbench

DESIGN = Design("vk_queue")
DEPTH = 256


@pytest.fixture
def bench():
    return Testbench(DESIGN).reset()


def check(bench, rng, phases):
    """Runs phases of (cycles, chance of a push, of a pop) on an empty queue. Returns its depths."""
    counted, arriving, depths = [], [], []
    for cycles, pushing, popping in phases:
        for _ in range(cycles):
            depths.append(len(counted + arriving))
            push = rng.random() < pushing and depths[-1] < DEPTH
            pop, word = rng.random() < popping, rng.getrandbits(32)
            out = bench.cycle(push_i=push, word_i=word, pop_i=pop)
            assert (out.filled_o, out.arriving_o) == (bool(counted), bool(arriving))
            assert (out.word_o, out.full_o) == ((counted or [0])[0], depths[-1] == DEPTH)
            counted, arriving = counted[pop:] + arriving, [word] * push
    return depths


def test_from_empty_to_full_and_back_round_the_ring(bench):
    phases = [(37, 1, 1), (DEPTH + 5, 1, 0), (50, 1, 0.5), (DEPTH + 5, 0, 1)]
    depths = check(bench, Random(0), phases * 3)
    assert max(depths) == DEPTH and depths[-1] == 0


def test_random_traffic_near_empty(bench):
    assert check(bench, Random(0), [(1500, 0.5, 0.6)]).count(0) > 50


@pytest.mark.parametrize("words", [1, 100, DEPTH])
@pytest.mark.parametrize("port", ["wipe_i", "drop_i"])
def test_one_cycle_empties_it(bench, words, port):
    rng = Random(0)
    check(bench, rng, [(words, 1, 0)])
    bench.cycle(**{port: 1})
    check(bench, rng, [(3, 0, 1), (100, 0.6, 0.5)])


def test_a_whole_wipe_leaves_nothing_of_the_words(bench):
    def after(seed):
        bench.reset()
        check(bench, Random(seed), [(77, 1, 1), (DEPTH, 1, 0)])
        for _ in range(DEPTH):
            bench.cycle(wipe_i=1)
        return bench.state()

    assert after(1) == after(2)
