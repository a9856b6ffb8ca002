"""The parts that `veilkem hw synth` measures, and its checks."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from veilkem.lab.report.evidence import Summary, chosen
from veilkem.lab.rtl import faults, yosys
from veilkem.lab.rtl.core import core_files
from veilkem.lab.rtl.design import Design
from veilkem.lab.rtl.system import Config, system_design
from veilkem.lab.synth import area, clock
from veilkem.lab.synth.separation import check_separation, masking_problems

LUT_LIMIT = 17_000
BUDGETED = ("accelerators",)
"""All those of the masked system, with what joins them."""
_ALSO_BUDGETED = {"ntt", "coprocessor"}
"""Asking for both of these checks the budget too."""

CONTROL = Design("vk_separation_control", patches=faults.NO_BOUNDARIES)
"""Synthesis merges two of its registers and its gates, and removes its mask."""


class Part(NamedTuple):
    module: str | Config
    masked: bool = False
    """Whether it has share registers."""
    timed: bool = True
    """The largest parts take too long to route."""

    def design(self) -> Design:
        if isinstance(self.module, Config):
            return system_design(self.module)
        return Design(self.module, files=core_files() if self.module == "vk_core" else ())


PARTS = {
    "ntt": Part("vk_ntt_unit"),
    "keccak-round": Part("vk_keccak_round"),
    "keccak": Part("vk_keccak_unit", masked=True, timed=False),
    "chi": Part("vk_masked_chi", masked=True),
    "slicer": Part("vk_bit_slicer"),
    "tree-dom": Part("vk_binomial_dom", masked=True),
    "tree-ti": Part("vk_binomial_ti", masked=True),
    "adder": Part("vk_secure_adder", masked=True),
    "mask-source": Part("vk_mask_source"),
    "queue": Part("vk_queue"),
    "ring": Part("vk_ring_unit"),
    "stream": Part("vk_stream_unit", masked=True),
    "coprocessor": Part("vk_coprocessor", masked=True, timed=False),
    "accelerators": Part("vk_accelerators", masked=True, timed=False),
    "core": Part("vk_core"),
    **{c.name.lower(): Part(c, masked=c == Config.MASKED, timed=False) for c in Config},
}


def survey(names: Sequence[str], track: Callable[[list[str]], Iterable[str]] = iter) -> Summary:
    """Of these parts, or else of all. The budget is checked if its parts are among them."""
    parts = chosen(PARTS, names) or PARTS
    versions = {"yosys": yosys.version(), "nextpnr": yosys.version("nextpnr_ecp5")}
    results: dict[str, dict[str, Any]] = {}
    for name in track(["control", *parts]):
        if name in parts:
            results[name] = {"part": name, **_measure(parts[name])}
        else:
            control = check_separation(CONTROL, area.xilinx_cells(CONTROL))._asdict()
    budget = None
    if results.keys() >= set(BUDGETED) or results.keys() >= _ALSO_BUDGETED:
        budgeted = (results.get(name) or _measure(PARTS[name]) for name in BUDGETED)
        budget = {"luts": sum(result["luts"] for result in budgeted), "limit": LUT_LIMIT}
    summary = {**versions, "parts": list(results.values()), "budget": budget, "control": control}
    return {"verdict": "fail" if problems(summary) else "pass", **summary}


def problems(summary: Summary) -> list[str]:
    """A sentence for each check that failed."""
    masked = {r["part"]: r["masking"] for r in summary["parts"] if r["masking"] is not None}
    found = masking_problems(masked, summary["control"])
    if (budget := summary["budget"]) and budget["luts"] > budget["limit"]:
        found.append(f"The accelerators take {budget['luts']:,} LUTs, over {budget['limit']:,}.")
    return found


def _measure(part: Part) -> dict[str, Any]:
    design, is_system = part.design(), isinstance(part.module, Config)
    mapped = area.xilinx_cells(design)
    return {
        "module": design.top,
        **area.area_of(mapped.cells)._asdict(),
        "mhz": round(clock.megahertz(design)) if part.timed else None,
        "generic": area.generic_gates(design)._asdict() if is_system else None,
        "masking": check_separation(design, mapped)._asdict() if part.masked else None,
    }
