"""Writes assessments as report.json, and as report.html, which needs no other file."""

import functools
import json
from collections.abc import Sequence
from pathlib import Path

from veilkem.lab import pages
from veilkem.lab.hardware.leakage import wording
from veilkem.lab.hardware.leakage.assessment import Assessment, combined
from veilkem.lab.leakage import plots
from veilkem.lab.leakage import wording as statistics


def write_report(assessments: Sequence[Assessment], folder: Path) -> None:
    results = combined(assessments)
    sections = [
        (
            summary,
            pages.image(functools.partial(plots.draw_over_time, figures=figures), 10, 3.6),
            pages.image(functools.partial(plots.draw_growth, figures=figures), 6.5, 2.6),
        )
        for summary, figures in assessments
    ]
    page = pages.render(
        "hardware/leakage/report.html",
        verdict=results["verdict"],
        sections=sections,
        wording=wording,
        statistics=statistics,
    )
    (folder / "report.json").write_text(json.dumps(results, indent=2) + "\n")
    (folder / "report.html").write_text(page, "utf-8")
