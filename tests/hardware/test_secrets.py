"""On rv32-pq, no secret shows in the cycle count, or is left behind by a call."""

import random
from pathlib import Path

import pytest
from elftools.elf.elffile import ELFFile

from constant_time.programs import CALLS, HERE, VARIABLES
from support.planting import plant
from veilkem import PrivateKey
from veilkem.lab.rtl.simulator import Simulator
from veilkem.lab.subjects.subject import Build, Firmware
from veilkem.lab.targets.riscv import RV32_PQ
from veilkem.schemes import find_scheme

STACK, STACK_BYTES = 0x0010_0000, 16 << 10
SHARE, SHARE_BYTES = 0x1C10_0000, 64 << 10

OPERATIONS = ["call_init", "call_keygen", "call_key_public", "call_encaps", "call_decaps"]
EXEMPT = {"call_key_public", "call_damage"}
"""One copies the public key, which differs between the runs; the other is not the library's."""

long = pytest.mark.evidence


def program(scheme, shares, *planted):
    code = Firmware(
        [HERE / "calls.c", Path(__file__).with_name("unclassified.c"), *planted],
        Build(shares),
        defines={"SCHEME": f"veilkem_{find_scheme(scheme).identifier}"},
        keep=[*CALLS, *VARIABLES, "public_checksum"],
    )
    return RV32_PQ.build(code)


def start(elf, shares, seed):
    system = Simulator(elf, RV32_PQ.config(shares), seed=seed)
    system.write("entropy_state", seed.to_bytes(4, "little"))
    return system


def run(system, call):
    outcome = system.call(call)
    assert outcome.result == 0, call
    return outcome


def words(data):
    return [data[at : at + 4] for at in range(0, len(data), 4)]


def with_key(elf, secret_key, seed):
    system = start(elf, 2, seed)
    system.write_memory(system.image.symbol("secret_key").address, secret_key)
    run(system, "call_init")
    run(system, "call_key_import")
    return system


def decapsulate(system, ciphertext):
    system.write_memory(system.image.symbol("ciphertext").address, ciphertext)
    return run(system, "call_decaps").steps


@pytest.mark.parametrize(
    "scheme",
    ["ML-KEM-512", "LightSaber", *(pytest.param(s, marks=long) for s in ("Kyber768", "Saber"))],
)
@pytest.mark.sample("ML-KEM-512")
def test_masked_decapsulation_takes_the_same_cycles_under_one_public_key(scheme):
    elf, rng = program(scheme, 2), random.Random(0)
    size = 96 if "Saber" in scheme else 64
    key, other = (PrivateKey.generate(scheme, coins=rng.randbytes(size)) for _ in range(2))
    secret, ciphertext = key.public_key().encapsulate()
    genuine, foreign = key.export_unmasked(), other.export_unmasked()
    vector = len(genuine) - len(key.public_key().to_bytes()) - 64

    def with_secrets(source):
        return source[:vector] + genuine[vector:-32] + source[-32:]

    system = with_key(elf, genuine, 1)
    accepted = decapsulate(system, ciphertext)
    run(system, "call_secret_unmask")
    assert system.read("plain_secret") == secret
    for seed, secret_key, given in (
        (2, with_secrets(foreign), rng.randbytes(len(ciphertext))),
        (3, with_secrets(bytes(len(genuine))), bytes(len(ciphertext))),
    ):
        assert decapsulate(with_key(elf, secret_key, seed), given) == accepted
    if scheme == "ML-KEM-512":  # the control: its matrix is sampled by rejection
        assert decapsulate(with_key(elf, foreign, 1), ciphertext) != accepted


def test_share_1_has_its_frames_in_the_second_memory():
    system, seen = start(program("NewHope512", 2), 2, 1), set()
    untouched = set(words(system.read_memory(SHARE, SHARE_BYTES)))
    system.on_entry("vk_flush", lambda _: seen.update(words(system.read_memory(SHARE, 2048))))
    for call in OPERATIONS[:4]:
        run(system, call)
    assert len(seen - untouched) > 4
    assert set(words(system.read_memory(SHARE, SHARE_BYTES))) == {*untouched, bytes(4)}


@pytest.mark.parametrize("shares", [1, 2])
def test_only_two_shares_ask_for_the_second_memory(shares):
    with program("ML-KEM-512", shares).open("rb") as stream:
        addresses = [section["sh_addr"] for section in ELFFile(stream).iter_sections()]
    assert (SHARE in addresses) == (shares == 2)


def residue(elf, shares, calls):
    """By call, the places that differ between two runs with other keys, shares and masks."""

    def state_after(system, call):
        system.write_memory(STACK, bytes(STACK_BYTES))
        run(system, call)
        places = {f"x{i}": value for i, value in enumerate(system.registers)}
        stack = words(system.read_memory(STACK, STACK_BYTES))
        public = system.call("public_checksum").result.to_bytes(4, "little")
        places["stack"] = [bytes(4) if word == public else word for word in stack]
        if shares == 2:
            places["second memory"] = system.read_memory(SHARE, SHARE_BYTES)
        assert not any(system.read("workspace"))
        return places

    systems, found = [start(elf, shares, seed) for seed in (1, 2)], {}
    for call in calls:
        one, other = (state_after(system, call) for system in systems)
        if call not in EXEMPT and (places := [name for name in one if one[name] != other[name]]):
            found[call] = places
    return found


@pytest.mark.parametrize("shares", [1, 2])
@pytest.mark.sample("2")
def test_an_operation_leaves_nothing(shares):
    assert residue(program("ML-KEM-512", shares), shares, OPERATIONS) == {}


@long
@pytest.mark.parametrize("shares", [1, 2])
@pytest.mark.parametrize("scheme", ["ML-KEM-512", "Kyber512", "LightSaber"])
def test_no_call_leaves_anything(scheme, shares):
    assert residue(program(scheme, shares), shares, CALLS) == {}


def residue_between_sections(elf, calls):
    """The places that differ between two runs with other masks, wherever an interrupt may come."""

    def states(seed):
        system, seen = start(elf, 2, seed), []

        def note(_):
            registers = system.read_registers()
            dead_stack = system.read_memory(STACK, registers[2] - STACK)
            places = {f"x{i}": value for i, value in enumerate(registers)}
            seen.append(places | {"stack": dead_stack, "second": system.read_memory(SHARE, 2048)})

        system.on_entry("leave", note)
        for call in calls:
            system.write_memory(STACK, bytes(STACK_BYTES))
            run(system, call)
        assert len(seen) > 20
        return seen

    pairs = zip(states(1), states(2), strict=True)
    return {name for one, other in pairs for name in one if one[name] != other[name]}


WITH_COINS = ["call_init", "call_keygen_with_coins", "call_key_public", "call_encaps_with_coins"]
"""Given coins make the public values of the two runs equal."""
FLUSHED = "t1, t2, t3, t4, t5, t6, a0, a1, a2, a3, a4, a5, a6, a7"


@long
@pytest.mark.parametrize("scheme", ["ML-KEM-512", "Kyber512", "LightSaber", "NewHope512"])
def test_an_interrupt_finds_no_share_in_the_core(scheme):
    assert residue_between_sections(program(scheme, 2), [*WITH_COINS, "call_decaps"]) == set()


@long
def test_a_share_that_outlasts_its_section_is_found(tmp_path):
    planted = plant(tmp_path, "targets/rv32-pq/flush.S", (FLUSHED, "a0"))
    found = residue_between_sections(program("NewHope512", 2, planted), WITH_COINS[:2])
    assert any(place.startswith("x") for place in found)


def test_planted_residue_is_found(tmp_path):
    call = "vk_call_fill(&call, vk_call_empty(&call));"
    faults = f"""
        extern uint32_t entropy_state;
        const uint32_t kept = entropy_state;
        volatile uint32_t deep[64];
        deep[0] = kept;
        *(volatile uint32_t *){SHARE + 4096} = kept;
        __asm__ volatile("mv t6, %0" : : "r"(kept));"""
    edit = (f"return {call}", f"const veilkem_status status = {call}{faults} return status;")
    planted = plant(tmp_path, "kem/keygen.c", edit)
    found = residue(program("ML-KEM-512", 2, planted), 2, OPERATIONS[:2])
    assert {"stack", "second memory", "x31"} <= set(found["call_keygen"])
