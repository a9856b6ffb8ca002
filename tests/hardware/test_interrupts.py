"""Whole operations on the accelerators, under frequent interrupts and wait states."""

import dataclasses
from collections import Counter
from pathlib import Path

import pytest

from veilkem.lab.targets.device import kem_firmware
from veilkem.lab.targets.riscv import RV32_PQ, RiscvDevice
from veilkem.schemes import find_scheme

OPERATIONS = ("keygen", "encaps", "decaps")
INTERVAL = 200
"""The mean cycles between requests."""
LONGEST_SECTION = {"ML-KEM-768": 2_500, "Saber": 2_100, "NewHope1024": 30_000}


def operate(scheme, shares, unguarded=False, **options):
    """What each operation gave and how many custom instructions it ran, and the interrupts."""
    scheme = find_scheme(scheme)
    plain = kem_firmware(scheme, shares)
    code = dataclasses.replace(
        plain,
        sources=[*plain.sources, Path(__file__).with_name("interrupted.c")],
        wrap=[f"veilkem_{operation}" for operation in OPERATIONS],
    )
    device = RiscvDevice(scheme, shares, RV32_PQ, seed=1, code=code, **options)
    device.write("unguarded", int(unguarded).to_bytes(4, "little"))
    course, counts = [], Counter()
    for operation in OPERATIONS:
        device.write("plain_secret", bytes(32))
        device.operate(operation)
        course += [device.custom_instructions, device.read("plain_secret")]
        counts["beside an instruction"] += device.interrupted_instructions
        if operation == "keygen":
            key = device.save_key()
        else:
            assert device.read("plain_secret") == key.decapsulate(device.read("ciphertext"))
    for name in "handled", "intruded":
        counts[name] = int.from_bytes(device.read(name), "little")
    return [*course, key.export_unmasked(), device.read("ciphertext")], counts


@pytest.mark.parametrize(
    "waits", [{}, {"wait_states": 1}, {"one_wait_state": True}], ids=["none", "random", "fixed"]
)
@pytest.mark.parametrize("shares", [1, 2])
@pytest.mark.parametrize("scheme", ["ML-KEM-512", "Kyber768", "LightSaber", "NewHope512"])
@pytest.mark.sample("ML-KEM-512-2-none")
def test_interrupts_change_nothing_and_stay_out_of_sections(scheme, shares, waits):
    undisturbed, counts = operate(scheme, shares)
    assert counts["handled"] == 0

    course, counts = operate(scheme, shares, interrupt_interval=INTERVAL, **waits)
    assert course == undisturbed
    assert counts["handled"] > 300 and counts["intruded"] == 0

    # The control. It also lets interrupts meet the masked instructions, which must bear them.
    course, counts = operate(scheme, shares, True, interrupt_interval=INTERVAL, **waits)
    assert course == undisturbed
    assert counts["intruded"] > 300 and counts["beside an instruction"] > 0


@pytest.mark.parametrize("scheme", LONGEST_SECTION)
@pytest.mark.sample("ML-KEM-768")
def test_the_longest_section_is_within_its_budget(scheme):
    assert 0 < RV32_PQ.longest_section(find_scheme(scheme), 2, seed=1) <= LONGEST_SECTION[scheme]
