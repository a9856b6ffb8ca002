"""What `veilkem hw leak` can test."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from veilkem.errors import InputError
from veilkem.lab.rtl import yosys
from veilkem.lab.rtl.design import Design, Patch
from veilkem.lab.rtl.faults import WRONG_INDEX
from veilkem.lab.rtl.toggles.accelerator_bench import Schedule
from veilkem.lab.rtl.toggles.bench import Inputs, Reader
from veilkem.lab.rtl.toggles.draws import Draws
from veilkem.lab.subjects import inputs, schedules
from veilkem.lab.subjects.subject import (
    HARNESSES,
    Accelerator,
    Build,
    Firmware,
    Subject,
    scheme_defines,
    selection,
)
from veilkem.lab.toolchain.build import require_toolchain
from veilkem.lab.toolchain.tools import require_programs
from veilkem.schemes import find_scheme

_NO_FLUSH = Patch("targets/rv32-pq/two-share/share.S", "call vk_flush", "")
_NO_PLAIN_FLUSH = Patch("targets/rv32im/gate_passes.S", "flush x, y, c, t3", "")
_ONE_BATCH = Build(optimization="-O3 -DVK_BATCHES=1")  # in each of the accelerators' loops


def _alone(name: str, what: str, design: Design, schedule: Callable[[Draws], Schedule]) -> Subject:
    return Subject(name, Accelerator(design, schedule), what, 100_000, control=bool(design.patches))


def _routine(
    name: str, what: str, shares: Callable[[Draws, Reader], Inputs], patch: Patch | None = None
) -> Subject:
    code = _firmware("routines.c", _ONE_BATCH, selection(name), patch)
    return Subject(name, code, what, 2048, secrets=1, inputs=shares, control=patch is not None)


def _one_register(name: str, how: str, patch: Patch | None = None) -> Subject:
    code, what = _firmware("flush.c", Build(), {}, patch), f"two shares in one register, {how}"
    return Subject(name, code, what, 2048, secrets=1, inputs=inputs.message, control=bool(patch))


def _firmware(
    source: str, build: Build, defines: dict[str, str], patch: Patch | None = None
) -> Firmware:
    sources = [HARNESSES / source, HARNESSES / "netlist_frame.c"]
    return Firmware(sources, build, defines, ("leak_init", "leak_trace"), patch=patch)


_DECAPS = _firmware("decaps.c", Build(), scheme_defines(find_scheme("ML-KEM-768")))
_CHI, _ADDER = Design("vk_masked_chi"), Design("vk_secure_adder")
_DOM_TREE, _TI_TREE = Design("vk_binomial_dom"), Design("vk_binomial_ti")
_BAD_ADDER = replace(_ADDER, patches=(WRONG_INDEX,))
_COUNT = "alone: a count over ten planes"
_BATCH = "one batch of 32 coefficients"

_SOUND = (
    _alone("chi", "masked chi alone: one state", _CHI, schedules.chi),
    _alone("tree-dom", f"the DOM adder tree {_COUNT}", _DOM_TREE, partial(schedules.tree, 4)),
    _alone("tree-ti", f"the TI adder tree {_COUNT}", _TI_TREE, partial(schedules.tree, 8)),
    _alone("adder", "the secure adder alone: three additions", _ADDER, schedules.adder),
    _routine("keccak", "masked Keccak: two rounds", inputs.keccak),
    _routine("binomial", f"binomial sampling, eta = 2: {_BATCH}", inputs.stream),
    _routine("b2a", f"B2A modulo 2^13: {_BATCH}", inputs.noise),
    _routine("b2a-q", f"B2A modulo 3329: {_BATCH}", inputs.noise),
    _routine("compress", f"compression to 4 bits: {_BATCH}", inputs.noisy_poly),
    _routine("compress-sum", f"compression with noise and message: {_BATCH}", inputs.noisy_poly),
    _routine("decode", f"compression to 1 bit, as in decryption: {_BATCH}", inputs.noisy_poly),
    _routine("compare", f"comparison with a ciphertext: {_BATCH}", inputs.noisy_poly),
    _routine("multiply", "NTT, a sum of two products, inverse NTT: whole", inputs.two_polys),
    Subject("decaps", _DECAPS, "ML-KEM-768 decapsulation: whole", 256, inputs=inputs.key),
)
_CONTROLS = (
    _alone(
        "adder-wrong-index",
        "the adder with its mask from the wrong index",
        _BAD_ADDER,
        schedules.adder,
    ),
    _one_register("no-flush", "with no flush between", _NO_FLUSH),
)
_FLUSH = _one_register("flush", "with a flush between")
SUBJECTS = {subject.name: subject for subject in (*_SOUND, _FLUSH, *_CONTROLS)}


def subjects_of(target: str) -> dict[str, Subject]:
    """Without the accelerators only the programs are left, and they take all coefficients."""
    if target == "rv32-pq":
        return SUBJECTS
    programs = [subject for subject in _SOUND if isinstance(subject.code, Firmware)]
    if target == "rv32im":
        what = "binomial sampling with no flush after a gate's pass over one share"
        control = _routine("binomial", what, inputs.stream, _NO_PLAIN_FLUSH)
        programs.append(replace(control, name="no-flush"))
    return {s.name: replace(s, what=s.what.replace(_BATCH, "whole")) for s in programs}


def find_subjects(names: list[str], target: str = "rv32-pq") -> list[Subject]:
    """With no name, all but the controls."""
    known = subjects_of(target)
    if unknown := [name for name in names if name not in known]:
        raise InputError(f"unknown subject {unknown[0]!r}; choose from {', '.join(known)}")
    return [known[name] for name in dict.fromkeys(names)] or [
        subject for subject in known.values() if not subject.control
    ]


def require_tools(subjects: list[Subject]) -> None:
    """Raise MissingToolError now, and not after the first campaigns."""
    yosys.version()
    require_programs("cc", "g++", "verilator")
    if any(isinstance(subject.code, Firmware) for subject in subjects):
        require_toolchain("riscv-gcc")
