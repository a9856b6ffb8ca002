"""The accelerators on custom-0, in the RTL and in the library."""

import dataclasses

import pytest

from support.builds import ROOT, BuildError, run
from veilkem.errors import CheckError
from veilkem.lab.rtl.system import DEFAULT_OPCODE
from veilkem.lab.subjects.subject import Build
from veilkem.lab.targets.device import kem_firmware
from veilkem.lab.targets.riscv import RV32_PQ, RiscvDevice
from veilkem.schemes import find_scheme

CUSTOM_0 = 0x0B
SCHEME = find_scheme("ML-KEM-512")


def device(library, hardware):
    build = Build(2, flags=(f"-DVEILKEM_OPCODE={library:#x}",) * (library != DEFAULT_OPCODE))
    code = dataclasses.replace(kem_firmware(SCHEME, 2), build=build)
    return RiscvDevice(SCHEME, 2, RV32_PQ, seed=1, code=code, opcode=hardware)


@pytest.mark.evidence
def test_custom_0_gives_the_same_results_in_the_same_cycles():
    def course(opcode):
        system = device(opcode, opcode)
        cycles = [system.operate("keygen").cycles]
        key = system.save_key()
        cycles += [system.operate(operation).cycles for operation in ("encaps", "decaps")]
        assert system.read("plain_secret") == key.decapsulate(system.read("ciphertext"))
        return cycles, system.read("plain_secret")

    assert course(CUSTOM_0) == course(DEFAULT_OPCODE)


@pytest.mark.evidence
@pytest.mark.parametrize(
    ("library", "hardware"), [(DEFAULT_OPCODE, CUSTOM_0), (CUSTOM_0, DEFAULT_OPCODE)]
)
def test_the_other_opcode_traps(library, hardware):
    with pytest.raises(CheckError, match="an illegal instruction"):
        device(library, hardware).operate("keygen")


def test_the_library_refuses_a_standard_opcode():
    header = ROOT / "src" / "targets" / "rv32-pq" / "instructions.h"
    command = [
        "riscv64-unknown-elf-gcc",
        "-march=rv32im",
        "-mabi=ilp32",
        "-ffreestanding",
        "-E",
        header,
    ]
    assert "VK_KECCAK_ROUND" in run(*command, "-dM", "-DVEILKEM_OPCODE=0x2B")
    for opcode in "0x33", "custom0":
        with pytest.raises(BuildError, match="VEILKEM_OPCODE must be 0x77, or a custom opcode"):
            run(*command, f"-DVEILKEM_OPCODE={opcode}")
