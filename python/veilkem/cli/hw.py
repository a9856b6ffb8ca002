"""`veilkem hw`: the commands that give the evidence for the hardware."""

import typer

app = typer.Typer(rich_markup_mode=None, help="Synthesise the RTL, and check its masking.")
