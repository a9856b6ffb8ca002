"""What each register, memory and port of the accelerators holds, for the check of their wiring.

The check fails if one has no role, or reads what its role does not allow.
"""

from enum import StrEnum
from typing import NamedTuple


class Domain(StrEnum):
    SHARE_0 = "share 0"
    SHARE_1 = "share 1"
    OPEN = "the open share"
    """Whichever share the core is working on."""
    MASK = "a mask"


class Role(NamedTuple):
    holds: frozenset[Domain]
    may_read: frozenset[Domain]


def _role(holds: list[Domain], also_reads: list[Domain]) -> Role:
    return Role(frozenset(holds), frozenset(holds + also_reads))


PUBLIC = _role([], [])
SHARES = _role([Domain.SHARE_0], []), _role([Domain.SHARE_1], [])
MASK = _role([Domain.MASK], [])
OPEN = _role([Domain.OPEN], [Domain.MASK])
SEED = _role([Domain.MASK], [Domain.OPEN])
"""A mask that the core may write."""
SETTING = _role([], [Domain.OPEN])
"""Public, though the core writes it. That software writes no share to it is an assumption."""

ROLES = {
    # Ports.
    "clk_i|rst_ni|zeroize_i|zeroizing_o|clear_i": PUBLIC,
    "req_i|funct7_i|funct3_i|rs2_i|done_o|open_o|entropy_valid_i|entropy_ready_o": PUBLIC,
    r"rs1_i|result_o|bus_\w+_[io]|memory_[rw]data_[io]": OPEN,
    r"streaming_o|near_o|memory_\w+_[io]": SETTING,
    "entropy_i": MASK,
    # Registers and memories.
    r"locked_q|elapsed_q|open": PUBLIC,
    r"u_keccak\.g_masked\.steps_q": PUBLIC,
    r"u_share0\.u_state\..*": SHARES[0],
    r"u_share1\.u_state\..*": SHARES[1],
    r"u_alu\.(has_first|wiped|uppers|has_upper)_q": PUBLIC,
    r"u_(queue|pool)\.((write|read)_q|(filled|arriving)_o)": PUBLIC,
    r"u_alu\.g_share\[0\]\..*": SHARES[0],
    r"u_alu\.g_share\[1\]\..*": SHARES[1],
    r"u_source\.key_q": SEED,
    r"u_source\.(work|ready)_q": MASK,
    r"u_source\.(seeded|keyed|working|half|left|\w*counter)_q": PUBLIC,
    r"u_buffer\.level_o": PUBLIC,
    r"u_buffer\.u_(newest|older)\..*": MASK,
    r"u_pool\..*": MASK,
    r"u_slicer\.kind_q": SETTING,
    r"u_slicer\.bits_q": OPEN,
    r"u_ntt\..*": OPEN,
    r"u_ring\.(u_sequencer\..*|(job|steps|odd)_q)": SETTING,
    r"u_ring\..*": OPEN,
    r"u_stream\.(.*u_(words|operands|results)\..*|.*failed_q|passed_word_q)": OPEN,
    r"u_stream\..*": SETTING,
}
"""The first pattern that matches a hierarchical name, or its end after a dot, gives the role."""

GADGETS: dict[str, dict[str, tuple[Role, ...]]] = {
    "vk_masked_chi": {"rows_i": SHARES, "mask_i": (MASK,), "rows_o": SHARES},
    "vk_refresh": {"word_i": SHARES, "mask_i": (MASK,), "word_o": SHARES},
    "vk_binomial_dom": {"plane_i": SHARES, "masks_i": (MASK,), "count_o": SHARES},
    "vk_secure_adder": {
        **dict.fromkeys(("x_i", "y_i", "carry_i", "sum_o", "carry_o"), SHARES),
        **dict.fromkeys(("masks_i", "carry_masks_i"), (MASK,)),
    },
}
"""The modules in which shares may meet, since the exact check covers them. A port is split evenly
among its roles, from the lowest bit. Any other port is public."""

SELECTOR = "open"
"""The register whose bit s must be set for a gate to pass share s."""
