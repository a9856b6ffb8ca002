"""From the board's RTL to a bitstream, through Yosys, nextpnr and ecppack."""

import dataclasses
import json
import shutil
import zipfile
from pathlib import Path
from typing import Any, NamedTuple

from veilkem.errors import Error
from veilkem.lab.fpga.board import FOLDER
from veilkem.lab.rtl import yosys
from veilkem.lab.rtl.cells import read_cells
from veilkem.lab.rtl.design import Design
from veilkem.lab.synth.separation import Separation, check_separation
from veilkem.lab.toolchain.cache import cached

PINS = FOLDER / "ulx3s.lpf"
SYNTHESIS = "synth_ecp5 -nowidelut"
# The loops are the ring oscillators. Timing is judged from the report, which names the worst path.
ROUTING = "--85k --package CABGA381 --speed 6 --ignore-loops --timing-allow-fail"
SEED = 1

_RESOURCES = {
    "luts": "TRELLIS_COMB",
    "flip_flops": "TRELLIS_FF",
    "dsps": "MULT18X18D",
    "block_rams": "DP16KD",
}


class Layout(NamedTuple):
    """A design that is placed and routed."""

    configuration: str
    report: dict[str, Any]

    def use(self) -> dict[str, dict[str, int]]:
        """What is "used" and "available" of each resource."""
        return {name: self.report["utilization"][cell] for name, cell in _RESOURCES.items()}

    def highest_megahertz(self) -> float:
        if len(clocks := self.report["fmax"]) != 1:
            raise Error(f"nextpnr timed {len(clocks)} clocks, but the board has one")
        return float(next(iter(clocks.values()))["achieved"])

    def longest_path(self) -> dict[str, Any]:
        """From a register to a register. Its delays are in nanoseconds."""
        (path,) = (
            p["path"] for p in self.report["critical_paths"] if p["from"] == p["to"] != "<async>"
        )
        wires = sum(step["delay"] for step in path if step["type"] == "routing")
        nets = [step["net"] for step in path if "net" in step]
        return {
            "from": nets[0],
            "to": nets[-1],
            "logic": round(sum(step["delay"] for step in path) - wires, 1),
            "wires": round(wires, 1),
        }


def with_rom(design: Design, rom: Path) -> Design:
    return dataclasses.replace(design, files=(*design.files, rom))


def separation(design: Design) -> Separation:
    """The check of `hw synth`, on the netlist that `lay_out` places."""
    return check_separation(design, read_cells(yosys.synthesise(design, SYNTHESIS)))


def lay_out(design: Design, seed: int) -> Layout:
    netlist, options = yosys.synthesise(design, SYNTHESIS), f"{ROUTING} --seed {seed}"
    products = ("routed.config", "report.json")

    def make(folder: Path) -> Path:
        for given in (netlist, PINS):
            shutil.copy(given, folder)
        files = ["--json", netlist.name, "--lpf", PINS.name, "--log", "nextpnr.log"]
        files += ["--textcfg", products[0], "--report", products[1]]
        yosys.run("nextpnr_ecp5", ["--quiet", *options.split(), *files], folder)
        with zipfile.ZipFile(folder / "layout.zip", "w", zipfile.ZIP_DEFLATED) as archive:
            for name in (*products, "nextpnr.log"):
                archive.write(folder / name, name)
        return folder / "layout.zip"

    settings = f"{yosys.version('nextpnr_ecp5')} {options}"
    with zipfile.ZipFile(cached("layout.zip", [netlist, PINS], settings, make)) as archive:
        return Layout(archive.read(products[0]).decode(), json.loads(archive.read(products[1])))


def pack(layout: Layout) -> bytes:
    def make(folder: Path) -> Path:
        (folder / "routed.config").write_text(layout.configuration)
        yosys.run("ecppack", ["--compress", "routed.config", "board.bit"], folder)
        return folder / "board.bit"

    settings = yosys.version("ecppack") + layout.configuration
    return cached("board.bit", [], settings, make).read_bytes()
