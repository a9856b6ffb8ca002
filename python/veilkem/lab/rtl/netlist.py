"""A design as simple gates, flip-flops and memories, all on one rising clock edge."""

import graphlib
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from veilkem.errors import Error
from veilkem.lab.rtl.cells import Cell, Cells, Nets, read_cells
from veilkem.lab.rtl.design import Design
from veilkem.lab.rtl.yosys import synthesise

# Each module is mapped by itself, so that its gates keep their scope. Constants, unused logic and
# duplicates are then removed across all borders but those of keep_hierarchy. Another script makes
# other netlists, so TOGGLE_MODEL and PROBING_MODEL must change with it.
_SCRIPT = """
    opt -fast -nodffe -nosdff; opt; wreduce; peepopt; alumacc; opt -fast
    memory_dff; memory_collect; opt_clean
    techmap; opt -fast
    dfflegalize -cell $_DFF_P_ 01 -cell $_DFFE_PP_ 01 -cell $_DFF_PN?_ 01 -cell $_DFFE_PN?P_ 01
    abc -g AND,OR,XOR,MUX -script +strash;dretime;map,-a
    flatten -scopename -noscopeinfo; opt -fast -nodffe -nosdff
"""

Kind = Literal["not", "and", "or", "xor", "mux"]
_KINDS: dict[str, Kind] = {
    "$_NOT_": "not",
    "$_AND_": "and",
    "$_OR_": "or",
    "$_XOR_": "xor",
    "$_MUX_": "mux",
}


class Gate(NamedTuple):
    kind: Kind
    inputs: Nets
    """A mux has (a, b, select), and gives b if select is set."""
    output: int
    scope: str


class Flop(NamedTuple):
    """An enable or a synchronous reset is a gate before `d`."""

    d: int
    q: int
    reset_n: int
    """Asynchronous and active low; net 1 if there is none."""
    reset_value: int
    scope: str


class ReadPort(NamedTuple):
    address: Nets
    data: Nets
    after: int | None
    """It is combinational, and follows this many gates. None for a port with a register."""
    enable: int
    clear: int
    """Loads `clear_value` into the register: always, or only with `enable`."""
    clear_value: int
    clear_needs_enable: bool
    transparent: bool
    """Whether the register takes the word written at the same edge, not the old one."""


class WritePort(NamedTuple):
    address: Nets
    data: Nets
    enables: Nets
    """One for each bit."""


class Memory(NamedTuple):
    name: str
    scope: str
    width: int
    size: int
    offset: int
    """The address of the first word."""
    initial: int
    """All words, the first in the lowest bits."""
    reads: tuple[ReadPort, ...]
    writes: tuple[WritePort, ...]
    """A later port wins."""


@dataclass(frozen=True)
class Netlist:
    net_count: int
    """Nets are numbered below this, with gaps. 0 and 1 are the constants."""
    inputs: dict[str, Nets]
    outputs: dict[str, Nets]
    wires: dict[str, Nets]
    """By hierarchical name. Optimisation drops some, and may leave a bit without a driver."""
    gates: list[Gate]
    """Each after those that drive it."""
    flops: list[Flop]
    memories: list[Memory]
    kept: dict[str, str] = field(default_factory=dict)
    """The module of each instance that kept its boundary, and so its ports, by its scope."""


def gate_netlist(design: Design, apart: Sequence[str] = ()) -> Netlist:
    """The modules in `apart` keep their boundaries, as if they had keep_hierarchy."""
    keeping = "".join(f"setattr -mod -set keep_hierarchy 1 {module}$*\n" for module in apart)
    return _from_cells(read_cells(synthesise(design, keeping + _SCRIPT)))


def _from_cells(flat: Cells) -> Netlist:
    gates: list[Gate] = []
    flops: list[Flop] = []
    memories: list[Cell] = []
    clocks: set[int] = set()
    net_count = flat.net_count
    for cell in flat.cells:
        if cell.type == "$mem_v2":
            memories.append(cell)
            clocks |= {*cell.inputs["WR_CLK"], *cell.inputs["RD_CLK"]} - {0, 1}
            continue
        pins = {name: nets[0] for name, nets in (cell.inputs | cell.outputs).items()}
        if cell.type in _KINDS:
            inputs = tuple(pins[name] for name in "ABS" if name in pins)
            gates.append(Gate(_KINDS[cell.type], inputs, pins["Y"], cell.scope))
        elif flop := re.fullmatch(r"\$_DFFE?_P(?:N([01]))?([PN]?)_", cell.type):
            d, q = pins["D"], pins["Q"]
            if flop[2]:
                choices = (q, d) if flop[2] == "P" else (d, q)
                gates.append(Gate("mux", (*choices, pins["E"]), net_count, cell.scope))
                d, net_count = net_count, net_count + 1
            flops.append(Flop(d, q, pins.get("R", 1), int(flop[1] or 0), cell.scope))
            clocks.add(pins["C"])
        else:
            raise Error(f"{cell.name} is a {cell.type}, which the lab cannot simulate")
    if len(clocks) > 1:
        raise Error("the design has several clocks, which the lab cannot simulate")
    gates, after = _in_order(gates, [port for cell in memories for port in _reads(cell, {})])
    return Netlist(
        net_count,
        flat.inputs,
        flat.outputs,
        flat.wires,
        gates,
        flops,
        [_memory(cell, after) for cell in memories],
        flat.kept,
    )


def _in_order(gates: list[Gate], reads: list[ReadPort]) -> tuple[list[Gate], dict[int, int]]:
    """The gates sorted, and how many come before each net that is read from a memory."""
    gate_of = {gate.output: gate for gate in gates}
    needs = {gate.output: gate.inputs for gate in gates}
    for port in reads:
        if port.after is not None:
            needs |= dict.fromkeys(port.data, port.data[:1]) | {port.data[0]: port.address}
    ordered: list[Gate] = []
    after: dict[int, int] = {}
    try:
        for net in graphlib.TopologicalSorter(needs).static_order():
            if net in gate_of:
                ordered.append(gate_of[net])
            else:
                after[net] = len(ordered)
    except graphlib.CycleError as error:
        scopes = sorted({gate_of[net].scope or "the top" for net in gate_of.keys() & error.args[1]})
        raise Error(f"a combinational loop runs through {', '.join(scopes)}") from None
    return ordered, after


def _memory(cell: Cell, after: dict[int, int]) -> Memory:
    width, bits = _number(cell, "WIDTH"), _number(cell, "ABITS")
    writes = tuple(
        WritePort(
            _part(cell.inputs["WR_ADDR"], port, bits),
            _part(cell.inputs["WR_DATA"], port, width),
            _part(cell.inputs["WR_EN"], port, width),
        )
        for port in range(_number(cell, "WR_PORTS"))
    )
    size, offset, initial = (_number(cell, name) for name in ("SIZE", "OFFSET", "INIT"))
    return Memory(cell.name, cell.scope, width, size, offset, initial, _reads(cell, after), writes)


def _reads(cell: Cell, after: dict[int, int]) -> tuple[ReadPort, ...]:
    def bits_of(name: str, port: int, bits: int = 1) -> int:
        return _number(cell, name) >> port * bits & (1 << bits) - 1

    width = _number(cell, "WIDTH")
    ports = []
    for port in range(_number(cell, "RD_PORTS")):
        data = _part(cell.outputs["RD_DATA"], port, width)
        ports.append(
            ReadPort(
                _part(cell.inputs["RD_ADDR"], port, _number(cell, "ABITS")),
                data,
                None if bits_of("RD_CLK_ENABLE", port) else after.get(data[0], 0),
                cell.inputs["RD_EN"][port],
                cell.inputs["RD_SRST"][port],
                bits_of("RD_SRST_VALUE", port, width),
                bool(bits_of("RD_CE_OVER_SRST", port)),
                bool(bits_of("RD_TRANSPARENCY_MASK", port, _number(cell, "WR_PORTS"))),
            )
        )
    return tuple(ports)


def _number(cell: Cell, parameter: str) -> int:
    return int(cell.parameters[parameter].strip().replace("x", "0") or "0", 2)


def _part(nets: Nets, index: int, width: int) -> Nets:
    return nets[index * width : (index + 1) * width]
