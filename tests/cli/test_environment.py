"""Trouble around a command is one line and status 2, never a traceback or the status of a fault."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from veilkem.errors import Error
from veilkem.lab.rtl import verilator
from veilkem.lab.rtl.design import Design
from veilkem.lab.toolchain import build, native

VERIFY = ("verify", "--gadget", "and", "--shares", "2")


def run(prelude, *arguments, stderr=subprocess.PIPE, **environment):
    """The command in a process of its own, with `prelude` run before it."""
    program = f"""
import os, signal, sys
signal.signal(signal.SIGINT, signal.default_int_handler)
{prelude}
from veilkem.cli.app import main
main()
"""
    command = [sys.executable, "-c", program, *arguments]
    done = subprocess.run(
        command, env=os.environ | environment, stdout=subprocess.PIPE, stderr=stderr
    )
    return done.returncode, done.stdout, done.stderr


def on_import(module, action):
    return f"""
def hook(event, arguments):
    if event == "import" and arguments[0] == {module!r}:
        {action}
sys.addaudithook(hook)
"""


@pytest.fixture
def fake(tmp_path, monkeypatch):
    """Puts a shell script first on PATH, with an empty cache."""
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))

    def install(name, script):
        (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / name).chmod(0o755)

    build.compiler_version.cache_clear()
    yield install
    build.compiler_version.cache_clear()


def test_an_unusable_cache_is_named_with_the_cure(cli, tmp_path, monkeypatch):
    Path("file").touch()
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "file"))
    assert cli(*VERIFY).refused("Not a directory; set XDG_CACHE_HOME")


@pytest.mark.parametrize(
    ("program", "script", "cause"),
    [
        ("arm-none-eabi-gcc", "echo broken >&2; exit 1", "gcc --version` fails (broken)"),
        ("arm-none-eabi-gcc", "true", "no output"),
        ("cmake", r"printf 'error: \377 bad'; exit 1", "does not build: error:"),
        ("cmake", "kill -KILL $$", "cmake was killed by signal 9"),
        ("cmake", "exit 3", "cmake ended with status 3"),
    ],
)
def test_a_tool_that_fails(cli, fake, program, script, cause):
    fake(program, script)
    assert cli(*VERIFY).refused(cause)


def test_a_host_compiler_that_fails_in_another_encoding(fake, tmp_path):
    fake("cc", r"printf 'Fehler \344' >&2; exit 1")
    (tmp_path / "sources").mkdir()
    with pytest.raises(Error, match="Fehler"):
        native.compile_native("these", tmp_path / "sources")


def test_too_little_address_space_for_the_emulator():
    limit = "import resource; resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))"
    status, _, err = run(limit, "demo")
    assert (status, err.count(b"\n")) == (2, 1)
    assert b"ulimit -v" in err


def test_a_broken_package():
    status, _, err = run("sys.modules['typer'] = None", "--help")
    assert (status, err.count(b"\n")) == (2, 1)
    assert b"typer" in err


def test_an_error_that_cannot_be_printed_keeps_its_status():
    with Path("/dev/full").open("wb") as full:
        assert run("", "nonsense", stderr=full)[0] == 2


INTERRUPT = "signal.raise_signal(signal.SIGINT)"


@pytest.mark.parametrize(
    ("action", "status"),
    [
        (INTERRUPT, 130),
        (f"exec('try: {INTERRUPT}\\nfinally: raise ImportError')", 130),
        (f"type('Finalized', (), dict(__del__=lambda _: {INTERRUPT}))()", -2),
    ],
    ids=["plain", "turned into another error", "in a finalizer"],
)
def test_ctrl_c_during_an_import(action, status):
    assert run(on_import("typer", action), "--help") == (status, b"", b"")


def test_ctrl_c_while_the_library_loads():
    assert run(on_import("ctypes", INTERRUPT), "--help") == (130, b"", b"")


def test_ctrl_c_while_a_worker_process_starts(tmp_path):
    script = tmp_path / "command.py"  # each worker imports it first
    script.write_text("""
import os, signal
from veilkem.cli.app import main
signal.signal(signal.SIGINT, signal.default_int_handler)
if __name__ == "__main__":
    main()
os.killpg(0, signal.SIGINT)
""")
    command = [sys.executable, script, "papers"]
    done = subprocess.run(command, capture_output=True, start_new_session=True)
    assert done.returncode in (130, -2)  # a second worker sends a second Ctrl-C
    assert b"Traceback" not in done.stderr


def test_a_terminal_that_is_not_utf_8():
    command = """
from veilkem.cli import console, demo
def demo_():
    with console.err.status("working"), console.progress() as bar:
        bar.add_task("task")
        console.out.print("\\u03c3 \\udcff")
demo.demo = demo_
demo_.__name__ = "demo"
"""
    status, out, err = run(command, "demo", PYTHONIOENCODING="ascii", FORCE_COLOR="1", TERM="xterm")
    assert (status, out) == (0, b"\\u03c3 \\udcff\n")
    assert b"working" in err and b"\\u" not in err


def test_a_crash_of_the_simulator():
    crash = """
from veilkem.lab.rtl.testbench import Design, Testbench
Testbench(Design("vk_queue"))._library.bench_settle(None)
"""
    status, _, err = run(crash)
    assert (status, err.count(b"\n")) == (2, 1)
    assert b"the simulator crashed" in err


def test_a_simulator_that_does_not_link_is_refused_with_the_cause(fake):
    """This g++ also refuses to compile as the one that Verilator 5.052's models crash under."""
    real = shutil.which("g++")
    script = f"""
case "$*" in
    --version) exec {real} --version;;
    *-latomic*) echo cannot find -latomic; exit 1;;
    *-fno-tree-loop-distribute-patterns*) ;;
    *) echo error: this would be miscompiled; exit 1;;
esac
for product; do :; done
touch "$product"
"""
    fake("g++", script)
    harness = verilator.HARDWARE / "sim" / "testbench.cpp"
    with pytest.raises(Error, match=r"with Verilator .* g\+\+ .*: cannot find -latomic"):
        verilator.verilate(Design("vk_queue"), harness)
