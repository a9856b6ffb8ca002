"""Any module of hardware/ under Verilator, with its ports in Python.

bench = Testbench(Design("vk_x", {"Width": 4}))  # patches=... makes a control
bench.reset()
bench.poke(a_i=3, valid_i=1)
bench.wait("done_o")
assert bench.peek("y_o") == 5
bench.tick()
"""

import ctypes
import functools
import re
from pathlib import Path

from support.builds import run
from veilkem.lab.cache import cached

WRAPPER = Path(__file__).with_suffix(".cpp")
PORT = re.compile(r"VL_(IN|OUT)(?:8|16|64|W)?\(&(\w+),(\d+),(\d+)")


@functools.cache
def _compiler():
    include = Path(run("verilator", "--getenv", "VERILATOR_ROOT").strip()) / "include"
    return include, ("g++", "-std=c++17", "-fPIC", "-w", f"-I{include}", f"-I{include}/vltstd")


def _runtime():
    """Verilator's own code, compiled once for all testbenches."""
    include, compiler = _compiler()

    def make(folder):
        source = folder / "runtime.cpp"
        source.write_text('#include "verilated.cpp"\n#include "verilated_threads.cpp"\n')
        run(*compiler, "-c", source, "-o", folder / "runtime.o")
        return folder / "runtime.o"

    return cached("runtime.o", [include / "verilated.cpp"], repr(compiler), make)


def _library(design, optimise):
    sources = design.sources()
    flags = ["--top-module", design.top, *(f"-G{k}={v}" for k, v in design.parameters.items())]
    runtime = _runtime()

    def make(folder):
        for name, text in sources.items():
            (folder / name).write_text(text)
        run(
            *("verilator", "--cc", "--prefix", "Vtop", "--Mdir", folder, "-Wno-fatal", *flags),
            *(folder / name for name in sources),
        )
        ports = PORT.findall((folder / "Vtop.h").read_text())
        listed = " ".join(
            f"{way}:{name}:{int(top) - int(low) + 1}" for way, name, top, low in ports
        )
        (folder / "ports.inc").write_text("".join(f"PORT({port[1]})\n" for port in ports))
        parts = [f'#include "{part}"\n' for part in (*sorted(folder.glob("Vtop*.cpp")), WRAPPER)]
        parts.append(f'extern "C" const char *bench_ports() {{ return "{listed}"; }}\n')
        (folder / "all.cpp").write_text("".join(parts))
        run(
            *(*_compiler()[1], f"-O{int(optimise)}", "-shared", f"-I{folder}", "-Wl,-Bsymbolic"),
            *(folder / "all.cpp", runtime, "-pthread", "-o", folder / "testbench.so"),
        )
        return folder / "testbench.so"

    inputs = [WRAPPER, Path(__file__), runtime]
    return cached("testbench.so", inputs, repr((sources, flags, optimise)), make)


class Testbench:
    """Inputs start at zero, and registers and memories with random contents. Ports are packed, of
    any width, and hold Python integers. `optimise` buys a faster run with a slower build."""

    __test__ = False

    def __init__(self, design, *, optimise=False, seed=1):
        pointer = ctypes.c_void_p
        self._library = library = ctypes.CDLL(str(_library(design, optimise)))
        library.bench_open.restype = library.bench_port.restype = pointer
        library.bench_state.restype = pointer
        library.bench_ports.restype = ctypes.c_char_p
        library.bench_run.restype = ctypes.c_long
        library.bench_run.argtypes = [pointer, pointer, pointer, ctypes.c_long]
        self._bench = pointer(library.bench_open(seed))
        self.cycles = 0
        self.widths = {}
        self._ports = {}
        self._inputs = set()
        for port in library.bench_ports().decode().split():
            way, name, width = port.split(":")
            self.widths[name] = int(width)
            size = next((n for n in (1, 2, 4) if int(width) <= 8 * n), -(-int(width) // 32) * 4)
            address = library.bench_port(self._bench, name.encode())
            self._ports[name] = (ctypes.c_char * size).from_address(address)
            if way == "IN":
                self._inputs.add(name)
        self.poke(**dict.fromkeys(self._inputs, 0))

    def poke(self, **inputs):
        for name, value in inputs.items():
            assert name in self._inputs and not value >> self.widths[name], (name, value)
            port = self._ports[name]
            port.raw = int(value).to_bytes(len(port), "little")
        self._settled = False

    def peek(self, name):
        """A port's value in this cycle, with the logic settled."""
        if not self._settled:
            self._library.bench_settle(self._bench)
            self._settled = True
        return int.from_bytes(self._ports[name].raw, "little")

    def tick(self, cycles=1):
        """Rising edges of clk_i."""
        self._run(None, cycles)

    def wait(self, name, limit=100_000):
        """Ticks until a one-bit output is high, perhaps not at all. Returns how often."""
        cycles = self._run(self._ports[name], limit)
        assert self.peek(name), f"{name} stayed low for {limit} cycles"
        return cycles

    def reset(self, cycles=2):
        self.poke(rst_ni=0)
        self.tick(cycles)
        self.poke(rst_ni=1)

    def state(self):
        """Every register and memory, in no set order. To compare with others of this bench."""
        size = ctypes.c_size_t()
        self._library.bench_settle(self._bench)
        address = self._library.bench_state(self._bench, ctypes.byref(size))
        return ctypes.string_at(address, size.value)

    def _run(self, stop, limit):
        cycles = self._library.bench_run(self._bench, self._ports["clk_i"], stop, limit)
        self.cycles += cycles
        self._settled = True
        return cycles
