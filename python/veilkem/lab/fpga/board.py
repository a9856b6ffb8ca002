"""The top level of hardware/fpga/, and what its boot ROM holds."""

import re
from pathlib import Path

from veilkem.errors import InputError
from veilkem.lab.rtl.core import core_files
from veilkem.lab.rtl.design import HARDWARE, Design
from veilkem.lab.subjects.subject import scheme_defines
from veilkem.lab.toolchain.build import FIRMWARE, BuildError, build_firmware
from veilkem.lab.toolchain.cache import cached_file
from veilkem.lab.toolchain.image import Image
from veilkem.schemes import Scheme

FOLDER = HARDWARE / "fpga"
SHARES = 2
MEGAHERTZ = 25
"""Timing is met with a margin, so that another firmware or seed is likely to meet it too."""

_CLOCKS = range(10, 101, 5)
# As in vk_boot_loader.sv: the instruction memory, and then the start of the data memory.
_CODE_BYTES, _FILLED_DATA_BYTES, _DATA_BASE = 64 << 10, 16 << 10, 0x0010_0000
_ROM_BYTES = _CODE_BYTES + _FILLED_DATA_BYTES


def board_design(megahertz: int = MEGAHERTZ) -> Design:
    if megahertz not in _CLOCKS:
        raise InputError(
            f"the PLL cannot make {megahertz} MHz; give a multiple of {_CLOCKS.step} "
            f"from {_CLOCKS[0]} to {_CLOCKS[-1]}"
        )
    files = (*core_files(), *sorted(FOLDER.glob("*.sv")))
    return Design("vk_ulx3s", {"Megahertz": megahertz}, files=files)


def firmware(scheme: Scheme) -> Path:
    """The capture firmware, with the trigger round a whole decapsulation."""
    names = ("server.c", "simpleserial.c", "trial.c", "decaps.c", "ulx3s/board.c")
    switches = {"ON_FPGA": "1", "LEAK_ON_BOARD": "1", "TAKES_KEY": "1", "RESTARTS": "0"}
    try:
        return build_firmware(
            [FIRMWARE / "capture" / name for name in names],
            shares=SHARES,
            arch="rv32-pq",
            compiler="riscv-gcc",
            defines={**scheme_defines(scheme), **switches, "STEP": "veilkem_decaps"},
            wrap=["veilkem_decaps"],
            script="capture/ulx3s/memory.ld",
        )
    except BuildError as error:
        if overflow := re.search(r"region `\w+' overflowed by \d+ bytes", error.log):
            raise InputError(
                f"{scheme.name} does not fit the board's memories ({overflow[0]}); "
                "choose a smaller scheme"
            ) from error
        raise


def rom_of(elf: Path) -> Path:
    """The file rom.hex of vk_boot_loader.sv."""
    rom = bytearray(_ROM_BYTES)
    for segment in Image.read(elf, "RISC-V").segments:
        start = segment.address
        if start >= _DATA_BASE:
            start += _CODE_BYTES - _DATA_BASE
        rom[start : start + len(segment.data)] = segment.data
    assert len(rom) == _ROM_BYTES, "the linker script allows more than the ROM holds"
    words = (rom[at : at + 4][::-1].hex() for at in range(0, len(rom), 4))
    return cached_file("rom.hex", "".join(f"{word}\n" for word in words).encode())
