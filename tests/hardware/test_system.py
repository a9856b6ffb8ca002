"""The system around the accelerators: its bus, peripherals and traps, and how it is measured."""

import random
import re
import struct
from pathlib import Path

import pytest

from veilkem.errors import CheckError
from veilkem.lab.rtl.design import HARDWARE, Patch
from veilkem.lab.rtl.simulator import ENTROPY_CYCLES_PER_WORD, Simulator
from veilkem.lab.rtl.system import Config
from veilkem.lab.subjects.subject import Build, Firmware
from veilkem.lab.targets.riscv import RV32

DATA, NTT, SHARE = 0x0010_0000, 0x1B10_0000, 0x1C10_0000
NO_ANSWER = "an address that nothing answers"

each_config = pytest.mark.parametrize("config", Config, ids=lambda config: config.name.lower())
with_accelerators = pytest.mark.parametrize(
    "config", [Config.ACCELERATED, Config.MASKED], ids=["accelerated", "masked"]
)


@pytest.fixture(scope="module")
def probes():
    source = Path(__file__).with_name("system_probes.S")
    return RV32.build(Firmware([source], Build(1), keep=["load"]))


def test_the_console(probes):
    system = Simulator(probes, Config.PLAIN)
    system.call("print", argument=int.from_bytes(b"veil", "little"))
    system.call("print", argument=int.from_bytes(b"kemm", "little"))
    assert system.console == b"veilkemm"


def test_the_entropy_port_gives_each_word_once(probes):
    system = Simulator(probes, Config.PLAIN)
    words = [random.Random(i).getrandbits(32) for i in range(120)]
    system.entropy = list(words)
    run = system.call("draw")
    assert system.read("given") == struct.pack("<120I", *words)
    assert run.random_words == 120
    assert run.cycles > 119 * ENTROPY_CYCLES_PER_WORD
    assert run.result == 0b10  # not ready at once, but later


def test_cycles_steps_and_stack_are_those_of_the_pipeline(probes):
    """By the core's manual, a jump takes 2 cycles, a taken branch 3, and these others 1."""
    system = Simulator(probes, Config.PLAIN, steps={"inner": "loop"})
    entries = []
    system.on_entry("inner", entries.append)
    run = system.call("timed", argument=100, measure="outer")
    assert run.steps == {"loop": 2 + 100 + 99 * 3 + 1 + 2, "other": 3 + 2 + 2}
    assert run.result == run.cycles + 3  # the counter also sees a load and the jump
    assert (run.stack, run.random_words, entries) == (64, 0, [100])


def test_wait_states_slow_the_counter_and_the_measurement_alike(probes):
    run = Simulator(probes, Config.PLAIN, wait_states=1).call(
        "timed", argument=100, measure="outer"
    )
    assert run.cycles > 800
    assert 0 < run.result - run.cycles < 40


@pytest.mark.parametrize(
    ("function", "address"),
    [("fetches", 0), ("accesses", DATA), ("accesses", SHARE)],
    ids=["instructions", "data", "second data"],
)
def test_one_wait_state_adds_a_cycle_to_every_access(probes, function, address):
    quick, slow = (
        Simulator(probes, Config.MASKED, one_wait_state=slow).call(function, argument=address)
        for slow in (False, True)
    )
    assert 100 < quick.cycles < 105
    assert 100 <= slow.cycles - quick.cycles < 105  # the return waits for its fetches too


def test_wait_states_are_random_or_fixed(probes):
    with pytest.raises(ValueError, match="not both"):
        Simulator(probes, Config.PLAIN, wait_states=1, one_wait_state=True)


def test_a_run_that_goes_wrong_says_how(probes):
    system = Simulator(probes, Config.PLAIN)
    with pytest.raises(CheckError, match="passed its cycle limit"):
        system.call("spin", limit=1000)
    with pytest.raises(CheckError, match="called outer 0 times"):
        system.call("print", measure="outer")
    with pytest.raises(CheckError, match=NO_ANSWER):
        system.call("jump", argument=DATA)
    assert system.call("load", argument=DATA).result == 0


@each_config
def test_the_memory_map(probes, config):
    system = Simulator(probes, config)

    def answers(function, address):
        try:
            system.call(function, argument=address)
        except CheckError as error:
            assert NO_ANSWER in str(error)
            return False
        return True

    memories = {DATA: 512 << 10} | ({SHARE: 64 << 10} if config is Config.MASKED else {})
    for base, size in memories.items():
        for address in base, base + size // 2, base + size - 4:
            assert answers("store", address)
    for base, size in memories.items():
        for address in base, base + size // 2, base + size - 4:
            assert system.call("load", argument=address).result == address
        assert not answers("load", base - 4) and not answers("store", base + size)
    assert answers("load", SHARE) == (config is Config.MASKED)
    assert answers("load", NTT) == (config is not Config.PLAIN)
    assert not answers("store_byte", NTT)
    assert not answers("store", 0)


def traps(system, instruction):
    system.write_memory(
        system.image.symbol("one_instruction").address, struct.pack("<I", instruction)
    )
    try:
        system.call("one_instruction", limit=400)
    except CheckError as error:
        # An instruction may wait for ever, or fail an assertion, for want of operands or masks.
        causes = "an illegal instruction in one_instruction|cycle limit|no_underflow"
        assert re.search(causes, str(error))
        return "illegal" in str(error)
    return False


@each_config
def test_every_undefined_encoding_traps(probes, config):
    listed = re.findall(
        r"(\w+) += \{7'h(\w+), 3'd(\d)\}", (HARDWARE / "rtl" / "vk_isa_pkg.sv").read_text()
    )
    defined = {
        (int(funct7, 16), int(funct3))
        for name, funct7, funct3 in listed
        if config is Config.MASKED
        or (config is Config.ACCELERATED and name.startswith(("Keccak", "Stream")))
    }
    assert bool(defined) == (config is not Config.PLAIN)
    system = Simulator(probes, config)
    executed = {
        (funct7, funct3)
        for funct7 in range(128)
        for funct3 in range(8)
        if not traps(system, funct7 << 25 | funct3 << 12 | 0x77)
    }
    assert executed == defined


FOREIGN = {
    "fadd.s": 0x0000_0053,
    "fmadd.s": 0x0000_0043,
    "fmsub.s": 0x0000_0047,
    "fnmsub.s": 0x0000_004B,
    "fnmadd.s": 0x0000_004F,
    "flw": 0x0001_2007,
    "fsw": 0x0001_2027,
    "c.flwsp": 0x0001_6002,
    "frcsr": 0x0030_2073,
    "custom-0": 0x0000_000B,
    "zero": 0,
}


@each_config
def test_floating_point_and_other_extensions_trap(probes, config):
    system = Simulator(probes, config)
    assert [name for name, instruction in FOREIGN.items() if not traps(system, instruction)] == []
    assert not traps(system, 0x0200_0033)  # mul


def shifts_each_word_once(system, function="shift_through"):
    given = random.Random(0).randbytes(4 * 120)
    system.write("given", given)
    system.call(function)
    return system.read("shifted")[4 * 50 :] == given[: 4 * 70]


@with_accelerators
@pytest.mark.evidence
def test_an_instruction_with_state_runs_once_whatever_waits(probes, config):
    for seed in range(8):
        system = Simulator(probes, config, wait_states=seed)
        assert shifts_each_word_once(system)
        assert system.call("jump_to_result").result == 1


@with_accelerators
@pytest.mark.parametrize(
    "waits", [{}, {"wait_states": 1}, {"one_wait_state": True}], ids=["none", "random", "fixed"]
)
@pytest.mark.sample("random-masked")
def test_an_instruction_with_state_runs_once_whenever_an_interrupt_comes(probes, config, waits):
    interrupted = 0
    for interval in range(8, 24, 2):
        system = Simulator(probes, config, interrupt_interval=interval, **waits)
        assert shifts_each_word_once(system, "shift_through_interrupted")
        assert system.custom_instructions == 120
        interrupted += system.interrupted_instructions
    assert interrupted > 20

    system.write("meddles", struct.pack("<I", 1))  # the control
    assert not shifts_each_word_once(system, "shift_through_interrupted")
    assert system.custom_instructions > 120


@pytest.mark.evidence
def test_without_its_guard_the_core_repeats_an_instruction(probes):
    unguarded = [Patch("vk_core.sv", "apu_req && !data_waiting_i", "apu_req")]
    assert shifts_each_word_once(Simulator(probes, Config.ACCELERATED, patches=unguarded))
    waiting = Simulator(probes, Config.ACCELERATED, patches=unguarded, wait_states=1)
    assert not shifts_each_word_once(waiting)
