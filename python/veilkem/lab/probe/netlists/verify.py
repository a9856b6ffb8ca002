"""The modules and controls of `veilkem hw verify`, and the verdict on each."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from veilkem.lab.probe.netlists import sequences
from veilkem.lab.probe.netlists.bench import Bench
from veilkem.lab.probe.netlists.independence import Decision
from veilkem.lab.probe.netlists.probes import Probed, probe_all
from veilkem.lab.probe.netlists.wiring import check_wiring
from veilkem.lab.report.evidence import Summary, chosen
from veilkem.lab.rtl import faults, yosys
from veilkem.lab.rtl.design import Design, Patch
from veilkem.lab.rtl.netlist import gate_netlist

PROBING_MODEL = "glitches-and-transitions-3"
"""Names the model in the evidence. It changes with what a probe sees, and with the sequences."""


@dataclass(frozen=True)
class Case:
    design: Design
    run: Callable[[Bench], None]
    masks_off: bool = False

    def patched(self, *patches: Patch) -> "Case":
        return replace(self, design=replace(self.design, patches=patches))


NARROW = {
    "chi": Case(Design("vk_masked_chi", {"Width": 2}), sequences.run_chi),
    "refresh": Case(Design("vk_refresh", {"Width": 2}), sequences.run_refresh),
    "tree-dom": Case(Design("vk_binomial_dom", {"Lanes": 2}), sequences.run_tree),
    "tree-ti": Case(Design("vk_binomial_ti", {"Lanes": 2}), sequences.run_tree),
    "adder": Case(Design("vk_secure_adder", {"Width": 8}), sequences.run_adder),
}
PARTS = NARROW | {"adder-32": Case(Design("vk_secure_adder", {"Width": 32}), sequences.run_adder)}
CONTROLS = {
    "chi, both products in one cycle": NARROW["chi"].patched(*faults.PRODUCTS_AT_ONCE),
    "tree-dom, AND without its register": NARROW["tree-dom"].patched(*faults.NO_REGISTER),
    "adder, mask from the wrong index": NARROW["adder"].patched(faults.WRONG_INDEX),
    # The refresh never joins the shares, so it has nothing to leak without its masks.
    **{
        f"{name}, masks off": replace(part, masks_off=True)
        for name, part in NARROW.items()
        if name != "refresh"
    },
}

WIRING = {"wiring": Design("vk_accelerators")}
WIRING_CONTROLS = {
    name: Design("vk_coprocessor", patches=patches)
    for name, patches in {
        "wiring, refresh outside chi": faults.REFRESH_OUTSIDE,
        "wiring, multiplexer on both shares": (faults.SHARED_MULTIPLEXER,),
        "wiring, gate without its register": (faults.DECODED_GATE,),
    }.items()
}


def verify(names: Sequence[str], track: Callable[[list[str]], Iterable[str]] = iter) -> Summary:
    """Of these parts, or else of the narrow ones and the wiring.

    The exact check's controls run in either case, and the wiring's run with it.
    """
    names = [*names, *["refresh"] * ("chi" in names)]  # chi is safe only after it
    named = chosen({**PARTS, **WIRING}, names) or {**NARROW, **WIRING}
    parts = {name: PARTS[name] for name in named if name in PARTS}
    cases = parts | CONTROLS
    designs = WIRING | WIRING_CONTROLS if WIRING.keys() <= named.keys() else {}
    results = {}
    for name in track([*cases, *designs]):
        result = check(cases[name]) if name in cases else check_wiring(designs[name])
        results[name] = {"part": name, **result}
    right = all(r["verdict"] == ("pass" if n in named else "leak") for n, r in results.items())
    return {
        "verdict": "pass" if right else "fail",
        "yosys": yosys.version(),
        "parts": [results[name] for name in parts],
        "controls": [results[name] for name in CONTROLS],
        "wiring": [results[name] for name in designs if name in named],
        "wiring_controls": [results[name] for name in designs if name not in named],
    }


def check(case: Case) -> dict[str, Any]:
    bench = Bench(gate_netlist(case.design), masks_off=case.masks_off)
    case.run(bench)
    correct = bench.is_correct()
    outcomes, finding = probe_all(bench) if correct else Probed([], None)
    if not correct:
        verdict = "wrong"
    elif finding:
        verdict = "leak" if finding.effect else "undecided"
    else:
        verdict = "pass"
    return {
        "verdict": verdict,
        "finding": finding and finding._asdict(),
        "module": case.design.top,
        "parameters": dict(case.design.parameters),
        "gates": len(bench.netlist.gates),
        "probes": sum(map(Counter.total, outcomes)),
        "by_cycle": {str(kind): [counts[kind] for counts in outcomes] for kind in Decision},
    }
