"""A zeroize leaves nothing of any share or mask, and no wrong answer follows it."""

import functools
from random import Random

import pytest

from hardware import ntt_driver as ntt
from hardware.accelerators_driver import Player, access, instruction, stream
from hardware.stream_driver import SECOND, Fn, Memory, Sink
from veilkem.lab.rtl.design import Design, Patch
from veilkem.lab.rtl.testbench import Testbench

ZEROIZE_CYCLES = 4112
"""As docs/hardware-safety.md states it."""
CELLS, QUEUE, STATE = 8192, 256, 50
BUSY_CYCLES = 150


@functools.cache
def accelerators(*patches, masked=1):
    return Testbench(Design("vk_accelerators", {} if masked else {"Masked": 0}, patches))


def filling(word, masked):
    """Puts secrets in every word of the states, the queues and the NTT unit."""
    instructions = [instruction("KeccakShift", word()) for _ in range(STATE)]
    if masked:
        instructions = [instruction("MaskSeed", word()) for _ in range(8)]
        for share in 0, 1:
            instructions += [instruction("ShareOpen", rs2=share)]
            names = ["KeccakShift"] * STATE + ["ShareWrite"] * QUEUE
            instructions += [instruction(name, word()) for name in names]
        instructions += [instruction("BinomialReset"), instruction("SliceReset", 16)]
        instructions += [instruction("SliceWriteWord", word()) for _ in range(16)]

    accesses = [access(ntt.MODULUS, 0), access(ntt.SHAPE, 12), access(ntt.FACTOR, word())]
    accesses += [access(ntt.PAIR, word() & 0x7FFF7FFF) for _ in range(CELLS // 2)]
    return instructions, accesses


def working(word, masked):
    """Keeps every unit busy in turn, within BUSY_CYCLES."""
    names = ["KeccakRound", "KeccakShift"] * 40
    if masked:
        names = ["Add", "AddCarry", "BinomialAdd", "BinomialAddNot", "BinomialCopy", "ShareRead"]
        names += ["ShareOpen", "KeccakShift", "ChiCompute", "MaskRead", "SliceReadPlane", "Add"]
        names += ["MaskSeed"] * 8 + ["Add"]  # it takes its first operand, and waits for masks
    accesses = [access(ntt.SHAPE, 4), access(ntt.HIGH, word()), access(ntt.FACTOR, word())]
    accesses += [access(ntt.ADD_PRODUCT, word() & 0x7FFF7FFF), access(ntt.ONE), access(ntt.HIGH)]
    accesses += [access(ntt.COMMAND, ntt.FORWARD), access(ntt.ONE), access(ntt.SHAPE, 12)]
    accesses += [access(ntt.HIGH, word()), access(ntt.COMMAND, ntt.FORWARD), access(ntt.ONE)]
    return [instruction(name, word()) for name in names], accesses


def begun(bench, secret, *, full, masked=True):
    """A player at the start of the work. All its data and its masks follow from `secret`."""
    word = functools.partial(Random(secret).getrandbits, 32)
    instructions, accesses = filling(word, masked)
    Player(bench.reset(10), instructions, accesses if full else accesses[:40]).finish()
    return Player(bench, *working(word, masked))


def streaming(bench, secret, **_):
    """A player at the start of a transform's operands, with a sum still to come."""
    commands = [*stream(Fn.COPY, 128, sink=Sink.RING), *stream(Fn.XOR, 40, second=SECOND)]
    return Player(bench.reset(10), commands, memory=Memory(secret))


def left_after(bench, secret, moment, begin=begun, **options):
    """The whole state before a zeroize at this moment of the work, and when it has ended."""
    player = begin(bench, secret, **options).run(moment)
    before = bench.state()
    player.cycle(zeroize_i=1)
    bench.poke(zeroize_i=0)  # the requests stay, with their secret operands
    bench.tick(ZEROIZE_CYCLES - 3)
    for _ in range(3):  # the ports, and what the assertions recall of them, are state too
        assert bench.cycle().zeroizing_o
    assert not bench.peek("zeroizing_o")
    return before, bench.state()


def is_cleared(bench, moment, **options):
    first, second = (left_after(bench, secret, moment, **options) for secret in (1, 2))
    assert first[0] != second[0]
    return first[1] == second[1]


def test_nothing_is_left_of_full_units_at_work():
    assert is_cleared(accelerators(), 70, full=True)


@pytest.mark.parametrize("moment", range(BUSY_CYCLES))
@pytest.mark.sample("4")
def test_nothing_is_left_at_any_moment(moment):
    assert is_cleared(accelerators(), moment, full=False)


@pytest.mark.parametrize("moment", range(20, 200, 9))
@pytest.mark.sample("155")
def test_nothing_is_left_of_streams(moment):
    assert is_cleared(accelerators(), moment, begin=streaming)


@pytest.mark.evidence
def test_a_ring_unit_that_is_left_out_is_found():
    kept = Patch("vk_ring_unit.sv", ".sweep_i(clear_i)", ".sweep_i(1'b0)")
    assert not is_cleared(accelerators(kept), 155, begin=streaming)


@pytest.mark.evidence
def test_nothing_is_left_without_masking():
    assert is_cleared(accelerators(masked=0), 30, full=True, masked=False)


# fmt: off
OMITTED = {
    "factor": ("vk_ntt_unit", "if (clear_i) factor_q <= '0;", ""),
    "high": ("vk_ntt_unit", "if (clear_i) high_q <= '0;", ""),
    "taken-high": ("vk_ntt_unit", "else if (clear_i) taken_high_q <= '0;", ""),
    "last-cells": ("vk_ntt_unit", "clear_i && !datapath_busy", "clear_i && !(&cursor_q[12:1])"),
    "command": ("vk_ntt_unit", ".stop_i         (clear_i)", ".stop_i(1'b0)"),
    "state-1": ("vk_coprocessor", "clear_i ? 2'b11", "clear_i ? 2'b01"),
    "mask-buffer": ("vk_coprocessor", "(others_take ||", "(others_take && !clear_i ||"),
    "mask-pool": ("vk_coprocessor", ".wipe_i    (wiping)", ".wipe_i(wiping && !clear_i)"),
    "key": ("vk_mask_source", "key_q <= {32'd0, key_q[7:1]};", ""),
    "ready-block": ("vk_mask_source", "hand_over || clear_i", "hand_over"),
    "first-operand": ("vk_masked_alu", "add || clear_i", "add"),
    "queues": ("vk_masked_alu", "if (clear_i) wipe = !tree_busy && !adder_busy;", ""),
    "slicer": ("vk_bit_slicer", "reset_i || clear_i", "reset_i"),
}
# fmt: on


@pytest.mark.parametrize("name", OMITTED)
@pytest.mark.sample("factor")
def test_a_register_that_is_left_out_is_found(name):
    module, old, new = OMITTED[name]
    bench = accelerators(Patch(f"{module}.sv", old, new))
    full = name == "last-cells"
    moments = {
        "high": [2],
        "taken-high": range(14, 20),
        "first-operand": range(110, BUSY_CYCLES, 5),
    }
    assert not all(is_cleared(bench, moment, full=full) for moment in moments.get(name, [80]))


def answers(player):
    return player.results, player.responses


@pytest.mark.parametrize("moment", range(0, 120, 3))
@pytest.mark.sample("15")
def test_every_answer_is_right_and_none_follows(moment):
    bench = accelerators()
    left_after(bench, 0, 0, full=False)  # so that both runs start from the same contents
    right = answers(begun(bench, 1, full=False).run(moment + 2))

    left_after(bench, 0, 0, full=False)
    player = begun(bench, 1, full=False).run(moment)
    player.cycle(zeroize_i=1)
    waiting = len(player.instructions), len(player.accesses)
    player.run(20)
    bench.tick(ZEROIZE_CYCLES)
    assert not player.run(20).cycle().zeroizing_o
    assert all(waiting) and waiting == (len(player.instructions), len(player.accesses))
    for given, wanted in zip(answers(player), right, strict=True):
        assert given == wanted[: len(given)] and len(given) >= len(wanted) - 1


def test_a_second_pulse_starts_again_and_a_reset_unlocks_but_gives_no_masks():
    bench = accelerators()
    begun(bench, 1, full=False)
    for cycles in 100, ZEROIZE_CYCLES - 1:
        bench.cycle(zeroize_i=1)
        bench.poke(zeroize_i=0)
        bench.tick(cycles)
        assert bench.peek("zeroizing_o")
    bench.tick()
    assert not bench.peek("zeroizing_o")

    reading = [instruction("KeccakShift")] * STATE
    player = Player(bench.reset(), [*reading, instruction("MaskRead")], [access(ntt.ONE)] * 64)
    assert answers(player.run(200)) == ([0] * STATE, [0] * 64)
