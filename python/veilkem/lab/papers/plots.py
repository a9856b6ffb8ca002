"""Draws a table's rows against the share count."""

from collections.abc import Sequence

from matplotlib import ticker
from matplotlib.axes import Axes

from veilkem.lab.papers.table import PUBLISHED, Table


def draw_rows(axes: Axes, table: Table, rows: Sequence[str]) -> None:
    """A colour for each row. Published values are dashed, with hollow marks."""
    for colour, row in enumerate(rows):
        for series, values in (("ours", table.ours), (PUBLISHED, table.source.rows)):
            if cells := {c: v for c, v in values.get(row, {}).items() if c in table.columns}:
                style = "o--" if series == PUBLISHED else "o-"
                label = f"{row}, {series}" if table.source.rows else row
                (line,) = axes.plot(list(cells), list(cells.values()), style, markersize=4)
                line.set(color=f"C{colour}", label=label, linewidth=1.3)
                if series == PUBLISHED:
                    line.set_markerfacecolor("white")
    low, high = axes.get_ylim()
    if low <= 0 or high > 5 * low:
        axes.set_yscale("log")
    axes.yaxis.set_major_formatter(ticker.StrMethodFormatter("{x:,.10g}"))
    axes.set_xticks([int(c) for c in table.columns])
    axes.set(xlabel="shares", ylabel=table.source.unit)
    axes.grid(color="#e2e5ea", linewidth=0.6)
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1.02), frameon=False, fontsize="small")
