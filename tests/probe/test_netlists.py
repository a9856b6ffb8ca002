"""`veilkem hw verify`: the real modules pass, and planted flaws do not."""

import itertools
import json
import random
from collections import Counter

import pytest

from veilkem.lab.probe.netlists import independence, verify
from veilkem.lab.probe.netlists.bench import Bench
from veilkem.lab.probe.netlists.formulas import Formulas
from veilkem.lab.probe.netlists.independence import Decision, decide
from veilkem.lab.probe.netlists.probes import probe_all
from veilkem.lab.rtl.design import Patch
from veilkem.lab.rtl.netlist import gate_netlist

EARLY_COUNT = (
    Patch("vk_binomial_dom.sv", "wave_q[b+1] || shift_i", "wave_q[b] || shift_i"),
    Patch("vk_binomial_dom.sv", "count_q[b][s] ^ late_q", "count_q[b][s] ^ carry[b][s]"),
)


@pytest.fixture
def one_control(monkeypatch):
    monkeypatch.setattr(verify, "CONTROLS", {"off": verify.CONTROLS["chi, masks off"]})


@pytest.mark.evidence
def test_the_modules_pass_and_the_controls_leak(cli, tmp_path):
    outcome = cli("hw", "verify", "--json", "--report", "report")
    assert outcome.status == 0, outcome.err
    summary = json.loads(outcome.out)
    assert summary == json.loads((tmp_path / "report" / "report.json").read_text())
    assert [(r["part"], r["verdict"]) for r in summary["parts"]] == [
        (name, "pass") for name in ("chi", "refresh", "tree-dom", "tree-ti", "adder")
    ]
    assert all(r["probes"] > 200 for r in summary["parts"])
    effects = {r["part"]: r["finding"]["effect"] for r in summary["controls"]}
    assert len(effects) == 7 and None not in effects.values()
    assert effects["chi, both products in one cycle"] == "glitch"
    assert effects["adder, mask from the wrong index"] == "value"
    assert (tmp_path / "report" / "report.html").read_text().count("<img") == 12
    assert [r["verdict"] for r in summary["wiring"]] == ["pass"]
    assert [r["verdict"] for r in summary["wiring_controls"]] == ["leak"] * 3
    assert "[1/16] chi" in outcome.err


def test_chi_passes_and_its_controls_leak(cli, monkeypatch, tmp_path):
    controls = {name: case for name, case in verify.CONTROLS.items() if name.startswith("chi")}
    monkeypatch.setattr(verify, "CONTROLS", controls)
    outcome = cli("hw", "verify", "--part", "chi", "--json", "--report", "report")
    assert outcome.status == 0, outcome.err
    summary = json.loads(outcome.out)
    assert [r["verdict"] for r in summary["parts"]] == ["pass", "pass"]  # with the refresh
    assert [r["verdict"] for r in summary["controls"]] == ["leak", "leak"]
    assert summary["controls"][0]["finding"]["effect"] == "glitch"
    assert (tmp_path / "report" / "report.html").read_text().count("<img") == 4


def test_a_flaw_that_only_a_transition_shows(cli, monkeypatch, one_control):
    """The count takes a carry at once, so a cross product sees the carry's other share."""
    monkeypatch.setitem(verify.PARTS, "tree-dom", verify.PARTS["tree-dom"].patched(*EARLY_COUNT))
    outcome = cli("hw", "verify", "--part", "chi", "tree-dom")
    assert outcome.status == 1
    assert "tree-dom: a transition shows a secret at the input of g_bit[" in outcome.err


@pytest.mark.parametrize(
    ("part", "patch"),
    [
        ("chi", Patch("vk_masked_chi.sv", "s == 0 ? '1 : '0", "'0")),
        ("tree-dom", Patch("vk_binomial_dom.sv", "(carry[b]),", "(b == 2 ? '0 : carry[b]),")),
        ("adder", Patch("vk_secure_adder.sv", "[Width] ^ top_passed[s]", "[Width]")),
    ],
)
@pytest.mark.sample("chi-*")
def test_a_wrong_result_is_noticed(part, patch):
    assert verify.check(verify.PARTS[part].patched(patch))["verdict"] == "wrong"


def test_the_sharing_that_the_refresh_takes_would_leak_in_chi():
    bench = Bench(gate_netlist(verify.PARTS["chi"].design))
    word = bench.shared(2).shares
    for _ in range(3):
        bench.cycle(step_i=True, rows_i=5 * word[:2] + 5 * word[2:], mask_i=bench.masks("mask_i"))
    assert probe_all(bench).first.effect


def test_a_control_that_passes_fails_the_run(cli, monkeypatch):
    monkeypatch.setattr(verify, "CONTROLS", {"sound": verify.PARTS["chi"]})
    outcome = cli("hw", "verify", "--part", "chi")
    assert outcome.status == 1 and 'control "sound" must leak' in outcome.err


def test_what_cannot_be_enumerated_does_not_pass(monkeypatch):
    monkeypatch.setattr(independence, "MOST_CELLS", 16)
    monkeypatch.setattr(independence, "_enumerate", independence._enumerate.__wrapped__)
    assert verify.check(verify.PARTS["adder"])["verdict"] == "undecided"


def leaks_by_brute_force(nodes, observed):
    free = [i for kind in ("secret", "mask") for i, node in enumerate(nodes) if node.kind == kind]
    secrets = sum(node.kind == "secret" for node in nodes)
    counts = {}
    for choice in itertools.product((0, 1), repeat=len(free)):
        values = dict(zip(free, choice, strict=True))
        for index, node in enumerate(nodes):
            if node.operands:
                a, b = (values[bit >> 1] ^ bit & 1 for bit in node.operands)
                values[index] = a ^ b if node.kind == "xor" else a & b
        counts.setdefault(choice[:secrets], Counter())[tuple(values[i] for i in observed)] += 1
    return any(count != counts[(0,) * secrets] for count in counts.values())


@pytest.mark.parametrize("small", [0, 64])
def test_random_circuits_agree_with_brute_force(monkeypatch, small):
    monkeypatch.setattr(independence, "_SMALL", small)
    draw = random.Random(small)
    outcomes = Counter()
    for _ in range(300):
        f = Formulas()
        bits = [f.mask() for _ in range(5)]
        if draw.getrandbits(1):  # the same masks, in a form that only enumeration sees through
            bits = [f.and_(mask, f.or_(mask, bits[0])) for mask in bits]
        bits += [f.xor(f.secret(), mask) for mask in bits[:3]]
        usable = bits[draw.randint(0, 3) :]  # so that some secrets stay hidden
        for _ in range(12):
            a, b = draw.sample(usable, 2)
            usable.append(draw.choice([f.xor, f.xor, f.and_, f.or_])(a, b))
        observed = {bit >> 1 for bit in draw.sample(usable[-8:], draw.randint(1, 4))} - {0}
        outcome = decide(f.nodes, observed)
        assert (outcome == Decision.LEAKS) == leaks_by_brute_force(f.nodes, observed)
        outcomes[outcome] += 1
    assert len(outcomes) == 3 and min(outcomes.values()) > 20, outcomes
