"""A wipe has ended when its call returns, though the stream unit works behind the core."""

from pathlib import Path

import pytest

from veilkem.lab.rtl.simulator import Simulator
from veilkem.lab.subjects.subject import Build, Firmware
from veilkem.lab.targets.riscv import RV32_PQ

WIPES = ("wipe_key", "wipe_secret", "wipe_by_kernel")


def memory_at_return_and_at_the_end(wipe):
    code = Firmware([Path(__file__).with_name("wipes.c")], Build(2), keep=WIPES)
    system, seen = Simulator(RV32_PQ.build(code), RV32_PQ.config(2), seed=1), []
    system.write("memory", b"\xff" * len(system.read("memory")))
    system.on_entry("returned", lambda _: seen.append(system.read("memory")))
    system.call(wipe)
    return *seen, system.read("memory")


@pytest.mark.parametrize("wipe", WIPES)
def test_only_the_kernel_returns_before_it_has_wiped(wipe):
    at_return, at_the_end = memory_at_return_and_at_the_end(wipe)
    assert at_the_end[:64] == bytes(64)
    assert (at_return == at_the_end) == (wipe != "wipe_by_kernel")
