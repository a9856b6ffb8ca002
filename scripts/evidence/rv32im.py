"""The kernels of rv32im, on the RISC-V system without accelerators: cycles, sections, leakage."""

from typing import NamedTuple

from scripts.evidence import tvla
from scripts.evidence.kind import Item, Job, Json, Kind, Page, Results
from scripts.markup import joined, section, table
from veilkem.lab.bench.operations import SEED, measure
from veilkem.lab.leak.netlist import netlist_experiment
from veilkem.lab.rtl import yosys
from veilkem.lab.rtl.simulator import ENTROPY_CYCLES_PER_WORD
from veilkem.lab.rtl.system import Config, system_design
from veilkem.lab.rtl.toggles.bench import TOGGLE_MODEL
from veilkem.lab.subjects.hardware import subjects_of
from veilkem.lab.subjects.subject import Firmware
from veilkem.lab.targets.device import kem_firmware
from veilkem.lab.targets.riscv import RISCV_TARGETS, RV32IM, timed_firmware
from veilkem.lab.toolchain.build import compiler_version
from veilkem.lab.toolchain.image import Image
from veilkem.schemes import find_scheme

TARGET, SHARES = "rv32im", 2
_FAMILIES = ("ML-KEM-768", "Saber", "NewHope512")


class _Campaign(NamedTuple):
    subject: str
    traces: int
    masks_off: bool = False
    target: str = TARGET

    @property
    def name(self) -> str:
        kernels = "-portable" * (self.target != TARGET)
        return f"leak-{self.subject}{kernels}" + "-masks-off" * self.masks_off

    @property
    def expected(self) -> str:
        flawed = self.target != TARGET or subjects_of(TARGET)[self.subject].control
        return "leak" if flawed or self.masks_off else "pass"


_CAMPAIGNS = [
    _Campaign("decaps", 256),
    _Campaign("keccak", 4_096),
    *(_Campaign(subject, 4_096) for subject in ("binomial", "b2a", "b2a-q", "decode", "compare")),
    _Campaign("multiply", 4_096),
    _Campaign("decaps", 256, masks_off=True),
    *(_Campaign(subject, 256, target="rv32") for subject in ("keccak", "compare")),
    _Campaign("no-flush", 4_096),
]


def _code(target: str, **programs: Firmware) -> dict[str, str]:
    built = {name: RISCV_TARGETS[target].build(code) for name, code in programs.items()}
    digests = {name: Image.read(elf, "RISC-V").digest() for name, elf in built.items()}
    return {**digests, "rtl": system_design(Config.PLAIN).digest()}


def _cycles_item(name: str) -> Item:
    scheme = find_scheme(name)
    timed = timed_firmware(scheme, SHARES)

    def run(_: Job) -> Json:
        costs = measure(scheme, SHARES, target=TARGET)
        workspace, stack = costs["decaps"].workspace_reserved, max(c.stack for c in costs.values())
        return {
            **{operation: cost.cycles for operation, cost in costs.items()},
            "section": RV32IM.longest_section(scheme, SHARES, SEED),
            "ram": workspace + stack + costs["decaps"].key_storage,
            "flash": costs["decaps"].flash,
        }

    return Item(
        f"cycles-{name.lower()}",
        settings={"entropy": {"cycles_per_word": ENTROPY_CYCLES_PER_WORD}, "seed": SEED},
        tools=lambda: {"compiler": compiler_version(RV32IM.compiler)},
        code=lambda: _code(TARGET, program=kem_firmware(scheme, SHARES), timed=timed),
        measure=run,
    )


def _leakage_item(campaign: _Campaign) -> Item:
    subject = subjects_of(campaign.target)[campaign.subject]
    program = subject.code
    assert isinstance(program, Firmware)

    def run(job: Job) -> Json:
        traces, target = tvla.traces_of(campaign.traces, job), RISCV_TARGETS[campaign.target]
        experiment = netlist_experiment(subject, traces, campaign.masks_off, target=target)
        return tvla.result_of(experiment, job, plotted=False)

    settings = {
        "model": TOGGLE_MODEL,
        **campaign._asdict(),
        "secrets": subject.secrets,
        "statistics": tvla.STATISTICS,
    }
    return Item(
        campaign.name,
        settings,
        lambda: {"yosys": yosys.version(), "compiler": compiler_version(RV32IM.compiler)},
        lambda: _code(campaign.target, program=program),
        run,
        campaign.expected,
    )


def _cycles(results: Results) -> str:
    fields = ("keygen", "encaps", "decaps", "section", "ram", "flash")
    found = {name: results.get(f"cycles-{name.lower()}") for name in _FAMILIES}
    rows = [[name, *(r[field] for field in fields)] for name, r in found.items() if r]
    operations = ["Key generation", "Encapsulation", "Decapsulation"]
    return table(["Scheme", *operations, "Longest section", "RAM", "Flash"], rows)


def _leakage(results: Results, expected: str) -> str:
    def what(campaign: _Campaign, result: Json) -> str:
        if campaign.masks_off:
            return "masks off"
        return str(result["what"]) if campaign.target == TARGET else "the portable kernels"

    rows = [
        [f"`{c.subject}`", what(c, result), result["cycles"], *tvla.cells(result, expected)]
        for c in _CAMPAIGNS
        if c.expected == expected and (result := results.get(c.name))
    ]
    return table(["Subject", "What runs", "Cycles", *tvla.HEADINGS], rows)


def _page(results: Results) -> Page:
    return Page(
        joined(
            section(
                "Cycles and memory",
                "Each operation is [one whole call](../docs/performance.md#risc-v) on the RTL. The "
                "longest critical section is that of the three operations, from the callback that "
                "enters it to the one that leaves it. RAM is the workspace, the key's storage and "
                "the most stack, in bytes.",
                _cycles(results),
            ),
            section(
                "Leakage",
                "Each row is a first-order test [on the gate netlist](../docs/hw-leak.md), of "
                f"fixed against random secrets. {tvla.COLUMNS}",
                _leakage(results, "pass"),
            ),
            section(
                "Controls",
                "Each of these lacks a part of the protection, and must leak.",
                _leakage(results, "leak"),
            ),
        )
    )


KIND = Kind(
    TARGET,
    "The kernels for RV32IM",
    "These are results for [the `rv32im` kernels](../docs/plain-risc-v.md), in a two-share build "
    "by GCC at `-O3`. **They hold for one core, the CV32E40P, and come from simulations, not from "
    "silicon. The traces show no glitches.**",
    [*map(_cycles_item, _FAMILIES), *map(_leakage_item, _CAMPAIGNS)],
    _page,
)
