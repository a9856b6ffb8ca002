"""Gathers the commands, and turns their failures into one line and an exit status.

A command imports the lab inside its function, so that the others work without the `lab` extra.
"""

import contextlib
import errno
import io
import sys
import traceback
from typing import NoReturn

import typer

from veilkem.cli import bench, decaps, demo, encaps, hw, key, keygen, leak, papers, verify
from veilkem.cli.console import err
from veilkem.errors import CheckError, Error
from veilkem.text import printable

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
app.command()(demo.demo)
app.command()(keygen.keygen)
app.command()(encaps.encaps)
app.command()(decaps.decaps)
app.add_typer(key.app, name="key")
app.command(cls=bench.ListCommand)(bench.bench)
app.command(short_help="Test firmware or recorded traces for leakage.")(leak.leak)
app.command(short_help="Check the compiled gadgets against every set of probes.")(verify.verify)
app.command(short_help="Measure the papers' algorithms beside their published figures.")(
    papers.papers
)
app.add_typer(hw.app, name="hw")


@app.callback()
def _root() -> None:
    """Masked post-quantum key encapsulation, and a lab that checks the compiled result."""


def main() -> NoReturn:
    """Exit with 0 if all is well, 1 if a check found a fault, 2 for bad input or a missing tool."""
    try:
        sys.exit(_run(sys.argv[1:] or ["--help"]))
    except typer.TyperException as error:
        _fail(f"{error.format_message()} (see --help)", 2)
    except CheckError as error:
        _fail(str(error), 1)
    except Error as error:
        _fail(str(error), 2)
    except OSError as error:
        cause = error.strerror or str(error)
        _fail(f"{error.filename}: {cause}" if error.filename else cause, 2)
    except MemoryError:
        _fail("out of memory", 2)
    except Exception:  # Python's own status would be 1, which reads as a leak or a fault.
        traceback.print_exc()
        _fail("internal error; please report it with the lines above", 2)


class _ClosedStdout(io.TextIOBase):
    def write(self, _: str) -> int:
        raise OSError(errno.EBADF, "cannot print the result: stdout is closed")


def _run(arguments: list[str]) -> int:
    """The command's status. Output that does not arrive raises OSError."""
    if sys.stdout is None:  # print would drop a secret without a word
        sys.stdout = _ClosedStdout()
    try:
        return app(arguments, prog_name="veilkem", standalone_mode=False) or 0
    except SystemExit as stop:
        # Typer and Rich answer a broken pipe with status 1, which here means a fault.
        if isinstance(stop.__context__, BrokenPipeError):
            raise stop.__context__ from None
        raise
    finally:
        _flush_stdout()


def _flush_stdout() -> None:
    try:
        sys.stdout.flush()
    except OSError:
        with contextlib.suppress(OSError):
            sys.stdout.close()  # or Python tries again as it exits, and changes the status
        raise


def _fail(message: str, status: int) -> NoReturn:
    err.print(f"veilkem: {printable(' '.join(message.split()))}")
    sys.exit(status)
