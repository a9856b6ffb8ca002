"""examples/host, built each way that docs/integration.md shows."""

import json
import os
import shlex
import subprocess

import pytest

from support.builds import ROOT, BuildError, run
from veilkem.lab.toolchain.build import TOOLCHAIN

EXAMPLE = ROOT / "examples" / "host"
SOURCE = EXAMPLE / "decaps.c"
STRICT = ["-Wall", "-Wextra", "-Wpedantic", "-Werror"]


def check(program, exchange, shares):
    assert run(program, exchange.key, exchange.ciphertext) == exchange.secret.hex() + "\n"
    with pytest.raises(BuildError, match="VEILKEM_ERROR_FORMAT"):
        run(program, exchange.ciphertext, exchange.ciphertext)
    with pytest.raises(BuildError, match=f"built for {shares} shares"):
        run(program)


def configure(source, folder, *options):
    return run("cmake", "-G", "Ninja", "-S", source, "-B", folder, *options)


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """An installation for three shares, moved since it was made."""
    folder = tmp_path_factory.mktemp("installed")
    configure(ROOT, folder / "build", "-DVEILKEM_SHARES=3", "-DCMAKE_INSTALL_LIBDIR=lib")
    run("cmake", "--build", folder / "build")
    run("cmake", "--install", folder / "build", "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved")


def pkg_config(prefix, *arguments):
    environment = os.environ | {"PKG_CONFIG_PATH": str(prefix / "lib" / "pkgconfig")}
    command = ["pkg-config", *arguments, "veilkem"]
    return shlex.split(subprocess.check_output(command, env=environment, text=True))


def test_find_package(prefix, exchange):
    configure(EXAMPLE, "build", f"-DCMAKE_PREFIX_PATH={prefix}")
    run("cmake", "--build", "build")
    check("build/decaps", exchange, shares=3)


@pytest.mark.parametrize("arch", ["auto", "portable"])
def test_an_installation_names_the_kernels_that_were_chosen(prefix, tmp_path, arch):
    assert pkg_config(prefix, "--variable=arch") == ["portable"]
    configure(EXAMPLE, tmp_path, f"-DCMAKE_PREFIX_PATH={prefix}", f"-DVEILKEM_ARCH={arch}")


@pytest.mark.parametrize("wish", ["VEILKEM_SHARES=2", "VEILKEM_ARCH=cortex-m4"])
def test_find_package_refuses_another_build_than_was_asked_for(prefix, tmp_path, wish):
    with pytest.raises(BuildError, match=r"built with\s+VEILKEM_SHARES=3"):
        configure(EXAMPLE, tmp_path, f"-DCMAKE_PREFIX_PATH={prefix}", f"-D{wish}")


@pytest.mark.parametrize(
    "compiler", ["gcc -std=c11", "g++ -xc++ -std=c++11", "clang++ -xc++ -std=c++20"]
)
def test_pkg_config_from_c_and_cxx(prefix, exchange, compiler):
    flags = pkg_config(prefix, "--cflags", "--libs")
    others = [f"-include{path}" for path in (*prefix.glob("include/*/*.h"), ROOT / "nist/api.h")]
    run(*compiler.split(), *STRICT, *others, SOURCE, *flags, "-o", "decaps")
    check("./decaps", exchange, shares=3)


def test_an_installation_keeps_its_share_count(prefix, tmp_path):
    assert pkg_config(prefix, "--variable=shares") == ["3"]
    flags = pkg_config(prefix, "--cflags", "--libs")
    with pytest.raises(BuildError, match="built_for_2_shares"):
        run("gcc", "-DVEILKEM_SHARES=2", SOURCE, *flags, "-o", tmp_path / "decaps")


def test_an_installation_names_no_folder_of_its_build(prefix):
    texts = [path for path in prefix.rglob("*") if path.suffix in (".cmake", ".pc")]
    assert texts
    for path in texts:
        assert str(ROOT) not in path.read_text()
        assert str(prefix.parent) not in path.read_text()


def test_a_makefile_over_a_vendored_copy(vendored, exchange):
    project = vendored("host")
    run("make", "-C", project, "VEILKEM=veilkem", "VEILKEM_SHARES=4", "CFLAGS=-O0")
    check(project / "build" / "decaps", exchange, shares=4)


def list_sources(*settings):
    """VEILKEM_SOURCES, as a user's Makefile gets it."""
    rule = "--eval=list: ; @printf '%s\\n' $(VEILKEM_SOURCES)"
    make = ["make", "-s", "--no-print-directory", "-f", ROOT / "veilkem.mk", rule, "list"]
    return run(*make, *settings).splitlines()


@pytest.mark.parametrize(
    ("arch", "shares"),
    [
        ("auto", 2),
        ("portable", 2),
        ("cortex-m4", 2),
        ("armv6-m", 2),
        ("rv32im", 3),
        ("rv32-pq", 1),
        ("rv32-pq", 2),
    ],
)
def test_make_picks_the_files_that_cmake_does(arch, shares, tmp_path):
    settings = [f"VEILKEM_ARCH={arch}", f"VEILKEM_SHARES={shares}"]
    cross = ["--toolchain", TOOLCHAIN] if arch in ("cortex-m4", "armv6-m") else []
    options = [f"-D{setting}" for setting in settings]
    configure(ROOT, tmp_path, *options, "-DCMAKE_EXPORT_COMPILE_COMMANDS=1", *cross)
    compiled = json.loads((tmp_path / "compile_commands.json").read_text())
    assert sorted(list_sources(*settings)) == sorted(c["file"] for c in compiled)


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ("VEILKEM_SHARES=17", "between 1 and 16"),
        ("VEILKEM_ARCH=m4", r"auto, portable, cortex-m4, armv6-m,\s+rv32im\s+or\s+rv32-pq"),
        ("VEILKEM_ARCH=rv32-pq VEILKEM_SHARES=3", r"1\s+or\s+2\s+shares"),
        ("VEILKEM_OPCODE=0x0B", "only for VEILKEM_ARCH=rv32-pq"),
    ],
)
def test_make_names_a_bad_setting(setting, cause):
    with pytest.raises(BuildError, match=cause):
        list_sources(*setting.split())


def test_the_opcode_reaches_every_source(tmp_path):
    opcode, arch = "VEILKEM_OPCODE=0x0B", "VEILKEM_ARCH=rv32-pq"
    with pytest.raises(BuildError, match=f"only for {arch}"):
        configure(ROOT, tmp_path, f"-D{opcode}")
    configure(ROOT, tmp_path, f"-D{opcode}", f"-D{arch}", "-DCMAKE_EXPORT_COMPILE_COMMANDS=1")
    compiled = json.loads((tmp_path / "compile_commands.json").read_text())
    assert compiled and all(f"-D{opcode}" in c["command"] for c in compiled)

    make = ["make", "-s", "-f", ROOT / "veilkem.mk", opcode, arch]
    with pytest.raises(BuildError, match="cannot carry VEILKEM_OPCODE"):
        run(*make)
    (tmp_path / "user.mk").write_text(
        f"include {ROOT}/veilkem.mk\nflags: ; @echo $(VEILKEM_CPPFLAGS)\n"
    )
    assert f"-D{opcode}" in run("make", "-sf", tmp_path / "user.mk", opcode, arch)


def test_cmake_says_which_share_counts_the_accelerators_take(tmp_path):
    with pytest.raises(BuildError, match=r"1\s+or\s+2\s+shares"):
        configure(ROOT, tmp_path, "-DVEILKEM_ARCH=rv32-pq", "-DVEILKEM_SHARES=3")
