"""Checks that outside the verified gadgets, no combinational cone reads two domains that must
stay apart: both shares, or a share and a mask.

Each net gets the domains of all registers and inputs that reach it through logic, whatever the
multiplexers select. Every register, memory, output and gadget input may read only what its role
allows. The one exception is a vk_gate that the selector alone shuts: it turns its own share into
the open one, or back.
"""

import hashlib
import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from veilkem.errors import Error
from veilkem.lab.probe.netlists import shares
from veilkem.lab.probe.netlists.shares import Domain, Role
from veilkem.lab.rtl.design import Design
from veilkem.lab.rtl.netlist import Gate, Netlist, gate_netlist

WIRING_MODEL = "domains-1"
"""Names the rules in the evidence. It changes with them."""

_SHARES = Domain.SHARE_0, Domain.SHARE_1
_NOTHING: frozenset[Domain] = frozenset()


class _Place(NamedTuple):
    """Where a cone starts or ends: a bit of a register or a port, or a whole memory."""

    name: str
    role: Role | None
    drives: Sequence[int] = ()
    reads: Sequence[int] = ()


def roles_digest() -> str:
    """Of all that shares.py says, for the evidence."""
    said = shares.ROLES, shares.GADGETS, shares.SELECTOR
    return hashlib.sha256(json.dumps(said, default=sorted).encode()).hexdigest()


def check_wiring(design: Design) -> dict[str, Any]:
    netlist = gate_netlist(design, apart=list(shares.GADGETS))
    places = list(_places(netlist))
    domains, gates = _spread(netlist, places)
    unnamed = sorted({place.name for place in places if place.role is None})
    flaws = {}
    for place in places:
        read = _NOTHING.union(*(domains[net] for net in place.reads))
        if place.role is not None and not read <= place.role.may_read:
            flaws[place.name] = {"wire": place.name, "reads": sorted(read)}
    return {
        "verdict": "leak" if flaws else "unnamed" if unnamed else "pass",
        "findings": [flaws[name] for name in sorted(flaws)],
        "unnamed": unnamed,
        "module": design.top,
        "gates": len(netlist.gates),
        "cones": sum(len(place.reads) for place in places),
        "gadgets": sorted(_gadgets(netlist)),
        "share_gates": gates,
    }


def _spread(
    netlist: Netlist, places: list[_Place]
) -> tuple[dict[int, frozenset[Domain]], list[str]]:
    """The domains that reach each net, and the gates that turned one into another."""
    domains: dict[int, frozenset[Domain]] = defaultdict(frozenset)
    for place in places:
        for net in place.drives:
            if place.role and net > 1:
                domains[net] |= place.role.holds
    if any(port.after is not None for memory in netlist.memories for port in memory.reads):
        raise Error("the check of the wiring needs a register on each read port of a memory")

    shut = _shut_gates(netlist)
    used = set()
    for gate in netlist.gates:
        read = _NOTHING.union(*(domains[net] for net in gate.inputs))
        if share := shut.get(gate.scope):
            (control,) = netlist.wires[f"{gate.scope}.open_i"]
            if not domains[control] and read in ({share}, {Domain.OPEN}):
                read ^= {share, Domain.OPEN}
                used.add(gate.scope)
        domains[gate.output] |= read
    return domains, sorted(used)


def _shut_gates(netlist: Netlist) -> dict[str, Domain]:
    """Each vk_gate that gives zero while a bit of the selector is zero, whatever else changes."""
    registers = {flop.q for flop in netlist.flops}
    shut = {}
    for name, nets in netlist.wires.items():
        if not f".{name}".endswith(f".{shares.SELECTOR}") or not registers.issuperset(nets):
            continue
        for share, net in zip(_SHARES, nets, strict=True):
            known = {0: 0, 1: 1, net: 0}
            for gate in netlist.gates:
                if (value := _forced(gate, known)) is not None:
                    known[gate.output] = value
            for scope, module in netlist.kept.items():
                if module == "vk_gate" and all(
                    known.get(bit) == 0 for bit in netlist.wires[f"{scope}.q_o"]
                ):
                    shut[scope] = share
    return shut


def _forced(gate: Gate, known: dict[int, int]) -> int | None:
    """The gate's output, if its known inputs hold it steady."""
    values = [known.get(net) for net in gate.inputs]
    match gate.kind, values:
        case "not", [int(a)]:
            return 1 - a
        case "xor", [int(a), int(b)]:
            return a ^ b
        case "mux", [_, _, int(select)]:
            return values[select]
        case (("and" | "or"), _):
            dominant = int(gate.kind == "or")
            return dominant if dominant in values else None if None in values else 1 - dominant
    return None


def _gadgets(netlist: Netlist) -> dict[str, str]:
    return {scope: module for scope, module in netlist.kept.items() if module in shares.GADGETS}


def _places(netlist: Netlist) -> Iterator[_Place]:
    for name, nets in netlist.inputs.items():
        yield _Place(name, _role(name), drives=nets)
    for name, nets in netlist.outputs.items():
        yield _Place(name, _role(name), reads=nets)

    gadgets = _gadgets(netlist)
    for scope, module in gadgets.items():
        yield from _gadget_ports(netlist, scope, shares.GADGETS[module])
    inside = tuple(f"{scope}." for scope in gadgets)
    names = _register_names(netlist)
    for flop in netlist.flops:
        if not f"{flop.scope}.".startswith(inside):
            name = names.get(flop.q, f"{flop.scope}.?")
            yield _Place(name, _role(name), drives=[flop.q], reads=[flop.d, flop.reset_n])

    for memory in netlist.memories:
        role = _role(memory.name)
        given = [
            net for port in memory.writes for net in (*port.address, *port.data, *port.enables)
        ]
        given += [net for port in memory.reads for net in (*port.address, port.enable, port.clear)]
        taken = [net for port in memory.reads for net in port.data]
        yield _Place(memory.name, role, drives=taken, reads=given)


def _gadget_ports(
    netlist: Netlist, scope: str, roles: dict[str, tuple[Role, ...]]
) -> Iterator[_Place]:
    for name, nets in netlist.wires.items():
        within, _, port = name.rpartition(".")
        if within == scope and port.endswith(("_i", "_o")):
            parts = roles.get(port, (shares.PUBLIC,))
            width = len(nets) // len(parts)
            for index, role in enumerate(parts):
                part = nets[index * width : (index + 1) * width]
                label = f"{name}[{index}]" if len(parts) > 1 else name
                yield _Place(label, role, drives=part if port.endswith("_o") else (), reads=part)


def _register_names(netlist: Netlist) -> dict[int, str]:
    """Of the wires on a flip-flop's output, the one that its own module most likely assigns."""
    scopes = {flop.q: f"{flop.scope}." if flop.scope else "" for flop in netlist.flops}
    candidates = defaultdict(list)
    for name, nets in netlist.wires.items():
        for net in nets:
            if net in scopes and name.startswith(scopes[net]):
                candidates[net].append((".u_" in f".{name[len(scopes[net]) :]}", name))
    return {
        net: min(names, key=lambda n: (n[0], not n[1].endswith("_q"), len(n[1]), n[1]))[1]
        for net, names in candidates.items()
    }


def _role(name: str) -> Role | None:
    matching = (r for p, r in shares.ROLES.items() if re.fullmatch(rf"(.*\.)?({p})", name))
    return next(matching, None)
