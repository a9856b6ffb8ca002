"""The whole system, in its three configurations."""

from collections.abc import Sequence
from enum import IntEnum

from veilkem.lab.rtl.core import core_files
from veilkem.lab.rtl.design import Design, Patch

DEFAULT_OPCODE = 0x77


class Config(IntEnum):
    """The parameter Config of vk_system."""

    PLAIN = 0
    ACCELERATED = 1
    MASKED = 2


def system_design(
    config: Config, patches: Sequence[Patch] = (), opcode: int = DEFAULT_OPCODE
) -> Design:
    """vk_system with its core. `patches` plant the fault that a check must catch."""
    parameters = {"Config": int(config), "Opcode": opcode}
    return Design("vk_system", parameters, tuple(patches), core_files())
