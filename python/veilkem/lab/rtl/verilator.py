"""Builds RTL and a C++ harness into a shared library, with Verilator."""

import ctypes
import functools
import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from veilkem.errors import CheckError
from veilkem.lab.rtl.design import HARDWARE, Design
from veilkem.lab.toolchain.cache import cached
from veilkem.lab.toolchain.native import bind
from veilkem.lab.toolchain.tools import ask_tool, require_programs, run_tool, tool_failure

WAIVERS = HARDWARE / "sim" / "core.vlt"

_CRASH_GUARD = HARDWARE / "sim" / "crash_guard.h"
_ASSERTIONS = HARDWARE / "sim" / "assertions.cpp"

_COMPILE = [
    *("g++", "-std=c++17", "-fPIC", "-fvisibility=hidden", "-w", "-pipe"),
    # Verilator 5.052 copies wide values in loops. g++ 12 turns such a loop into a block copy, and
    # then stores with an instruction that needs more alignment than the value has.
    "-fno-tree-loop-distribute-patterns",
]
# With -z defs a missing symbol fails the build. The libraries are those of Verilator's makefile.
_LINK = ["g++", "-shared", "-pthread", "-Wl,-z,defs"]
_LIBRARIES = ["-Wl,--as-needed", "-latomic"]
_CAUSE = "%Error|error:|undefined reference|cannot find"
_FAILURE = re.compile(r"Assertion failed in (?:TOP\.)?(\S+): (.*)")
_PORT = re.compile(r"VL_(IN|OUT)(?:8|16|64|W)?\(&(\w+),(\d+),(\d+)")


@functools.cache
def _versions() -> str:
    require_programs("verilator", "g++")
    return f"{ask_tool('verilator', '--version')}, {ask_tool('g++', '--version').splitlines()[0]}"


def verilate(
    design: Design, harness: Path, optimization: str = "-O1", *, random_start: bool = False
) -> Path:
    """The cached library. The harness includes "Vtop.h", and exports what it marks as visible.

    "ports.inc" has a PORT(IN or OUT, name, top bit, low bit) for each port. `random_start` lets
    the harness fill registers and memories at random.
    """

    def make(folder: Path) -> Path:
        generate(design, folder, random_start=random_start)
        # Verilator's headers take long to read, so each kind of code is one translation unit.
        generated = sorted(folder.glob("*.cpp"))
        once = [file for file in generated if file.stem.endswith(("__Slow", "__Syms"))]
        hot = [file for file in generated if file not in once]
        units = {"-O0": once}
        units.setdefault(optimization, []).extend([*hot, harness])
        objects = [_compile(folder / f"unit{level}", units[level], level) for level in units]
        _run(*_LINK, "-o", folder / "model.so", *objects, _runtime(), *_LIBRARIES)
        return folder / "model.so"

    command = _command(design, random_start)
    flags = [*_COMPILE, optimization, *_LINK, *_LIBRARIES]
    settings = repr([_versions(), command, flags, design.sources()])
    return cached("model.so", [WAIVERS, _CRASH_GUARD, _ASSERTIONS, harness], settings, make)


def bind_model(path: Path, signatures: Mapping[str, tuple[Any, Sequence[Any]]]) -> ctypes.CDLL:
    """These functions of a model raise CheckError if an assertion of the RTL fails within them."""
    library = bind(path, {**signatures, "model_failure": (ctypes.c_char_p, [])})
    failure = library.model_failure
    failure()  # Until it is first asked, a model ends the process at a failure.

    def checked(result: Any, *_: Any) -> Any:
        if report := failure():
            text = " ".join(report.decode(errors="replace").split())
            if found := _FAILURE.search(text):
                raise CheckError(f"the RTL's assertion {found[1]} failed: {found[2]}")
            raise CheckError(f"the RTL stopped its simulation: {text}")
        return result

    for name in signatures:
        getattr(library, name).errcheck = checked
    return library


def generate(design: Design, folder: Path, *, random_start: bool = False) -> None:
    """Write the model's C++ into `folder`."""
    sources = design.sources()
    for name, text in sources.items():
        (folder / name).write_text(text, encoding="utf-8")
    files = [folder / name for name in sources]
    _run(*_command(design, random_start), "--Mdir", folder, WAIVERS, *files)
    ports = _PORT.findall((folder / "Vtop.h").read_text(encoding="utf-8"))
    (folder / "ports.inc").write_text("".join(f"PORT({','.join(port)})\n" for port in ports))


def include_folders() -> list[Path]:
    return [_include(), _include() / "vltstd"]


def _command(design: Design, random_start: bool) -> list[str]:
    initial = "unique" if random_start else "fast"
    command = ["verilator", "--cc", "-O3", "--x-assign", "fast", "--x-initial", initial]
    command += ["--assert", "-Wno-fatal", "--output-split", "0"]
    command += ["--prefix", "Vtop", "--top", design.top]
    return command + [f"-G{name}={value}" for name, value in design.parameters.items()]


def _runtime() -> Path:
    files = [_ASSERTIONS, _include() / "verilated.cpp", _include() / "verilated_threads.cpp"]
    settings = repr([_versions(), _COMPILE])
    return cached("runtime.o", files, settings, lambda d: _compile(d / "runtime", files, "-O1"))


@functools.cache
def _include() -> Path:
    return Path(ask_tool("verilator", "--getenv", "VERILATOR_ROOT")) / "include"


def _compile(stem: Path, files: Sequence[Path], optimization: str) -> Path:
    unit, product = stem.with_suffix(".cc"), stem.with_suffix(".o")
    unit.write_bytes(os.fsencode("".join(f'#include "{file}"\n' for file in files)))
    folders = [f"-I{folder}" for folder in (stem.parent, *include_folders())]
    _run(*_COMPILE, optimization, *folders, "-c", unit, "-o", product)
    return product


def _run(*command: str | Path) -> None:
    succeeded, log = run_tool(*command)
    if not succeeded:
        raise tool_failure(f"the simulator does not build with {_versions()}", log, _CAUSE)
