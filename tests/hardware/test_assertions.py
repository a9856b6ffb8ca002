"""Each assertion of the RTL fires, on a bad stimulus or a planted flaw, and reaches Python."""

import re
import subprocess
import sys

import pytest

from hardware import ntt_driver as ntt
from hardware.accelerators_driver import Player, access, instruction, stream
from hardware.stream_driver import Fn, Sink, Source
from veilkem.errors import CheckError
from veilkem.lab.rtl.design import HARDWARE, Design, Patch
from veilkem.lab.rtl.testbench import Testbench

SEED = [instruction("MaskSeed", 1)] * 8


def playing(*instructions, accesses=()):
    return lambda bench: Player(bench, instructions, accesses).finish()


def ordinary_work(bench):
    """It breaks no rule."""
    program = [*SEED]
    for share in 1, 0:
        program += [instruction("ShareOpen", rs2=share), *[instruction("ShareWrite", 7)] * 12]
    names = "BinomialReset", "ChiCompute", "Add", "Add", "BinomialAdd", "BinomialAdd", "MaskRead"
    program += map(instruction, (*names, "Add", "ShareWrite", "ShareRead", "Add", "ShareWipe"))
    accesses = [access(ntt.SHAPE, 4), access(ntt.COMMAND, ntt.SCALE), access(ntt.ONE)]
    Player(bench, program, accesses).finish()
    bench.cycle(zeroize_i=1)
    Player(bench, [instruction("StreamShape")], [access(ntt.TAG)]).run(3)


def cycles(*inputs):
    return lambda bench: [bench.cycle(**cycle) for cycle in inputs]


def misuse(stimulus, top="vk_accelerators"):
    return Design(top), stimulus


def flaw(module, old, new):
    return Design("vk_accelerators", patches=(Patch(f"{module}.sv", old, new),)), ordinary_work


# fmt: off
CASES = {
    "instruction_stands": misuse(cycles(instruction("MaskRead"), {})),
    "access_stands": misuse(cycles(access(ntt.ONE, 1), access(ntt.ONE), access(ntt.PAIR))),
    "no_overflow": misuse(playing(*[instruction("ShareWrite")] * 257)),
    "no_underflow": misuse(playing(*SEED, instruction("ShareWrite"), instruction("Add"))),
    "no_line_too_many": misuse(cycles({"clear_i": 1}, *[{"asked_i": 1}] * 3), "vk_stream_reader"),
    "no_line_unasked": misuse(cycles({"clear_i": 1}, {"got_i": 1}), "vk_stream_reader"),
    "one_end_is_a_unit": misuse(playing(
        *stream(Fn.COPY, 1, source=Source.RING, sink=Sink.PORT), instruction("KeccakShift"))),
    "jobs_do_not_overlap": misuse(cycles({"start_i": 1}, {"start_i": 1}), "vk_ring_unit"),
    "additions_are_apart": misuse(cycles({"valid_i": 1}, {"valid_i": 1}), "vk_secure_adder"),
    "tree_is_free": misuse(cycles({"add_i": 1}, {"shift_i": 1}), "vk_binomial_dom"),
    "answers_are_asked_for": flaw("vk_coprocessor", "(mask_read ? mask : '0)", "mask"),
    "one_response_per_grant": flaw("vk_ntt_unit", "rvalid_o <= gnt_o", "rvalid_o <= req_i"),
    "silent_after_zeroize": flaw("vk_accelerators", "(locked_q),", "(1'b0),"),
    "one_share_open": flaw("vk_coprocessor", "{rs2_i[0], !rs2_i[0]}", "{rs2_i[0], 1'b1}"),
    "shut_between_shares": flaw(
        "vk_coprocessor", "open == '0 ? {rs2_i[0], !rs2_i[0]} : '0", "{rs2_i[0], !rs2_i[0]}"),
    "shut_share_is_cut_off": flaw("vk_coprocessor", "open[s] && writing", "writing"),
    "masks_serve_one_unit": flaw(
        "vk_coprocessor", "mask_read = instruction == MaskRead",
        "mask_read = instruction inside {MaskRead, ChiCompute}"),
    "masks_are_there": flaw("vk_coprocessor", "pooling = mask_level[5]", "pooling = mask_level[0]"),
    "masks_are_spent": flaw("vk_masked_alu", "mask_take_o = add || count_up", "mask_take_o = add"),
    "taken_masks_are_gone": flaw("vk_mask_buffer", ".clear_i(take_i),", ".clear_i(1'b0),"),
    "stream_moves_on": flaw("vk_mask_source", "counter_q <= counter_q + 32'd1;", ""),
    "one_writer_per_queue": flaw(
        "vk_masked_alu", "ShareWipe: wipe = !tree_busy && !adder_busy", "ShareWipe: wipe = 1'b1"),
    "datapath_has_one_user": flaw("vk_ntt_unit", "if (commanded) gnt_o", "if (1'b0) gnt_o"),
}
# fmt: on


def test_ordinary_work_fires_none():
    ordinary_work(Testbench(Design("vk_accelerators")).reset(10))


@pytest.mark.parametrize("name", CASES)
@pytest.mark.sample("*_stands", "no_*")
def test_it_fires(name):
    design, stimulus = CASES[name]
    bench = Testbench(design)
    if "rst_ni" in bench.widths:
        bench.reset(10)
    with pytest.raises(CheckError, match=rf"^the RTL's assertion \S+\.{name} failed: \w[^\n%]+$"):
        stimulus(bench)


def test_a_failure_that_nobody_would_fetch_ends_the_process():
    program = """
from veilkem.lab.rtl import design, testbench
from veilkem.lab.toolchain.native import bind
testbench.bind_model = bind
bench = testbench.Testbench(design.Design("vk_queue")).reset()
bench.poke(push_i=1)
bench.tick(257)
"""
    ended = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert ended.returncode == 1 and "pushed into a full queue" in ended.stderr
    assert "Traceback" not in ended.stderr


def test_every_assertion_has_a_case_that_can_be_built():
    texts = (path.read_text(encoding="utf-8") for path in (HARDWARE / "rtl").rglob("*.sv"))
    labels = [label for text in texts for label in re.findall(r"(\S*) *\bassert\b", text)]
    assert sorted(labels) == sorted(f"{name}:" for name in CASES)
    assert all(design.sources() for design, _ in CASES.values())
