"""The results of `hw synth` and `hw verify`."""

import re
from collections.abc import Iterable

from scripts.evidence.kind import Item, Job, Json, Kind, Page, Results
from scripts.markup import joined, paragraph, ruled, section
from veilkem.lab.probe.netlists import show as probing
from veilkem.lab.probe.netlists import verify, wiring
from veilkem.lab.report.evidence import Sheet
from veilkem.lab.rtl import yosys
from veilkem.lab.rtl.design import Design
from veilkem.lab.synth import show as synthesis
from veilkem.lab.synth import survey
from veilkem.lab.synth.area import XILINX_SCRIPT
from veilkem.lab.synth.clock import NEXTPNR_OPTIONS

_BUDGET = "synth-budget"
_NO_VERSIONS: Json = {"yosys": "", "nextpnr": ""}
"""The commands' tables do not show them, and the page lists those of the records."""


def _synth_item(name: str, parts: tuple[str, ...], settings: Json) -> Item:
    """Each survey includes the control of the check on masking."""

    def code() -> dict[str, str]:
        designs = {part: survey.PARTS[part].design() for part in parts}
        designs["control"] = survey.CONTROL
        return {f"rtl of {part}": design.digest() for part, design in designs.items()}

    def run(_: Job) -> Json:
        summary = survey.survey(parts)
        if name == _BUDGET:
            return {"verdict": summary["verdict"], **summary["budget"]}
        return {"verdict": summary["verdict"], **summary["parts"][0], "control": summary["control"]}

    return Item(
        name,
        {"synthesis": XILINX_SCRIPT, "routing": NEXTPNR_OPTIONS, **settings},
        lambda: {"yosys": yosys.version(), "nextpnr": yosys.version("nextpnr_ecp5")},
        code,
        run,
        "pass",
        ["synth"],
    )


def _verify_name(case: str) -> str:
    return "verify-" + re.sub(r"\W+", "-", case.lower())


def _verify_item(name: str, case: verify.Case, expected: str) -> Item:
    return Item(
        _verify_name(name),
        {"model": verify.PROBING_MODEL, "run": case.run.__name__, "masks_off": case.masks_off},
        lambda: {"yosys": yosys.version()},
        lambda: {"rtl": case.design.digest()},
        lambda _: {"part": name, **verify.check(case)},
        expected,
        ["verify"],
    )


def _wiring_item(name: str, design: Design, expected: str) -> Item:
    return Item(
        _verify_name(name),
        {"model": wiring.WIRING_MODEL},
        lambda: {"yosys": yosys.version()},
        lambda: {"rtl": design.digest(), "roles": wiring.roles_digest()},
        lambda _: {"part": name, **wiring.check_wiring(design)},
        expected,
        ["verify"],
    )


def table_of(sheet: Sheet | None) -> str:
    if not sheet or not sheet.rows:
        return ""
    rule = ["---"] * len(sheet.labels) + ["--:"] * len(sheet.figures)
    return joined(ruled(sheet.labels + sheet.figures, rule, sheet.rows), paragraph(sheet.note))


def _budget(results: Results) -> str:
    if not (budget := results.get(_BUDGET)):
        return ""
    row = [" and ".join(survey.BUDGETED), f"{budget['luts']:,}", f"{budget['limit']:,}"]
    return table_of(Sheet("", ["Accelerators of the masked system"], ["LUTs", "Allowed"], [row]))


def _synthesised(results: Results) -> str:
    parts = [results[name] for part in survey.PARTS if (name := f"synth-{part}") in results]
    sheets = {}
    if parts:
        summary = {"parts": parts, "control": parts[0]["control"], "budget": None}
        sheets = synthesis.evidence(summary | _NO_VERSIONS).sheets
    return joined(
        section(
            "Area and clock",
            "[The method](../docs/hw-synth.md#method) estimates area for a Xilinx 7-series FPGA "
            "before placement, and clocks on a Lattice ECP5. The figures of Fritzmann et al. are "
            "from Vivado, placed and routed on an Artix-7, so compare them only roughly.",
            table_of(sheets.get("accelerators")),
            _budget(results),
            *(table_of(sheets.get(name)) for name in ("systems", "gates")),
        ),
        section(
            "Multipliers for Saber",
            "This table sets our NTT unit beside other published designs.",
            table_of(sheets.get("multipliers")),
        ),
        section(
            "Masking after synthesis",
            "[Synthesis must not merge](../docs/hw-synth.md#masking-after-synthesis) any register "
            "or gate that holds a share, nor remove any path that carries a mask or a share. The "
            "control lacks the attribute that prevents this.",
            table_of(sheets.get("separation")),
        ),
    )


def _verified(results: Results) -> str:
    def recorded(cases: Iterable[str]) -> list[Json]:
        return [results[name] for name in map(_verify_name, cases) if name in results]

    summary: Json = {
        "parts": recorded(verify.PARTS),
        "controls": recorded(verify.CONTROLS),
        "wiring": recorded(verify.WIRING),
        "wiring_controls": recorded(verify.WIRING_CONTROLS),
    }
    sheets = probing.evidence(summary | _NO_VERSIONS).sheets
    wired = table_of(sheets.pop("wiring", None))
    exact = section(
        "Exact check of the masked modules",
        "[`veilkem hw verify`](../docs/hw-verify.md) decides whether any one probe on a netlist "
        "depends on a secret, with glitches and transitions. Most probes are plainly hidden by a "
        "mask, and the rest are enumerated. Each control has a planted flaw or its masks off, and "
        "must leak.",
        *map(table_of, sheets.values()),
    )
    structural = section(
        "Check of the wiring",
        "Outside the masked modules, [no combinational cone](../docs/hw-verify.md#the-wiring) may "
        "read both shares, or a share and a mask. Each control has such a cone, and must leak.",
        wired,
    )
    return joined(exact, structural)


def _page(results: Results) -> Page:
    return Page(joined(_synthesised(results), _verified(results)))


KIND = Kind(
    "hardware-synthesis",
    "Area, clock and exact checks of the hardware",
    "**These are estimates and checks of netlists. Nothing was measured on an FPGA or on "
    "silicon.** [The manual](../docs/hw-synth.md) says what each part is.",
    [
        *(
            _synth_item(f"synth-{name}", (name,), {"masked": part.masked, "timed": part.timed})
            for name, part in survey.PARTS.items()
        ),
        _synth_item(_BUDGET, survey.BUDGETED, {"limit": survey.LUT_LIMIT}),
        *(_verify_item(name, case, "pass") for name, case in verify.PARTS.items()),
        *(_verify_item(name, case, "leak") for name, case in verify.CONTROLS.items()),
        *(_wiring_item(name, design, "pass") for name, design in verify.WIRING.items()),
        *(_wiring_item(name, design, "leak") for name, design in verify.WIRING_CONTROLS.items()),
    ],
    _page,
)
