"""The file lists and FuseSoC cores are true to the tree, and lint and simulate without the lab."""

import importlib
import shutil
import sys
from pathlib import Path

import pytest
import yaml

from support.builds import BuildError, run
from veilkem.lab.rtl.core import core_files
from veilkem.lab.rtl.design import HARDWARE, Patch

CORE_TREE = Path(importlib.import_module("pythondata_cpu_cv32e40p").data_location)
CLOCK_GATE = "cv32e40p_clock_gate.sv"
TOPS = {"accelerators": "vk_accelerators", "cv32e40p": "cv32e40p_core", "system": "vk_system"}

each_package = pytest.mark.parametrize("name", TOPS)


@pytest.fixture
def hardware(tmp_path, monkeypatch):
    """A copy of hardware/ in the current folder, with a prepared core beside it."""
    monkeypatch.chdir(tmp_path)
    shutil.copytree(HARDWARE, "hardware")
    run("hardware/cv32e40p/prepare", CORE_TREE, "cv32e40p")
    return Path("hardware")


def file_list(name):
    return Path("cv32e40p" if name == "cv32e40p" else "hardware", f"{name}.f")


def listed(name):
    return [line for line in file_list(name).read_text().splitlines() if not line.startswith("//")]


def in_core_file(name):
    core = yaml.safe_load(file_list(name).with_suffix(".core").read_text())
    return core["filesets"]["rtl"]["files"]


def disagreements(hardware):
    """For each list, the files that it lacks or should not have."""

    def sources(folder):
        return {str(path.relative_to(hardware)) for path in (hardware / folder).rglob("*.sv*")}

    core = {f"rtl/{str(path).rpartition('/rtl/')[2]}" for path in core_files()}
    wanted = {
        "accelerators": sources("rtl"),
        "system": sources("soc") - {f"soc/{CLOCK_GATE}"},
        "cv32e40p": core | {CLOCK_GATE},
    }
    found = {f"{name}.f": files ^ set(listed(name)) for name, files in wanted.items()}
    found |= {f"{name}.core": files ^ set(in_core_file(name)) for name, files in wanted.items()}
    return {name: files for name, files in found.items() if files}


def test_the_lists_are_true_to_the_tree(hardware):
    assert disagreements(hardware) == {}
    assert all(listed(name) == in_core_file(name) for name in TOPS)

    (hardware / "rtl" / "new").mkdir()  # the control
    (hardware / "rtl" / "new" / "vk_new.sv").touch()
    (hardware / "soc" / "vk_bus.sv").unlink()
    assert disagreements(hardware) == {
        **{f"accelerators.{kind}": {"rtl/new/vk_new.sv"} for kind in ("f", "core")},
        **{f"system.{kind}": {"soc/vk_bus.sv"} for kind in ("f", "core")},
    }


def test_the_prepared_core_is_the_one_that_the_lab_measures(hardware):
    prepared = {path.name: path.read_bytes() for path in Path("cv32e40p").rglob("*.sv")}
    assert all(prepared[path.name] == path.read_bytes() for path in core_files())


def test_prepare_refuses_bad_input_and_loses_nothing(hardware):
    prepare = hardware / "cv32e40p" / "prepare"
    for arguments, cause in (
        ([CORE_TREE], "usage: prepare CORE_TREE FOLDER"),
        (["hardware", "new"], "hardware is no CV32E40P"),
        ([CORE_TREE, "cv32e40p"], "cv32e40p exists"),
        (["cv32e40p", "new"], "1-custom-parameter.patch does not apply"),
    ):
        with pytest.raises(BuildError, match=cause):
            run(prepare, *arguments)
        assert not Path("new").exists() and file_list("cv32e40p").exists()


def verilator(name, *options):
    """With the lists of this package and of those that it needs."""
    needed = list(TOPS)[: list(TOPS).index(name) + 1]
    waivers = ["cv32e40p/core.vlt"] * (name != "accelerators")
    waivers += ["-Wno-UNUSEDPARAM"] * (name == "cv32e40p")
    lists = (word for package in needed for word in ("-F", file_list(package)))
    return run("verilator", "-Wall", *waivers, *lists, *options)


def lint(name, *parameters):
    verilator(name, "--lint-only", "--top", TOPS[name], *parameters)


def simulate(name, *parameters):
    top = f"vk_{name}_tb"
    bench = Path("cv32e40p" if name == "cv32e40p" else "hardware/tb", f"{top}.sv")
    quickly = "-MAKEFLAGS", "OPT_FAST=-O0 OPT_GLOBAL=-O0"
    verilator(name, "--binary", "--assert", *quickly, "--top", top, bench, *parameters)
    return run(f"obj_dir/V{top}")


def fusesoc(target, name, *parameters):
    roots = "--cores-root", "hardware", "--cores-root", "cv32e40p"
    program = Path(sys.executable).with_name("fusesoc")
    return run(program, *roots, "run", "--target", target, f"veilkem:hardware:{name}", *parameters)


@each_package
@pytest.mark.sample("system")
def test_a_file_list_lints(hardware, name):
    lint(name)
    module = hardware / "rtl" / "vk_coprocessor.sv"
    if name != "cv32e40p":  # the control; the core's own warnings are waived
        module.write_text(module.read_text().replace("endmodule", "logic idle;\nendmodule"))
        with pytest.raises(BuildError, match="UNUSED"):
            lint(name)


def test_the_system_refuses_a_standard_opcode(hardware):
    with pytest.raises(BuildError, match="Opcode must be 0x77, or a custom opcode"):
        lint("system", "-GOpcode=51")


@pytest.mark.evidence
@pytest.mark.parametrize(
    ("name", "parameters"),
    [("accelerators", "-GMasked=0"), ("cv32e40p", "-GOpcode=123"), ("system", "-GConfig=1")],
)
def test_a_file_list_simulates(hardware, name, parameters):
    assert "PASS" in simulate(name, parameters)


@pytest.mark.evidence
@each_package
def test_a_core_lints_and_simulates(hardware, name):
    fusesoc("lint", name, *["--CUSTOM=2"] * (name == "cv32e40p"))
    assert "PASS" in fusesoc("sim", name, *["--Opcode=11"] * (name != "accelerators"))


FAULTS = {
    "accelerators": (
        Patch("hardware/rtl/vk_coprocessor.sv", "(rs2_i[4:0])", "(rs2_i[4:0] ^ 5'd1)"),
        "Keccak gave the lane",
    ),
    "cv32e40p": (
        Patch("cv32e40p/rtl/cv32e40p_decoder.sv", "custom_insn && vk_isa", "custom_insn || vk_isa"),
        "the port named",
    ),
    "system": (
        Patch("hardware/soc/vk_core.sv", "irq_i || (irq_q", "irq_i && (irq_q"),
        "the handler ran",
    ),
}


@pytest.mark.evidence
@each_package
def test_a_testbench_catches_a_planted_fault(hardware, name):
    patch, complaint = FAULTS[name]
    Path(patch.file).write_text(patch.applied(Path(patch.file).read_text()))
    with pytest.raises(BuildError, match=complaint):
        simulate(name)
