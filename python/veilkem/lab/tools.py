"""Finds what the lab needs beyond the package itself, or says how to install it."""

import importlib.util
import shutil
import subprocess
from pathlib import Path

from veilkem.errors import MissingToolError

_DEBIAN_PACKAGES = {
    "arm-none-eabi-gcc": "gcc-arm-none-eabi libnewlib-arm-none-eabi",
    "cc": "gcc",
    "ld.lld": "lld",
    "ninja": "ninja-build",
    "riscv64-unknown-elf-gcc": "gcc-riscv64-unknown-elf picolibc-riscv64-unknown-elf",
}


def require_programs(*programs: str) -> None:
    """Raise MissingToolError unless all the programs are on PATH."""
    if missing := [program for program in programs if shutil.which(program) is None]:
        packages = " ".join(_DEBIAN_PACKAGES.get(program, program) for program in missing)
        raise MissingToolError(
            f"cannot find {', '.join(missing)}; on Debian: sudo apt-get install {packages}"
        )


def require_picolibc() -> None:
    """Raise MissingToolError unless the RISC-V compiler has its C library."""
    command = ["riscv64-unknown-elf-gcc", "-print-file-name=picolibc.specs"]
    if not Path(subprocess.check_output(command, text=True).strip()).is_absolute():
        raise MissingToolError(
            "the RISC-V compiler has no C library; on Debian: "
            "sudo apt-get install picolibc-riscv64-unknown-elf"
        )


def require_extra(extra: str, *modules: str) -> None:
    """Raise MissingToolError unless these modules, which `extra` provides, can be imported."""
    if missing := [module for module in modules if importlib.util.find_spec(module) is None]:
        raise MissingToolError(
            f"cannot import {', '.join(missing)}; in veilkem's source folder run: "
            f"pip install '.[{extra}]'"
        )


def require_emulator() -> None:
    """Raise MissingToolError unless a Cortex-M4 program can be run."""
    require_extra("lab", "unicorn", "capstone", "elftools")
