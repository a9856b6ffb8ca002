"""Runs Verilator's lint on all our RTL, and clang-tidy on the simulators' harnesses."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from veilkem.lab.fpga.board import board_design
from veilkem.lab.fpga.simulation import HARNESS
from veilkem.lab.rtl.design import HARDWARE, Design
from veilkem.lab.rtl.simulator import probed_design
from veilkem.lab.rtl.system import Config
from veilkem.lab.rtl.verilator import WAIVERS, generate, include_folders

OURS = {path.name: path for path in sorted(HARDWARE.rglob("*.sv"))}


def designs() -> Iterator[Design]:
    """The system in each configuration, the board, and each module that is part of neither.

    The testbenches are linted as their tests build them.
    """
    systems = [probed_design(config) for config in Config]
    board = board_design()
    yield from (*systems, board)
    # The clock gate bears the core's name, so within the system it falls under the waivers.
    covered = (systems[0].sources() | board.sources()).keys() - {"cv32e40p_clock_gate.sv"}
    for name, path in OURS.items():
        if name not in covered and not path.stem.endswith(("_pkg", "_tb")):
            yield Design(path.stem)


def lint(design: Design, folder: Path) -> int:
    """Our files are read where they lie, so that a message has the right line."""
    files = [WAIVERS] if design.files else []
    for name, text in design.sources().items():
        (folder / name).write_text(text, encoding="utf-8")
        files.append(OURS.get(name, folder / name))
    command = ["verilator", "--lint-only", "-Wall", "--top", design.top]
    command += [f"-G{name}={value}" for name, value in design.parameters.items()]
    return subprocess.run([*command, *files]).returncode


def tidy(harness: Path, folder: Path) -> int:
    includes = [f"-isystem{path}" for path in (folder, *include_folders())]
    flags = ["-std=c++17", "-Wall", "-Wextra", "-fno-caret-diagnostics", *includes]
    return subprocess.run(["clang-tidy", "--quiet", harness, "--", *flags]).returncode


def main() -> int:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        statuses = [lint(design, folder) for design in designs()]
        generate(probed_design(Config.PLAIN), folder)
        statuses += [tidy(harness, folder) for harness in sorted(HARDWARE.glob("sim/*.cpp"))]
        generate(board_design(), folder)
        statuses.append(tidy(HARNESS, folder))
    return any(statuses)


if __name__ == "__main__":
    sys.exit(main())
