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
    initial = "unique" if random_start else "fast"
    command = ["verilator", "--cc", "-O3", "--x-assign", "fast", "--x-initial", initial]
    command += ["-Wno-fatal", "--output-split", "0", "--prefix", "Vtop", "--top", design.top]
    command += [f"-G{name}={value}" for name, value in design.parameters.items()]
    sources = design.sources()

    def make(folder: Path) -> Path:
        for name, text in sources.items():
            (folder / name).write_text(text, encoding="utf-8")
        _run(*command, "--Mdir", folder, WAIVERS, *(folder / name for name in sources))
        ports = _PORT.findall((folder / "Vtop.h").read_text())
        (folder / "ports.inc").write_text("".join(f"PORT({','.join(port)})\n" for port in ports))
        # Verilator's headers take long to read, so each kind of code is one translation unit.
        generated = sorted(folder.glob("*.cpp"))
        once = [file for file in generated if file.stem.endswith(("__Slow", "__Syms"))]
        hot = [file for file in generated if file not in once]
        units = {"-O0": once}
        units.setdefault(optimization, []).extend([*hot, harness])
        objects = [_compile(folder / f"unit{level}", units[level], level) for level in units]
        _run("g++", "-shared", "-pthread", "-o", folder / "model.so", *objects, _runtime())
        return folder / "model.so"

    settings = repr([verilator_version(), command, _COMPILE, optimization, sources])
    return cached("model.so", [WAIVERS, harness], settings, make)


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
    folders = [f"-I{folder}" for folder in (stem.parent, _include(), _include() / "vltstd")]
    _run(*_COMPILE, optimization, *folders, "-c", unit, "-o", product)
    return product


def _run(*command: str | Path) -> str:
    result = subprocess.run(command, capture_output=True, text=True)
    if result.returncode:
        raise SimulatorBuildError(result.stderr + result.stdout)
    return result.stdout
