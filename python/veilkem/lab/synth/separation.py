"""Checks that synthesis kept each share register and gate apart, and each mask in its place.

A share register is a bit of a vk_flop. It must still be a flip-flop of its own, and each vk_gate a
module of its own. And wherever the RTL leads from a mask input or a share register, through logic,
to a share register or an output, the netlist must still do so.
"""

import re
from collections import Counter
from collections.abc import Mapping
from typing import Any, NamedTuple

from veilkem.lab.rtl.cells import Cell, Cells, read_cells
from veilkem.lab.rtl.design import Design
from veilkem.lab.rtl.yosys import synthesise

# Nothing is optimised but constants and unused logic.
_AS_WRITTEN = """
    setattr -mod -set keep_hierarchy 1 vk_flop$* vk_gate$*
    techmap; flatten; opt_expr; opt_clean
"""
_FLIP_FLOP = re.compile(r"FD[RSCP]E|TRELLIS_FF|\$_S?DFF.*")
_LOGIC = re.compile(
    r"LUT\d|INV|MUXF\d|CARRY4|CCU2C|PFUMX|L6MUX21|\$_(NOT|AND|OR|XOR|XNOR|MUX|BUF)_"
)
# The stream unit's shifters, as written, join bits that no setting selects, and its products go
# through multiplier blocks. It works on one share, and no word enters twice, so none can cancel.
_ARITHMETIC = re.compile(r"(.*\.)?u_function\.u_(operands|results)\..*")


class Separation(NamedTuple):
    registers: int
    gates: int
    paths: int
    merged: list[str]
    """The registers that lack a flip-flop of their own, and the gates that lost their boundary."""
    removed: list[str]
    """The paths that are gone."""


def check_separation(design: Design, mapped: Cells) -> Separation:
    written = read_cells(synthesise(design, _AS_WRITTEN))
    words = [f"{scope}.q_o" for scope, module in written.kept.items() if module == "vk_flop"]
    wanted, found = _flip_flops(written, words), _flip_flops(mapped, words)
    owners = Counter(cell.name for cell in found.values())
    found = {name: cell for name, cell in found.items() if owners[cell.name] == 1}
    gates = {scope for scope, module in written.kept.items() if module == "vk_gate"}
    merged = (wanted.keys() - found.keys()) | (gates - mapped.kept.keys())
    paths = _paths(written, wanted)
    removed = [path for path in paths - _paths(mapped, found) if merged.isdisjoint(path)]
    return Separation(
        len(wanted), len(gates), len(paths), sorted(merged), sorted(map(" to ".join, removed))
    )


def masking_problems(parts: Mapping[str, dict[str, Any]], control: dict[str, Any]) -> list[str]:
    """A sentence for each failure in these Separations, which are given as dictionaries."""
    found = []
    for name, masking in parts.items():
        if not masking["registers"]:
            found.append(f"{name} has no share registers to check.")
        for key, what in (
            ("merged", "registers or gates"),
            ("removed", "paths of masks and shares"),
        ):
            if lost := masking[key]:
                found.append(f"In {name}, synthesis {key} {len(lost):,} {what}, such as {lost[0]}.")
    if not (control["merged"] and control["removed"]):
        found.append("The check missed the control's merged registers or its removed mask.")
    return found


def _flip_flops(netlist: Cells, words: list[str]) -> dict[str, Cell]:
    cells = {c.outputs["Q"][0]: c for c in netlist.cells if _FLIP_FLOP.fullmatch(c.type)}
    return {
        f"{word}[{bit}]": cells[net]
        for word in words
        for bit, net in enumerate(netlist.wires.get(word, ()))
        if net in cells
    }


def _paths(netlist: Cells, registers: dict[str, Cell]) -> set[tuple[str, str]]:
    operands = {
        net: _inputs(cell)
        for cell in netlist.cells
        if _LOGIC.fullmatch(cell.type)
        for nets in cell.outputs.values()
        for net in nets
    }
    starts = {cell.outputs["Q"][0]: name for name, cell in registers.items()}
    ends = {n: _inputs(cell) for n, cell in registers.items() if not _ARITHMETIC.fullmatch(n)}
    for port, nets in netlist.inputs.items():
        if "mask" in port:
            starts |= {net: f"{port}[{bit}]" for bit, net in enumerate(nets)}
    for port, nets in netlist.outputs.items():
        ends |= {f"{port}[{bit}]": [net] for bit, net in enumerate(nets)}

    paths = set()
    for end, waiting in ends.items():
        cone = set()
        while waiting:
            if (net := waiting.pop()) not in cone:
                cone.add(net)
                waiting += operands.get(net, ())
        paths |= {(starts[net], end) for net in cone if starts.get(net, end) != end}
    return paths


def _inputs(cell: Cell) -> list[int]:
    return [net for nets in cell.inputs.values() for net in nets]
