"""Each gadget of the catalogue is described truly, and `bench` and `leak` know it by name."""

import dataclasses
import json
import re

import pytest

from support.builds import ROOT
from veilkem.errors import CheckError
from veilkem.lab import gadget_bench
from veilkem.lab.leakage.engine import Engine, Inputs
from veilkem.lab.leakage.simulated import Program
from veilkem.lab.leakage.subjects import GADGETS, KERNELS
from veilkem.lab.research.catalogue import CATALOGUE

every_gadget = pytest.mark.parametrize("gadget", CATALOGUE.values(), ids=CATALOGUE)


def bench(cli, *arguments):
    outcome = cli("bench", "--gadget", *arguments, "--json")
    assert outcome.status == 0, outcome.err
    return json.loads(outcome.out)["results"]


@every_gadget
def test_an_entry_names_its_source_and_its_test(gadget):
    file, function = gadget.test.split("::")
    assert f"def {function}(" in (ROOT / file).read_text()
    source = (ROOT / gadget.source).read_text()
    assert gadget.source.startswith("src/" if gadget.status == "library" else "research/")
    assert (gadget.status == "flawed") == (gadget.flaw is not None)
    assert gadget.status != "flawed" or "FLAWED" in source
    assert gadget.name not in KERNELS + GADGETS
    assert all(p.default in p.allowed for p in gadget.parameters.values())


def test_every_harness_is_in_the_catalogue():
    sources = "".join(path.read_text() for path in ROOT.glob("research/harness/*.c"))
    harnesses = re.findall(r"^HARNESS\((\w+),", sources, re.MULTILINE)
    assert sorted(name.replace("_", "-") for name in harnesses) == sorted(CATALOGUE)


@every_gadget
def test_bench_measures_it_and_finds_its_result_right(cli, gadget):
    (result,) = bench(cli, gadget.name, "--shares", gadget.shares[0])
    assert result["gadget"].startswith(gadget.name)
    assert result["cycles"] > result["generator_cycles"]


@every_gadget
def test_leak_builds_a_program_that_keeps_one_path(cli, gadget):
    outcome = cli("leak", "--gadget", gadget.name, "--shares", gadget.shares[0], "--print-elf")
    engine = Engine(Program.read(ROOT / outcome.out.strip()).image, gadget.exclude)
    paths = [engine.record(Inputs(key=cls, cls=cls)).pcs for cls in (0, 1)]  # It runs leak_check.
    assert paths[0].tolist() == paths[1].tolist()


@pytest.mark.evidence
@pytest.mark.parametrize("shares", range(3, 17))
def test_every_gadget_is_right_on_the_cortex_m4_at_every_share_count(cli, shares):
    names = [name for name, gadget in CATALOGUE.items() if shares in gadget.shares]
    assert len(bench(cli, *names, "--shares", shares)) == len(names)


def test_a_wrong_result_is_noticed(monkeypatch):
    meter = gadget_bench._research_meter(2, False)
    measure = meter.measure

    def measure_then_spoil(*arguments, **options):
        cost = measure(*arguments, **options)
        meter.write("memory", bytes(meter.image.symbol("memory").size))
        return cost

    monkeypatch.setattr(meter, "measure", measure_then_spoil)
    with pytest.raises(CheckError, match="wrong result"):
        gadget_bench.measure_gadget("bc-add", 2)


def test_parameters_reach_the_gadget_and_its_masks_are_counted(cli):
    results = bench(cli, "bc-add:bits=4", "BC_ADD:bits=32", "add", "and")
    assert [(r["gadget"], r["random_words"]) for r in results] == [
        ("bc-add:bits=4", 3 * 8),
        ("bc-add:bits=32", 31 * 8),
        ("add", 3 * 8),
        ("and", None),
    ]
    assert results[0]["cycles"] == pytest.approx(results[2]["cycles"], rel=0.02)
    assert set(results[0]) == {field.name for field in dataclasses.fields(gadget_bench.GadgetCost)}
    assert f"{results[0]['cycles']:,}" in cli("bench", "--gadget", "bc-add:bits=4").out


def test_the_plain_gates_leak_and_the_hardened_ones_do_not(cli):
    test = ("--traces", 400, "--secrets", 1)
    assert cli("leak", "--gadget", "bc-add:bits=3", *test).status == 0
    assert cli("leak", "--gadget", "bc-add:bits=3,gates=plain", *test).status == 1


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("bench --gadget adder", "bc-add"),
        ("leak --gadget adder", "bc-add"),
        ("bench --gadget bc-add --shares 1", "--shares 2 to 16"),
        ("bench --gadget bc-add:bits=33", "1 to 32"),
        ("leak --gadget bc-add:bits=-1", "1 to 32"),
        ("bench --gadget bc-add:bits", "1 to 32"),
        ("bench --gadget bc-add:q=7", "it has bits, gates"),
        ("bench --gadget bc-add:gates=c", "hardened or plain"),
        ("bench --gadget add:bits=3", "no parameters"),
        ("bench --gadget add --scheme Saber", "--scheme"),
        ("bench --gadget add --profile", "--profile"),
        ("bench --gadget add --target host", "cortex-m4"),
    ],
)
def test_refusals(cli, arguments, cause):
    assert cli(*arguments.split()).refused(cause)
