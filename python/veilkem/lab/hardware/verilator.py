"""Builds RTL and a C++ harness into a shared library, with Verilator."""

import functools
import re
import subprocess
from collections.abc import Sequence
from pathlib import Path

from veilkem.errors import Error
from veilkem.lab.cache import cached
from veilkem.lab.hardware.design import HARDWARE, Design
from veilkem.lab.tools import require_programs

WAIVERS = HARDWARE / "sim" / "core.vlt"

_COMPILE = ["g++", "-std=c++17", "-fPIC", "-fvisibility=hidden", "-w", "-pipe"]
_PORT = re.compile(r"VL_(IN|OUT)(?:8|16|64|W)?\(&(\w+),(\d+),(\d+)")


class SimulatorBuildError(Error):
    """Verilator or the C++ compiler failed. All that they printed is in a note."""

    def __init__(self, log: str) -> None:
        lines = log.strip().splitlines() or ["no message"]
        cause = next((line for line in lines if "%Error" in line or "error:" in line), lines[0])
        super().__init__(f"the simulator does not build: {cause}")
        self.add_note(log)


@functools.cache
def verilator_version() -> str:
    require_programs("verilator", "g++")
    return _run("verilator", "--version").strip()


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
        _run("g++", "-shared", "-pthread", "-o", folder / "model.so", *objects, _runtime())
        return folder / "model.so"

    command = _command(design, random_start)
    settings = repr([verilator_version(), command, _COMPILE, optimization, design.sources()])
    return cached("model.so", [WAIVERS, harness], settings, make)


def generate(design: Design, folder: Path, *, random_start: bool = False) -> None:
    """Write the model's C++ into `folder`."""
    sources = design.sources()
    for name, text in sources.items():
        (folder / name).write_text(text, encoding="utf-8")
    files = [folder / name for name in sources]
    _run(*_command(design, random_start), "--Mdir", folder, WAIVERS, *files)
    ports = _PORT.findall((folder / "Vtop.h").read_text())
    (folder / "ports.inc").write_text("".join(f"PORT({','.join(port)})\n" for port in ports))


def include_folders() -> list[Path]:
    return [_include(), _include() / "vltstd"]


def _command(design: Design, random_start: bool) -> list[str]:
    initial = "unique" if random_start else "fast"
    command = ["verilator", "--cc", "-O3", "--x-assign", "fast", "--x-initial", initial]
    command += ["-Wno-fatal", "--output-split", "0", "--prefix", "Vtop", "--top", design.top]
    return command + [f"-G{name}={value}" for name, value in design.parameters.items()]


def _runtime() -> Path:
    files = [_include() / "verilated.cpp", _include() / "verilated_threads.cpp"]
    settings = repr([verilator_version(), _COMPILE])
    return cached("runtime.o", files, settings, lambda d: _compile(d / "runtime", files, "-O1"))


@functools.cache
def _include() -> Path:
    return Path(_run("verilator", "--getenv", "VERILATOR_ROOT").strip()) / "include"


def _compile(stem: Path, files: Sequence[Path], optimization: str) -> Path:
    unit, product = stem.with_suffix(".cc"), stem.with_suffix(".o")
    unit.write_text("".join(f'#include "{file}"\n' for file in files))
    folders = [f"-I{folder}" for folder in (stem.parent, *include_folders())]
    _run(*_COMPILE, optimization, *folders, "-c", unit, "-o", product)
    return product


def _run(*command: str | Path) -> str:
    result = subprocess.run(command, capture_output=True, text=True)
    if result.returncode:
        raise SimulatorBuildError(result.stderr + result.stdout)
    return result.stdout
