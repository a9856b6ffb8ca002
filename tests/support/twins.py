"""The kernels by their C names: the portable ones alone, or those of a target beside them."""

import functools
import re

import pytest

from support.builds import ROOT
from support.host import checked

ONLY_ON_RV32_PQ = {"vk_clear_units", "vk_wait_for_units", "vk_portable_same_bytes", "vk_decompress"}
"""Elsewhere they are macros or static, and have no twin. tests/hardware runs them."""


def kernel_names(shares=None):
    """The functions of kernels/*.h: those at this share count, or else all."""
    header = "".join(path.read_text() for path in sorted(ROOT.glob("src/kernels/*.h")))
    names = re.findall(r"^\w+ (vk_\w+)\(", header, re.MULTILINE)
    names = [name for name in names if name not in ONLY_ON_RV32_PQ]
    return names if shares is None else [n for n in names if n in checked(shares).functions()]


def on_both_targets(*counts, always_strict=False):
    """Gives a test `k`, the kernels, for each target and share count.

    "strict" is the Cortex-M4 of support.core.STRICT, which has no FPU. It is left to
    `make evidence`, unless `always_strict` says that the kernels differ there.
    """
    cases = [
        pytest.param(Kernels(d, target), id=f"{target}-d{d}", marks=marks)
        for d in counts
        for target, marks in (
            ("portable", [pytest.mark.host(shares=d)]),
            ("cortex-m4", []),
            ("armv6-m", [pytest.mark.evidence]),
            ("rv32im", [pytest.mark.evidence]),
            ("strict", [] if always_strict else [pytest.mark.evidence]),
        )
    ]
    return pytest.mark.parametrize("k", cases)


class Kernels:
    """Arguments are numbers, and arrays, which may be parts of larger ones."""

    def __init__(self, shares, target):
        self.shares, self.target = shares, target

    @property
    def lib(self):
        return checked(self.shares)

    def __getattr__(self, name):
        if not name.startswith("vk_"):
            raise AttributeError(name)
        if self.target == "portable":
            return getattr(self.lib, name)
        if self.target.startswith("rv32"):
            from support.system import system

            return functools.partial(
                system(self.shares, self.target).beside, getattr(self.lib, name), name
            )
        from support.core import core  # Capstone cannot be loaded under AddressSanitizer

        machine = core(self.shares, self.target == "strict", small=self.target == "armv6-m")
        return functools.partial(machine.beside, getattr(self.lib, name), name)
