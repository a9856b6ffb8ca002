"""The result of `hw fpga`."""

import hashlib

from scripts.evidence.hardware_synthesis import table_of
from scripts.evidence.kind import Item, Kind, Page, Results
from scripts.markup import joined, paragraph, section
from veilkem.lab.fpga import bitstream, board, survey
from veilkem.lab.rtl import yosys
from veilkem.lab.synth.survey import CONTROL
from veilkem.lab.toolchain.build import compiler_version
from veilkem.lab.toolchain.image import Image
from veilkem.schemes import find_scheme

_NAME = "ulx3s"
_SCHEME = find_scheme("ML-KEM-768")


def _code() -> dict[str, str]:
    return {
        "program": Image.read(board.firmware(_SCHEME), "RISC-V").digest(),
        "rtl": board.board_design().digest(),
        "rtl of control": CONTROL.digest(),
        "pins": hashlib.sha256(bitstream.PINS.read_bytes()).hexdigest(),
    }


def _tools() -> dict[str, str]:
    return {
        "compiler": compiler_version("riscv-gcc"),
        "yosys": yosys.version(),
        "nextpnr": yosys.version("nextpnr_ecp5"),
    }


def _page(results: Results) -> Page:
    if _NAME not in results:
        return Page("")
    shown = survey.evidence(results[_NAME])
    tables = (section(sheet.title, "", table_of(sheet)) for sheet in shown.sheets.values())
    return Page(joined(paragraph(shown.conclusion), *tables))


KIND = Kind(
    "fpga",
    "The masked system on an FPGA",
    "**No board has run this.** [`veilkem hw fpga`](../docs/fpga.md) builds a bitstream for a "
    "ULX3S. The cycles come from a simulation of its top level, and the clock from nextpnr's "
    "timing analysis for the slowest speed grade.",
    [
        Item(
            _NAME,
            {
                "synthesis": bitstream.SYNTHESIS,
                "routing": bitstream.ROUTING,
                "seed": bitstream.SEED,
            },
            _tools,
            _code,
            lambda _: survey.survey(_SCHEME)[0],
            "pass",
        )
    ],
    _page,
)
