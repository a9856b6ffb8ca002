"""Leakage tests on the gate netlists."""

from typing import NamedTuple

from scripts.evidence import tvla
from scripts.evidence.kind import REQUIRED, Item, Job, Json, Kind, Page, Results
from scripts.markup import joined, paragraph, section, table
from veilkem.lab.leak.netlist import netlist_experiment
from veilkem.lab.report import plots
from veilkem.lab.rtl import yosys
from veilkem.lab.rtl.system import Config, system_design
from veilkem.lab.rtl.toggles.bench import TOGGLE_MODEL
from veilkem.lab.subjects.hardware import SUBJECTS
from veilkem.lab.subjects.subject import Accelerator, Firmware
from veilkem.lab.targets.riscv import RV32_PQ
from veilkem.lab.toolchain.build import compiler_version
from veilkem.lab.toolchain.image import Image


class Campaign(NamedTuple):
    subject: str
    traces: int
    masks_off: bool = False

    @property
    def name(self) -> str:
        return self.subject + "-masks-off" * self.masks_off

    @property
    def expected(self) -> str:
        return "leak" if self.masks_off or SUBJECTS[self.subject].control else "pass"


_ALONE = ("chi", "tree-dom", "tree-ti", "adder")
_ROUTINES = ("keccak", "binomial", "b2a", "b2a-q", "compress", "decode", "compare", "multiply")
_SYSTEM = (*_ROUTINES, "compress-sum", "decaps")
CAMPAIGNS = [
    *(Campaign(subject, 1_000_000) for subject in _ALONE),
    *(Campaign(subject, 100_000) for subject in _ROUTINES),
    Campaign("compress-sum", 10_000),
    Campaign("flush", 10_000),
    Campaign("decaps", 2_000),
    Campaign("adder-wrong-index", 100_000),
    Campaign("no-flush", 10_000),
    *(Campaign(subject, 256, masks_off=True) for subject in (*_ALONE, *_SYSTEM)),
]

_OVER_TIME = tvla.Picture(
    "hardware-leakage.png",
    "The score along a decapsulation",
    {"decaps": "ML-KEM-768, two shares", "decaps-masks-off": "ML-KEM-768, masks off"},
    plots.draw_over_time,
    3.8,
)


def _item(campaign: Campaign) -> Item:
    subject, plotted = SUBJECTS[campaign.subject], campaign.name in _OVER_TIME.titles

    def tools() -> dict[str, str]:
        versions = {"yosys": yosys.version()}
        if isinstance(subject.code, Firmware):
            versions["compiler"] = compiler_version(RV32_PQ.compiler)
        return versions

    def code() -> dict[str, str]:
        if isinstance(subject.code, Accelerator):
            return {"rtl": subject.code.design.digest()}
        assert isinstance(subject.code, Firmware)
        image = Image.read(RV32_PQ.build(subject.code), "RISC-V")
        return {"program": image.digest(), "rtl": system_design(Config.MASKED).digest()}

    def run(job: Job) -> Json:
        traces, masks_off = tvla.traces_of(campaign.traces, job), campaign.masks_off
        experiment = netlist_experiment(subject, traces, masks_off, nets=not masks_off)
        return tvla.result_of(experiment, job, plotted=plotted)

    settings = {
        "model": TOGGLE_MODEL,
        **campaign._asdict(),
        "secrets": subject.secrets,
        "statistics": tvla.STATISTICS,
        "plotted": plotted,
    }
    groups = [REQUIRED] * (campaign.subject == "decaps")
    return Item(campaign.name, settings, tools, code, run, campaign.expected, groups)


def _table(results: Results, expected: str) -> str:
    rows = [
        [
            f"`{campaign.subject}`",
            "masks off" if campaign.masks_off else SUBJECTS[campaign.subject].what,
            result["cycles"],
            *tvla.cells(result, expected),
        ]
        for campaign in CAMPAIGNS
        if campaign.expected == expected and (result := results.get(campaign.name))
    ]
    return table(["Subject", "What runs", "Cycles", *tvla.HEADINGS], rows)


def _page(results: Results) -> Page:
    body = joined(
        paragraph(tvla.COLUMNS) if results else "",
        section(
            "Subjects",
            "[A subject](../docs/hw-leak.md#subjects) is an accelerator alone, or the masked "
            "system running the library's code. One that takes a single batch is shortened.",
            _table(results, "pass"),
        ),
        section(
            "Controls",
            "Each of these has its masks off or a planted flaw, and must leak.",
            _table(results, "leak"),
        ),
        section(
            "A decapsulation in pictures",
            "The picture follows the score along the cycles. One run alone may cross the "
            "threshold by chance, so only the dark line decides. The band names the function that "
            "the core is in, often while it waits for earlier commands.",
            _OVER_TIME.link(results),
        ),
    )
    return Page(body, _OVER_TIME.plots(results))


KIND = Kind(
    "hardware-leakage",
    "Leakage of the netlists",
    "**The traces count the toggles of a simulated netlist. They show no glitches, and nothing "
    "was measured on silicon.** Each row is a first-order test by "
    "[`veilkem hw leak`](../docs/hw-leak.md) of fixed against random secrets.",
    [_item(campaign) for campaign in CAMPAIGNS],
    _page,
)
