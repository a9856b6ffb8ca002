"""`veilkem hw leak`: short campaigns, and the controls that they must flag."""

import dataclasses
import json

import numpy as np
import pytest

from veilkem.errors import CheckError, InputError
from veilkem.lab.leak.netlist import netlist_experiment
from veilkem.lab.rtl.design import Design
from veilkem.lab.rtl.faults import WRONG_INDEX
from veilkem.lab.rtl.netlist import gate_netlist
from veilkem.lab.rtl.toggles import accelerator_bench, system_bench
from veilkem.lab.rtl.toggles.accelerator_bench import AcceleratorBench
from veilkem.lab.rtl.toggles.draws import Draws
from veilkem.lab.rtl.toggles.plan import LanePlan
from veilkem.lab.subjects import schedules
from veilkem.lab.subjects.hardware import SUBJECTS
from veilkem.lab.tvla.campaign import StoppedError

# evidence/ has the rest.
ROUTINES = ("keccak", "binomial", "b2a-q", "decode", "compare", "flush")


def campaign(cli, names, *options):
    result = cli("hw", "leak", "--subject", *names, *options, "--json")
    summaries = json.loads(result.out)["subjects"]
    assert [summary["subject"] for summary in summaries] == list(names)
    return result.status, summaries


@pytest.mark.parametrize("names", [("chi", "adder"), ("tree-dom", "tree-ti")], ids="+".join)
@pytest.mark.sample("chi+adder")
def test_each_accelerator_passes_and_leaks_with_masks_off(cli, names):
    status, summaries = campaign(cli, names, "--traces", 20_000)
    assert status == 0
    assert all(s["traces"] == 20_000 and 0 < s["max_t"] < s["threshold"] for s in summaries)
    status, summaries = campaign(cli, names, "--traces", 500, "--masks-off")
    assert status == 1 and all(s["verdict"] == "leak" and s["max_t"] > 20 for s in summaries)


def test_the_wrong_index_is_flagged_where_it_shows(cli, tmp_path):
    result = cli(
        "hw", "leak", "--subject", "adder-wrong-index", "--traces", 20_000, "--report", "r"
    )
    assert result.status == 1 and "LEAK." in result.out and "no glitches" in result.out
    (summary,) = json.loads((tmp_path / "r" / "report.json").read_text())["subjects"]
    assert not {"u_x", "u_y", "u_generate", "g_level[0]"} & {x["part"] for x in summary["leaks"]}
    nets = [net["net"] for leak in summary["leaks"] for net in leak["nets"]]
    assert any(".u_g." in net for net in nets)
    page = (tmp_path / "r" / "report.html").read_text()
    assert page.count("data:image/png") == 2 and nets[0] in page


def test_one_checkpoint_resumes_several_subjects(cli, monkeypatch):
    options = (["adder", "chi"], "--traces", 512, "--masks-off")
    work, jobs = LanePlan.work, []
    monkeypatch.setattr(LanePlan, "work", lambda plan, job: jobs.append(job) or work(plan, job))
    expected, total = campaign(cli, *options), len(jobs)

    def fail_in_chi(plan, job):
        if plan.section == "chi/" and job.run == 1:
            raise StoppedError("the power failed")
        return work(plan, job)

    with monkeypatch.context() as patch:
        patch.setattr(LanePlan, "work", fail_in_chi)
        stopped = cli("hw", "leak", "--subject", *options[0], *options[1:], "--resume", "saved")
    assert stopped.status == 2 and "the same command goes on from here" in stopped.err
    jobs.clear()
    assert campaign(cli, *options, "--resume", "saved") == expected
    assert len(jobs) == total // 4 and all(job.run == 1 for job in jobs)

    for command in (["hw", "leak", "--subject", "adder"], ["leak", "--gadget", "and"]):
        other = cli(*command, "--traces", 256, "--resume", "saved")
        assert other.status == 2 and "other options" in other.err


@pytest.mark.evidence
def test_the_system(cli):
    """One test, since its parts share a netlist that takes seconds to read."""
    status, summaries = campaign(cli, ROUTINES, "--traces", 512)
    assert status == 0, [summary["leaks"][:1] for summary in summaries]
    assert all({"register file", "multiplier", "chi"} < set(s["parts"]) for s in summaries)

    status, summaries = campaign(cli, ROUTINES[:2], "--traces", 100, "--masks-off")
    assert all("register file" in {leak["part"] for leak in s["leaks"]} for s in summaries)

    status, (summary,) = campaign(cli, ["no-flush"], "--traces", 512, "--nets")
    assert status == 1
    first = summary["leaks"][0]
    assert first["function"] and first["source"] and first["nets"]

    bench = netlist_experiment(SUBJECTS["keccak"]).plan.source.bench
    spoilt, shares = system_bench.Simulator(bench.circuit), Draws(0, 1, 4, False)
    bench._to_mark(spoilt, bench.begin(spoilt, shares))
    with pytest.raises(CheckError, match="memory differs from the RTL's"):
        bench._check_rtl(spoilt, *bench._draw(Draws(0, 2, 4, False)), lane=0)


def test_a_netlist_must_equal_its_rtl_share_by_share(monkeypatch):
    """The faulty adder's sums are right, but their shares are not those of the RTL."""
    adder = Design("vk_secure_adder")
    faulty = gate_netlist(dataclasses.replace(adder, patches=(WRONG_INDEX,)))
    monkeypatch.setattr(accelerator_bench, "gate_netlist", lambda design: faulty)
    with pytest.raises(CheckError, match="differs from its RTL at sum_o"):
        AcceleratorBench(adder, schedules.adder)


def test_a_schedule_that_breaks_the_protocol_is_refused():
    def never_valid(draws):
        schedule = schedules.adder(draws)
        del schedule.cycles[2]["valid_i"]
        return schedule

    with pytest.raises(CheckError, match="gives a wrong sum_o"):
        AcceleratorBench(Design("vk_secure_adder"), never_valid)


def test_a_worker_with_other_rtl_is_refused():
    source = netlist_experiment(SUBJECTS["adder"]).plan.source
    with pytest.raises(InputError, match="another release"):
        _ = dataclasses.replace(source, digest="0" * 64).bench


@pytest.mark.parametrize("traces", [20, 258, 5000])
def test_exactly_the_traces_asked_for_are_counted(traces):
    """In its first cycle the adder's valid_i rises, in every trace."""
    plan = netlist_experiment(SUBJECTS["adder"], traces, masks_off=True).plan
    jobs = [job for job in plan.jobs() if job.run == 0]
    sums, squares = sum(map(plan.work, jobs))[0]
    point = np.flatnonzero(sums)[0]
    assert sums[point] ** 2 / squares[point] == traces // 2
    assert sum(job.ends_stage for job in jobs) == len(plan.stages)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--subject", "chi", "sbox"], "unknown subject 'sbox'; choose from chi, "),
        (["--traces", "7"], "must be even"),
        (["--report", "/dev/null/report"], "Not a directory"),
    ],
)
def test_bad_input_is_refused_before_any_work(cli, options, cause):
    assert cli("hw", "leak", *options).refused(cause)


def test_a_missing_tool_is_named_before_any_work(cli, monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert cli("hw", "leak").refused("verilator")
