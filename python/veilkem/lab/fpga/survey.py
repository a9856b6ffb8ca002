"""What `veilkem hw fpga` does, its checks, and its tables."""

from collections.abc import Callable, Iterable

from veilkem.lab.fpga import bitstream, board
from veilkem.lab.fpga.simulation import SimulatedBoard, decapsulation_cycles
from veilkem.lab.report.evidence import Evidence, Sheet, Summary
from veilkem.lab.rtl import yosys
from veilkem.lab.synth.separation import masking_problems
from veilkem.lab.synth.survey import CONTROL
from veilkem.schemes import Scheme

_STEPS = ["simulation", "synthesis", "placing and routing", "bitstream"]
_RESOURCES = {
    "luts": "LUTs",
    "flip_flops": "Flip-flops",
    "dsps": "Multipliers",
    "block_rams": "Block RAMs",
}


def survey(
    scheme: Scheme,
    megahertz: int = board.MEGAHERTZ,
    seed: int = bitstream.SEED,
    track: Callable[[list[str]], Iterable[str]] = iter,
) -> tuple[Summary, bytes | None]:
    """The figures, and the bitstream if every check has passed."""
    design, steps = board.board_design(megahertz), iter(track(_STEPS))
    summary: Summary = {"yosys": yosys.version(), "nextpnr": yosys.version("nextpnr_ecp5")}

    next(steps)
    rom = board.rom_of(board.firmware(scheme))
    cycles = decapsulation_cycles(SimulatedBoard(design, rom), scheme)
    summary |= {"scheme": scheme.name, "cycles": cycles, "mhz": megahertz}
    summary["milliseconds"] = round(cycles / megahertz / 1000, 2)

    next(steps)
    design = bitstream.with_rom(design, rom)
    summary["masking"] = bitstream.separation(design)._asdict()
    summary["control"] = bitstream.separation(CONTROL)._asdict()

    next(steps)
    layout = bitstream.lay_out(design, seed)
    summary |= {"highest_mhz": layout.highest_megahertz(), "path": layout.longest_path()}
    summary["use"] = layout.use()
    if problems(summary):
        return {"verdict": "fail", **summary}, None

    next(steps)
    return {"verdict": "pass", **summary}, bitstream.pack(layout)


def problems(summary: Summary) -> list[str]:
    """A sentence for each check that failed."""
    found = masking_problems({"the board": summary["masking"]}, summary["control"])
    if summary["highest_mhz"] < summary["mhz"]:
        found.append(
            f"Timing is not met: the design reaches {summary['highest_mhz']:.2f} MHz, not "
            f"{summary['mhz']}; lower --mhz, or try another --seed."
        )
    return found


def evidence(summary: Summary) -> Evidence:
    path, masking = summary["path"], summary["masking"]
    speed = [
        *(summary["scheme"], f"{summary['mhz']}", f"{summary['highest_mhz']:.1f}"),
        *(f"{summary['cycles']:,}", f"{summary['milliseconds']:.2f}"),
    ]
    use = [
        [name, f"{used:,}", f"{available:,}", f"{used / available:.0%}"]
        for key, name in _RESOURCES.items()
        for used, available in [(summary["use"][key]["used"], summary["use"][key]["available"])]
    ]
    sheets = {
        "speed": Sheet(
            "A decapsulation at two shares",
            ["Scheme"],
            ["Clock, MHz", "Highest, MHz", "Cycles", "Milliseconds"],
            [speed],
            f"The longest path has {path['logic']} ns of logic and {path['wires']} ns of wires.",
        ),
        "use": Sheet("Use of the LFE5U-85F", ["Resource"], ["Used", "Available", "Share"], use),
    }
    return Evidence(
        "The masked system on a ULX3S",
        summary,
        " ".join(problems(summary))
        or f"Timing is met. Synthesis kept all {masking['registers']:,} share registers, "
        f"{masking['gates']:,} gates and {masking['paths']:,} paths, and the control was caught.",
        f"No board has run this. The cycles are simulated, and the clock is what nextpnr "
        f"{summary['nextpnr']} finds for the slowest speed grade.",
        sheets,
        [],
    )
