"""The generated parts of a page, each between <!-- NAME --> and <!-- end -->."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path


def filled(page: Path, sections: Mapping[str, str]) -> str:
    """The page's text with these parts replaced."""
    content = page.read_text()
    for name, section in sections.items():
        start, end = f"<!-- {name} -->", "<!-- end -->"
        before, _, rest = content.partition(start)
        if end not in rest:
            raise SystemExit(f"{page} has no {start} and {end}")
        content = f"{before}{start}\n\n{section}\n\n{rest[rest.index(end) :]}"
    return content


def table(headings: Sequence[object], rows: Iterable[Sequence[object]]) -> str:
    """A Markdown table, with columns of numbers aligned right."""
    body = list(rows)
    columns = zip(*body, strict=True)
    rule = ["---" if all(isinstance(cell, str) for cell in cells) else "--:" for cells in columns]
    return "\n".join(f"| {' | '.join(map(text, row))} |" for row in [headings, rule, *body])


def text(cell: object) -> str:
    if cell is None:
        return ""
    if isinstance(cell, float):
        return f"{cell:,.2f}" if cell < 10 else f"{cell:,.1f}"
    return f"{cell:,}" if isinstance(cell, int) else str(cell)
