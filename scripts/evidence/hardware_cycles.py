"""Cycles on the RTL of the RISC-V system."""

import itertools

from scripts.evidence.kind import REQUIRED, Item, Job, Json, Kind, Page, Results, digest
from scripts.evidence.performance import OPERATIONS, lookup
from scripts.markup import joined, section, table
from veilkem.errors import Error
from veilkem.lab.bench.operations import SEED, measure
from veilkem.lab.report.published import source
from veilkem.lab.rtl.simulator import ENTROPY_CYCLES_PER_WORD
from veilkem.lab.rtl.system import system_design
from veilkem.lab.subjects.steps import STEP_OF_FUNCTION, STEPS
from veilkem.lab.targets.device import Operation, kem_firmware
from veilkem.lab.targets.riscv import RISCV_TARGETS, Riscv, RiscvDevice, timed_firmware
from veilkem.lab.toolchain.build import compiler_version
from veilkem.lab.toolchain.image import Image
from veilkem.schemes import SCHEMES, Scheme, find_scheme

BASELINES = ("ML-KEM-768", "Kyber768", "Saber")
"""These are measured on the core alone too."""
DETAILED = ("Kyber768", "Saber")

_CASES = [*((scheme.name, "rv32-pq") for scheme in SCHEMES), *((n, "rv32") for n in BASELINES)]
_PHASES = {
    "Decryption": "vk_{family}_decrypt",
    "Hash G": "vk_hash_prefixed",
    "Re-encryption and comparison": "vk_{family}_encrypt",
    "Hash H": "vk_sha3_256",
    "Key derivation": "vk_hash_plane",
}
"""The rows of the paper's Table 10, and the function of each."""
_REST = "Set-up, key refresh, selection and wiping"


def _name(scheme: str, target: str, shares: int) -> str:
    return f"{scheme.lower()}-{target}-{shares}"


def _item(name: str, target: str, shares: int) -> Item:
    scheme, processor = find_scheme(name), RISCV_TARGETS[target]
    timed = (target, shares) == ("rv32-pq", 2)
    detailed = timed and name in DETAILED
    programs = {"program": kem_firmware(scheme, shares)}
    if timed:
        programs["timed"] = timed_firmware(scheme, shares)

    def code() -> dict[str, str]:
        images = {key: Image.read(processor.build(p), "RISC-V") for key, p in programs.items()}
        digests = {key: image.digest() for key, image in images.items()}
        return digests | {"rtl": system_design(processor.config(shares)).digest()}

    def run(_: Job) -> Json:
        costs = measure(scheme, shares, target=target)
        result: Json = {operation: cost.cycles for operation, cost in costs.items()}
        if shares == 2:
            result["one_wait_state"] = _with_one_wait_state(scheme, processor)
        if timed:
            result["section"] = processor.longest_section(scheme, shares, SEED)
        if detailed:
            result |= {"phases": _phases(scheme), "profile": costs["decaps"].profile}
        return result

    settings: Json = {"entropy": {"cycles_per_word": ENTROPY_CYCLES_PER_WORD}, "seed": SEED}
    if detailed:
        settings["steps"] = digest([STEP_OF_FUNCTION, _PHASES])
    return Item(
        _name(name, target, shares),
        settings,
        lambda: {"compiler": compiler_version(processor.compiler)},
        code,
        run,
        groups=[REQUIRED] * (name in BASELINES and shares == 2),
    )


def _with_one_wait_state(scheme: Scheme, processor: Riscv) -> dict[Operation, int]:
    """The two-share calls of `measure`, on the same entropy."""
    device = RiscvDevice(scheme, 2, processor, seed=SEED, one_wait_state=True)
    keygen = device.operate("keygen").cycles
    key = device.save_key()
    encaps, decaps = device.operate("encaps").cycles, device.operate("decaps").cycles
    if device.read("plain_secret") != key.decapsulate(device.read("ciphertext")):
        raise Error(f"with one wait state, {scheme.name} gave a wrong result")
    return {"keygen": keygen, "encaps": encaps, "decaps": decaps}


def _phases(scheme: Scheme) -> dict[str, int]:
    """A masked decapsulation, by the function of _PHASES within which each cycle falls."""
    family = "saber" if "Saber" in scheme.name else "mlkem"
    steps = {function.format(family=family): phase for phase, function in _PHASES.items()}
    cycles = measure(scheme, 2, steps, "rv32-pq")["decaps"].profile
    if missed := [phase for phase in _PHASES if not cycles[phase]]:
        raise Error(f"a decapsulation does not reach {missed[0]}; correct _PHASES")
    return {phase: cycles[phase] for phase in _PHASES} | {_REST: cycles["other"]}


def _published(number: int, row: str, *columns: str) -> int | None:
    """The sum of these cells, if the paper's table has the row."""
    cells = source(f"fritzmann-table-{number}").rows.get(row)
    return None if cells is None else round(sum(cells[column] for column in columns))


def _published_masked(scheme: str) -> int | None:
    return _published(8, scheme, "Masked", "Randomness")


def _unmasked(results: Results) -> str:
    rows = []
    for scheme, target in _CASES:
        if result := results.get(_name(scheme, target, 1)):
            theirs = f"{scheme}, baseline" if target == "rv32" else scheme
            pairs = ((result[o], _published(7, theirs, o)) for o in OPERATIONS)
            rows.append([scheme, f"`{target}`", *itertools.chain(*pairs)])
    headings = itertools.chain(*((operation, "Table 7") for operation in OPERATIONS.values()))
    return table(["Scheme", "Target", *headings], rows)


def _masked(results: Results) -> str:
    rows = []
    for scheme, target in _CASES:
        if result := results.get(_name(scheme, target, 2)):
            one = lookup(results, _name(scheme, target, 1), "decaps")
            theirs = _published_masked(scheme) if target == "rv32-pq" else None
            ours = (result[operation] for operation in OPERATIONS)
            rows.append([scheme, f"`{target}`", *ours, theirs, one and result["decaps"] / one])
    return table(["Scheme", "Target", *OPERATIONS.values(), "Table 8", "Times one share"], rows)


def _waiting(results: Results) -> str:
    rows = []
    for scheme, target in _CASES:
        if slow := lookup(results, name := _name(scheme, target, 2), "one_wait_state"):
            factor = slow["decaps"] / results[name]["decaps"]
            rows.append([scheme, f"`{target}`", *(slow[o] for o in OPERATIONS), factor])
    return table(["Scheme", "Target", *OPERATIONS.values(), "Times no wait state"], rows)


def _sections(results: Results) -> str:
    longest = {s.name: lookup(results, _name(s.name, "rv32-pq", 2), "section") for s in SCHEMES}
    return table(["Scheme", "Longest section"], [[*row] for row in longest.items() if row[1]])


def _headline(results: Results) -> str:
    rows = []
    for scheme in BASELINES:
        ours = [lookup(results, _name(scheme, t, 2), "decaps") for t in ("rv32", "rv32-pq")]
        if any(ours):
            rows.append([scheme, *ours, _published_masked(scheme)])
    headings = ["Two shares", "Core alone", "With accelerators", "Fritzmann et al., published"]
    return table(headings, rows)


def _steps(results: Results) -> str:
    shown = {s: result for s in DETAILED if (result := results.get(_name(s, "rv32-pq", 2)))}

    def pair(scheme: str, phase: str) -> tuple[int, int | None]:
        return shown[scheme]["phases"][phase], _published(10, phase, f"{scheme}, accelerated")

    by_phase = ([p, *itertools.chain(*(pair(s, p) for s in shown))] for p in (*_PHASES, _REST))
    by_work = (
        [step, *(result["profile"][step] or None for result in shown.values())]
        for step in (*STEPS, "other")
    )
    return joined(
        table(["Phase", *itertools.chain(*((s, "Table 10") for s in shown))], by_phase),
        table(["Kind of work", *shown], by_work),
    )


def _page(results: Results) -> Page:
    body = joined(
        section(
            "Two shares",
            "Table 8 is the paper's masked decapsulation together with the making of its "
            "randomness. The last column divides our decapsulation by ours with one share. The "
            "`rv32` rows run the portable kernels, which are not hardened against leakage.",
            _masked(results),
        ),
        section(
            "Two shares, with one wait state",
            "Every access of the instruction memory and of the data memories takes two cycles in "
            "place of one, or more if the core and a stream wait at once. The last column "
            "divides the decapsulation by that of the table above.",
            _waiting(results),
        ),
        section(
            "Critical sections",
            "These are the most cycles for which a two-share key generation, encapsulation or "
            "decapsulation on `rv32-pq` keeps [interrupts](../docs/interrupts.md) off, without "
            "wait states.",
            _sections(results),
        ),
        section(
            "One share",
            "One share is no protection. Its system lacks the masked adders, so the core samples "
            "the noise and rounds, and it can be slower than two shares. On the `rv32` rows, "
            "Table 7 is the paper's core without its accelerators.",
            _unmasked(results),
        ),
        section(
            "Where the cycles go",
            "Both tables split a two-share decapsulation on `rv32-pq`, first by the paper's phases "
            "and then by [the kind of work](../docs/performance.md#method). Table 10 leaves out "
            "the making of randomness, while each of our phases includes it. A cycle in which the "
            "stream unit works counts for the step that gave the command, and not for the core's.",
            _steps(results),
        ),
    )
    return Page(body, readme={"risc-v": _headline(results)})


KIND = Kind(
    "hardware-cycles",
    "Cycles on the RISC-V system",
    "**The cycles come from a simulation of [the RTL](../docs/hardware.md), not from a chip.** "
    "Each figure is [one whole call](../docs/performance.md#risc-v). The target `rv32-pq` has the "
    "accelerators, and `rv32` is the core alone. A column named after a table quotes "
    "[Fritzmann et al.](../docs/bibliography.md), whose system has another bus and an older "
    "compiler.",
    [_item(scheme, target, shares) for scheme, target in _CASES for shares in (1, 2)],
    _page,
)
