"""Nothing of research/ reaches the library."""

import re
import shutil

import pytest

from support.builds import ROOT, run

LIBRARY_FILES = ("CMakeLists.txt", "veilkem.mk", "cmake", "include", "src", "research")


@pytest.fixture
def tree(tmp_path):
    for name in LIBRARY_FILES:
        (shutil.copytree if (ROOT / name).is_dir() else shutil.copy)(ROOT / name, tmp_path / name)
    return tmp_path


def research_in_library(tree):
    """The files of research/ that CMake would compile, and the library's files that name it."""
    run("cmake", "-G", "Ninja", "-S", tree, "-B", tree / "build")
    commands = run("ninja", "-C", tree / "build", "-t", "commands")
    assert "src/kem/kem.c" in commands
    found = re.findall(rf"{re.escape(str(tree))}/(research\S*)", commands)
    files = [tree / "veilkem.mk", *tree.glob("include/**/*.*"), *tree.glob("src/**/*.*")]
    return found + [f.name for f in files if re.search(r"\bvr_|research/", f.read_text())]


def test_the_library_has_nothing_of_research(tree):
    assert research_in_library(tree) == []


def test_a_source_or_a_call_that_reached_it_would_be_noticed(tree):
    with (tree / "CMakeLists.txt").open("a") as file:
        file.write("target_sources(veilkem PRIVATE research/harness/harness.c)\n")
    with (tree / "src/kem/kem.c").open("a") as file:
        file.write("void vr_masked_sum(void);\n")
    assert set(research_in_library(tree)) >= {"research/harness/harness.c", "kem.c"}
