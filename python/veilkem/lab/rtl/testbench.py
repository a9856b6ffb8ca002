"""Any module of hardware/ under Verilator, with its ports in Python.

bench = Testbench(Design("vk_x", {"Width": 4}))  # patches=... makes a control
bench.reset()
bench.poke(a_i=3, valid_i=1)
bench.wait("done_o")
assert bench.peek("y_o") == 5
bench.tick()
"""

import ctypes
from types import SimpleNamespace
from typing import Any, Self

from veilkem.errors import CheckError
from veilkem.lab.rtl.design import HARDWARE, Design
from veilkem.lab.rtl.verilator import bind_model, verilate

_HARNESS = HARDWARE / "sim" / "testbench.cpp"
_SEED = 1

_Port = ctypes.Array[ctypes.c_char]


class Testbench:
    """Inputs start at zero, and registers and memories with random contents. Ports are packed, of
    any width, and hold Python integers. A failed assertion of the RTL raises CheckError."""

    __test__ = False

    def __init__(self, design: Design) -> None:
        pointer = ctypes.c_void_p
        model = verilate(design, _HARNESS, "-O0", random_start=True)
        running: dict[str, tuple[Any, list[Any]]] = {
            "bench_settle": (None, [pointer]),
            "bench_run": (ctypes.c_long, [pointer, pointer, pointer, ctypes.c_long]),
        }
        self._library = library = bind_model(model, running)
        library.bench_open.restype = library.bench_port.restype = pointer
        library.bench_state.restype = pointer
        library.bench_ports.restype = ctypes.c_char_p
        self._bench = pointer(library.bench_open(_SEED))
        self.cycles = 0
        self.widths: dict[str, int] = {}
        self._ports: dict[str, _Port] = {}
        self._inputs: set[str] = set()
        for port in library.bench_ports().decode().split():
            way, name, high, low = port.split(":")
            self.widths[name] = width = int(high) - int(low) + 1
            size = next((n for n in (1, 2, 4) if width <= 8 * n), -(-width // 32) * 4)
            address = library.bench_port(self._bench, name.encode())
            self._ports[name] = (ctypes.c_char * size).from_address(address)
            if way == "IN":
                self._inputs.add(name)
        self.poke(**dict.fromkeys(self._inputs, 0))

    def poke(self, **inputs: int) -> None:
        for name, value in inputs.items():
            if name not in self._inputs or value >> self.widths[name]:
                raise ValueError(f"no input {name} that holds {value:#x}")
            port = self._ports[name]
            port.raw = int(value).to_bytes(len(port), "little")
        self._settled = False

    def peek(self, name: str) -> int:
        """A port's value in this cycle, with the logic settled."""
        if not self._settled:
            self._library.bench_settle(self._bench)
            self._settled = True
        return int.from_bytes(self._ports[name].raw, "little")

    def tick(self, cycles: int = 1) -> None:
        """Rising edges of clk_i."""
        self._run(None, cycles)

    def cycle(self, **inputs: int) -> SimpleNamespace:
        """One cycle with these inputs and all others zero. Returns the outputs before its edge."""
        self.poke(**dict.fromkeys(self._inputs - {"rst_ni"}, 0) | inputs)
        outputs = {name: self.peek(name) for name in self._ports if name not in self._inputs}
        self.tick()
        return SimpleNamespace(**outputs)

    def wait(self, name: str, limit: int = 100_000) -> int:
        """Ticks until a one-bit output is high, perhaps not at all. Returns how often."""
        cycles = self._run(self._ports[name], limit)
        if not self.peek(name):
            raise CheckError(f"{name} stayed low for {limit} cycles")
        return cycles

    def reset(self, cycles: int = 2) -> Self:
        self.poke(rst_ni=0)
        self.tick(cycles)
        self.poke(rst_ni=1)
        return self

    def stop_asserting(self) -> None:
        """Turns the RTL's assertions off, to see what the hardware does when a rule is broken."""
        self._library.bench_stop_asserting(self._bench)

    def state(self) -> bytes:
        """Every register and memory, in no set order. To compare with others of this bench."""
        size = ctypes.c_size_t()
        self._library.bench_settle(self._bench)
        address = self._library.bench_state(self._bench, ctypes.byref(size))
        return ctypes.string_at(address, size.value)

    def _run(self, stop: _Port | None, limit: int) -> int:
        cycles: int = self._library.bench_run(self._bench, self._ports["clk_i"], stop, limit)
        self.cycles += cycles
        self._settled = True
        return cycles
