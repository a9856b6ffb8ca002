"""The check of the wiring in `veilkem hw verify`: each rule catches the flaw that it is for."""

import json
from pathlib import Path

import pytest

from veilkem.lab.probe.netlists import verify
from veilkem.lab.probe.netlists.wiring import check_wiring
from veilkem.lab.rtl.design import Design, Patch

SMALL = Path(__file__).with_name("small_wiring.sv")
BOTH = ["share 0", "share 1"]


def small(*edit):
    return Design(SMALL.stem, patches=(Patch(SMALL.name, *edit),) if edit else (), files=(SMALL,))


def found(result):
    return {finding["wire"]: finding["reads"] for finding in result["findings"]}


# fmt: off
FLAWS = {
    "mask-behind-a-gadget": ("| returned[1])", "| returned[1] ^ entropy_i)",
                        "u_share1.u_state.q_o", ["a mask", "share 1"]),
    "other-share-behind-a-gadget": ("| returned[1])", "| returned[funct3_i[0]])",
                               "u_share1.u_state.q_o", BOTH),
    "shares-exchanged": (".word_i(state)", ".word_i({state[0], state[1]})",
                         "u_gadget.word_i[0]", ["share 1"]),
    "share-as-mask": (".mask_i(entropy_i)", ".mask_i(state[0])", "u_gadget.mask_i", ["share 0"]),
    "share-as-control": (".step_i(funct3_i[1])", ".step_i(state[1][0])",
                         "u_gadget.step_i", ["share 1"]),
    "share-as-timing": ("done_o = req_i", "done_o = state[0][0]", "done_o", ["share 0"]),
    "no-gate-in": ("given[0] |", "rs1_i |", "u_share0.u_state.q_o", ["share 0", "the open share"]),
    "no-gate-out": ("= from_share[0] |", "= (state[0] & {2{g_masked.open[0]}}) |",
                    "result_o", ["share 0", "the open share"]),
    "gate-without-selector": (".open_i(open[s]),", ".open_i(open[s] || req_i),", "result_o", BOTH),
    "gate-of-the-other-share": (".open_i(open[s]),", ".open_i(open[1-s]),", "result_o", BOTH),
    "gate-on-both-shares": (".d_i(state[s])", ".d_i(state[req_i])", "result_o", BOTH),
    "gate-opened-by-a-share": (".open_i(open[s]),", ".open_i(open[s] && state[s][0]),",
                               "result_o", BOTH),
}
# fmt: on


@pytest.mark.parametrize("name", FLAWS)
@pytest.mark.sample("mask-behind-a-gadget")
def test_a_flaw_is_found_at_its_wire(name):
    old, new, wire, reads = FLAWS[name]
    result = check_wiring(small(old, new))
    assert result["verdict"] == "leak" and found(result)[wire] == reads


@pytest.fixture
def run(cli, monkeypatch):
    def run(design, control, *options):
        monkeypatch.setattr(verify, "CONTROLS", {})
        monkeypatch.setattr(verify, "WIRING", {"wiring": design})
        monkeypatch.setattr(verify, "WIRING_CONTROLS", {"planted": control})
        return cli("hw", "verify", "--part", "wiring", *options)

    return run


def test_the_command_passes_only_sound_wiring_with_a_control_that_leaks(run):
    flawed = small(*FLAWS["mask-behind-a-gadget"][:2])
    outcome = run(small(), flawed, "--json", "--report", "report")
    assert outcome.status == 0, outcome.err
    (result,) = json.loads(outcome.out)["wiring"]
    assert result["gadgets"] == ["u_gadget"] and len(result["share_gates"]) == 4
    assert "The wiring keeps the shares apart" in run(small(), flawed).out

    outcome = run(flawed, flawed)
    assert outcome.status == 1 and "u_state.q_o reads a mask and share 1" in outcome.err
    outcome = run(small(), small())
    assert outcome.status == 1 and 'control "planted" must leak' in outcome.err


@pytest.mark.evidence
def test_a_register_without_a_role_does_not_pass(run):
    register = "logic new_q; always_ff @(posedge clk_i) new_q <= ^state; assign done_o = new_q;"
    outcome = run(small("assign done_o = req_i;", register), small(*FLAWS["no-gate-in"][:2]))
    assert outcome.status == 1 and "new_q has no role" in outcome.err


def test_the_controls_can_be_planted():
    assert all(design.sources() for design in verify.WIRING_CONTROLS.values())


@pytest.mark.evidence
def test_each_control_leaks_where_its_flaw_is():
    refresh, multiplexer, gate = (found(check_wiring(d)) for d in verify.WIRING_CONTROLS.values())
    assert sorted(refresh.values()) == [["a mask", share] for share in BOTH]
    assert multiplexer == {f"u_keccak.g_masked.u_chi.rows_i[{s}]": BOTH for s in range(2)}
    assert list(gate) == ["result_o"] and set(gate["result_o"]) > set(BOTH)


@pytest.mark.evidence
def test_a_memory_that_takes_the_other_share_is_found():
    patch = Patch("vk_masked_alu.sv", "copy ? count[s]", "copy ? count[0]")
    ((wire, reads),) = found(check_wiring(Design("vk_coprocessor", patches=(patch,)))).items()
    assert "g_share[1].u_queue" in wire and reads == BOTH
