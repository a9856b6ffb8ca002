"""The tables and plots of `veilkem hw verify`."""

import functools
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import ticker
from matplotlib.axes import Axes

from veilkem.lab.probe.netlists import shares
from veilkem.lab.probe.netlists.independence import Decision
from veilkem.lab.report.evidence import Evidence, Plot, Sheet, Summary

_STYLES = {
    Decision.BLINDED: ("#9db8d9", "safe: blinded by masks"),
    Decision.ENUMERATED: ("#1f4e8c", "safe: by enumeration"),
    Decision.UNDECIDED: ("#e08a1e", "undecided"),
    Decision.LEAKS: ("#c0272d", "leaks"),
}


def evidence(summary: Summary) -> Evidence:
    parts, controls = summary["parts"], summary["controls"]
    problems = [f"{r['part']}: {_problem(r)}." for r in parts if r["verdict"] != "pass"]
    wiring, wiring_controls = summary["wiring"], summary["wiring_controls"]
    problems += [f"{r['part']}: {_wiring_problem(r)}." for r in wiring if r["verdict"] != "pass"]
    problems += [
        f'The control "{r["part"]}" must leak, but its verdict is "{r["verdict"]}".'
        for r in controls + wiring_controls
        if r["verdict"] != "leak"
    ]
    sheets = {
        "verified": Sheet(
            "Masked modules",
            ["Part", "Instance", "Verdict"],
            ["Gates", "Cycles", "Probes", "Enumerated"],
            [_part_row(result) for result in parts],
        ),
        "verify controls": Sheet(
            "Controls, which must leak",
            ["Control", "Verdict", "Seen in a"],
            ["In cycle"],
            [_control_row(result) for result in controls],
        ),
        "wiring": Sheet(
            "Wiring outside the masked modules, and its controls",
            ["Part", "Module", "Verdict"],
            ["Gates", "Cones", "Share gates", "Flawed wires"],
            [_wiring_row(result) for result in wiring + wiring_controls],
        ),
    }
    found = ["no probe depends on a secret"] if parts else []
    found += ["the wiring keeps the shares apart"] if wiring else []
    return Evidence(
        "Exact first-order check with glitches and transitions",
        summary,
        " ".join(problems) or f"{', '.join(found).capitalize()}, and every control was caught.",
        f"It holds for one probe on these netlists of Yosys {summary['yosys']}, with uniformly "
        "shared inputs and fresh masks: a model, not silicon. A run ends at its first leak.",
        {name: sheet for name, sheet in sheets.items() if sheet.rows},
        [
            Plot(result["part"], functools.partial(_draw, result["by_cycle"]), 1.9)
            for result in parts + controls
            if result["probes"]
        ],
    )


def _problem(result: dict[str, Any]) -> str:
    if result["verdict"] == "wrong":
        return "the netlist gives a wrong result"
    wire, cycle, effect = (result["finding"][key] for key in ("wire", "cycle", "effect"))
    what = f"a {effect} shows a secret" if effect else "a probe is too large to enumerate"
    return f"{what} at {wire}, in cycle {cycle}"


def _wiring_problem(result: dict[str, Any]) -> str:
    if not result["findings"]:
        return f"{result['unnamed'][0]} has no role; give it one in {Path(shares.__file__).name}"
    first, *others = result["findings"]
    more = f", and {len(others):,} more wires are flawed" if others else ""
    return f"{first['wire']} reads {' and '.join(first['reads'])}, against its role{more}"


def _wiring_row(result: dict[str, Any]) -> list[str]:
    figures = result["gates"], result["cones"], len(result["share_gates"]), len(result["findings"])
    return [result["part"], result["module"], result["verdict"], *(f"{n:,}" for n in figures)]


def _part_row(result: dict[str, Any]) -> list[str]:
    instance = ", ".join(f"{name} = {value}" for name, value in result["parameters"].items())
    enumerated = result["by_cycle"][Decision.ENUMERATED]
    figures = (result["gates"], len(enumerated), result["probes"], sum(enumerated))
    return [result["part"], instance, result["verdict"], *(f"{n:,}" for n in figures)]


def _control_row(result: dict[str, Any]) -> list[str]:
    found = result["finding"] or {}
    return [
        result["part"],
        result["verdict"],
        found.get("effect") or "",
        str(found.get("cycle", "")),
    ]


def _draw(by_cycle: dict[str, list[int]], axes: Axes) -> None:
    below = np.zeros(len(by_cycle[Decision.BLINDED]))
    for outcome, (colour, label) in _STYLES.items():
        if any(counts := by_cycle[outcome]):
            axes.bar(range(len(counts)), counts, bottom=below, color=colour, label=label)
            below += counts
    axes.set(xlabel="cycle", ylabel="probes")
    axes.xaxis.set_major_locator(ticker.MaxNLocator(integer=True))
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False, fontsize="small")
