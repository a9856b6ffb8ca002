"""`veilkem hw synth`, on its smallest masked part. `make evidence` runs it on all."""

import json

import pytest

from veilkem.errors import Error
from veilkem.lab.rtl.cells import Cell
from veilkem.lab.rtl.design import Design
from veilkem.lab.synth import area, survey
from veilkem.lab.synth.separation import Separation, check_separation
from veilkem.lab.toolchain import tools

CHI = ("hw", "synth", "--part", "chi")


@pytest.fixture
def untimed(monkeypatch):
    """Routing takes longer than all the rest."""
    monkeypatch.setitem(survey.PARTS, "chi", survey.PARTS["chi"]._replace(timed=False))


@pytest.mark.evidence
def test_a_part_is_routed(cli):
    (chi,) = json.loads(cli(*CHI, "--json").out)["parts"]
    assert 50 < chi["mhz"] < 600


def test_a_part_is_measured_and_checked(cli, tmp_path, untimed):
    outcome = cli(*CHI, "--json", "--report", "report")
    assert outcome.status == 0, outcome.err
    summary = json.loads(outcome.out)
    (chi,) = summary["parts"]
    share_registers = 2 * 32 * (6 + 8 + 6 + 7)  # the four stages
    assert chi["masking"]["registers"] == share_registers == chi["flip_flops"]
    assert 200 < chi["luts"] < 1488 and chi["dsps"] == chi["block_rams"] == 0
    assert summary["budget"] is None
    assert summary["control"]["removed"] == ["mask_i[0] to u_sum.q_o[0]"]
    assert len(summary["control"]["merged"]) == 4  # two registers, two gates
    page = (tmp_path / "report" / "report.html").read_text()
    assert f"{chi['luts']} (1,488)" in page and "The tools differ" in page and "<img" in page


def test_a_merged_register_and_a_removed_mask_fail_the_run(cli, monkeypatch):
    monkeypatch.setattr(survey, "Design", lambda *_, **__: survey.CONTROL)
    monkeypatch.setitem(survey.PARTS, "chi", survey.Part("", masked=True, timed=False))
    outcome = cli(*CHI)
    assert outcome.status == 1
    assert "merged 4 registers or gates" in outcome.err and "removed 1 paths" in outcome.err


def test_a_blind_check_fails_the_run(cli, monkeypatch, untimed):
    monkeypatch.setattr(survey, "check_separation", lambda *_: Separation(0, 0, 0, [], []))
    outcome = cli(*CHI)
    assert outcome.status == 1
    assert "missed the control" in outcome.err and "no share registers" in outcome.err


def test_the_budget_is_a_limit(cli, monkeypatch, untimed):
    luts = area.area_of(area.xilinx_cells(Design("vk_masked_chi")).cells).luts
    monkeypatch.setattr(survey, "BUDGETED", ("chi", "chi"))
    monkeypatch.setattr(survey, "LUT_LIMIT", 2 * luts)
    assert f"take {2 * luts:,} LUTs" in cli(*CHI).out
    monkeypatch.setattr(survey, "LUT_LIMIT", 2 * luts - 1)
    assert cli(*CHI).status == 1


def test_the_ntt_and_the_coprocessor_together_check_the_whole_budget(monkeypatch, untimed):
    for name in ("ntt", "coprocessor"):
        monkeypatch.setitem(survey.PARTS, name, survey.Part("vk_queue", timed=False))
    monkeypatch.setitem(survey.PARTS, "accelerators", survey.PARTS["chi"])
    luts = area.area_of(area.xilinx_cells(Design("vk_masked_chi")).cells).luts
    assert survey.survey(["ntt", "coprocessor"])["budget"]["luts"] == luts
    assert survey.survey(["ntt"])["budget"] is None


def test_luts_count_in_every_role():
    def area_of(*kinds):
        return area.area_of(Cell(kind, "", "", {}, {}, {}) for kind in kinds)

    kinds = ("LUT1", "LUT6", "INV", "RAM64M", "CARRY4", "FDCE", "DSP48E1", "RAMB18E1", "RAMB36E1")
    assert area_of(*kinds) == (7, 1, 1, 1.5)
    with pytest.raises(Error, match="SRL16E"):
        area_of("SRL16E")


@pytest.mark.evidence
def test_with_its_boundaries_the_control_is_sound():
    design = Design(survey.CONTROL.top)
    assert check_separation(design, area.xilinx_cells(design)) == (3, 2, 4, [], [])


@pytest.mark.parametrize("command", ["synth", "verify"])
def test_refusals(cli, monkeypatch, tmp_path, command):
    assert cli("hw", command, "--part", "nothing").refused("choose from")
    (tmp_path / "file").touch()
    assert cli("hw", command, "--report", "file").refused("file")
    monkeypatch.setattr(tools.importlib.util, "find_spec", lambda name: None)
    assert cli("hw", command).refused("pip install '.[hardware]'")
