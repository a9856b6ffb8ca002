"""`veilkem hw`: the commands that give the evidence for the hardware."""

import typer

from veilkem.cli import bench, hw_checks, hw_leak

app = typer.Typer(rich_markup_mode=None, help="Synthesise the RTL, and check its masking.")
app.command(cls=bench.ListCommand, short_help="Estimate area and clock.")(hw_checks.synth)
app.command(cls=bench.ListCommand, short_help="Test the netlists for leakage.")(hw_leak.leak)
app.command(cls=bench.ListCommand, short_help="Check every probe on the masked modules.")(
    hw_checks.verify
)
app.command(short_help="Build a bitstream for an FPGA board.")(hw_checks.fpga)
