"""The RISC-V targets: which kernels each takes, and on which system it runs."""

from __future__ import annotations

import functools
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from veilkem.errors import CheckError, InputError
from veilkem.lab.rtl.simulator import Simulator, build_simulator
from veilkem.lab.rtl.system import Config
from veilkem.lab.subjects.steps import STEP_OF_FUNCTION, Steps
from veilkem.lab.subjects.subject import (
    HARNESSES,
    Accelerator,
    Build,
    Firmware,
    Subject,
    scheme_defines,
)
from veilkem.lab.targets.device import Driver, kem_firmware
from veilkem.lab.targets.target import Target
from veilkem.lab.toolchain.build import require_toolchain
from veilkem.schemes import Scheme

if TYPE_CHECKING:  # Counting cycles needs no NumPy.
    from veilkem.lab.rtl.toggles.plan import ToggleTraces
    from veilkem.lab.tvla.source import Simulation


def timed_firmware(scheme: Scheme, shares: int) -> Firmware:
    return Firmware(
        [HARNESSES / "timed_sections.c"], Build(shares), scheme_defines(scheme), ["main"]
    )


class Riscv(Target):
    source_of_cycles, compiler, usual_shares = "a simulation of the RTL", "riscv-gcc", (1, 2)

    def __init__(self, arch: str) -> None:
        self.arch, self.accelerated = arch, arch == "rv32-pq"
        self.machine = "the simulated RISC-V core" + " with accelerators" * self.accelerated

    def arch_of(self, build: Build) -> str:
        return self.arch

    def config(self, shares: int) -> Config:
        if not self.accelerated:
            return Config.PLAIN
        if shares > 2:
            raise InputError(
                f"the accelerators of rv32-pq take 1 or 2 shares, not {shares}; "
                "use --shares 2, or --target rv32im"
            )
        return Config.MASKED if shares == 2 else Config.ACCELERATED

    def prepare(self, counts: Iterable[int]) -> None:
        configs = sorted(set(map(self.config, counts)))
        require_toolchain(self.compiler, "verilator", "g++")
        for config in configs:
            build_simulator(config)

    def open(self, scheme: Scheme, shares: int, seed: int | None, steps: Steps) -> Driver:
        return RiscvDevice(scheme, shares, self, seed=seed, steps=steps)

    def longest_section(self, scheme: Scheme, shares: int, seed: int) -> int:
        """In cycles, of a key generation, an encapsulation and a decapsulation."""
        system = Simulator(
            self.build(timed_firmware(scheme, shares)), self.config(shares), seed=seed
        )
        if system.call("main").result:
            raise CheckError(f"an operation of {scheme.name} failed while its sections were timed")
        return int.from_bytes(system.read("longest"), "little")

    def trace(self, subject: Subject, settings: Simulation) -> ToggleTraces:
        from veilkem.lab.rtl.toggles.accelerator_bench import AcceleratorBench
        from veilkem.lab.rtl.toggles.plan import ToggleTraces
        from veilkem.lab.rtl.toggles.system_bench import SystemBench

        code, name = subject.code, subject.name
        if isinstance(code, Accelerator):
            return ToggleTraces.prepare(name, functools.partial(AcceleratorBench, *code), settings)
        assert isinstance(code, Firmware) and subject.inputs
        program, config = self.build(code).read_bytes(), self.config(code.build.shares)
        make = functools.partial(SystemBench, program, subject.inputs, config)
        return ToggleTraces.prepare(name, make, settings)


RV32, RV32IM, RV32_PQ = Riscv("portable"), Riscv("rv32im"), Riscv("rv32-pq")
RISCV_TARGETS = {"rv32": RV32, "rv32im": RV32IM, "rv32-pq": RV32_PQ}


class RiscvDevice(Simulator, Driver):
    processor = "RISC-V system"

    def __init__(
        self,
        scheme: Scheme,
        shares: int,
        target: Riscv,
        *,
        seed: int | None = None,
        steps: Steps = STEP_OF_FUNCTION,
        code: Firmware | None = None,
        **options: Any,
    ) -> None:
        """`code` is a variant of `kem_firmware`, and `options` are those of `Simulator`."""
        config, elf = target.config(shares), target.build(code or kem_firmware(scheme, shares))
        super().__init__(elf, config, seed=seed, steps=steps, **options)
        self._set_up(shares)
