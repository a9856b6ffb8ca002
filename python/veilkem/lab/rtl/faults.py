"""Flaws to plant in a build copy of the RTL. Each leaves the results right, and must be caught."""

from veilkem.lab.rtl.design import Patch

WRONG_INDEX = Patch("vk_secure_adder.sv", "g_q[0][Width-Half-1:Half]", "g_q[0][Width-1:Span]")
"""The adder masks each propagate bit with the generate bit of the same index."""

NO_REGISTER = (
    Patch("vk_dom_and.sv", ".d_i(a_i[s] & b_i[s])", ".d_i('0)"),
    Patch("vk_dom_and.sv", "^ mask_i)", "^ mask_i ^ (a_i[s] & b_i[s]))"),
)
"""The DOM AND adds its inner and cross products with no register in between."""

PRODUCTS_AT_ONCE = (
    Patch("vk_masked_chi.sv", "& given_q[1-s].c)", "& (given_q[1-s].c ^ own.c))"),
    Patch("vk_masked_chi.sv", " ^ ((crossed_q[s].b ^ Not) & first_c_q)", ""),
)
"""One of chi's gates adds its inner and cross products with no register in between."""

REFRESH_OUTSIDE = (
    Patch(
        "vk_keccak_unit.sv",
        "{chi_rows[1], chi_rows[0] ^ 160'(iota)};",
        "{chi_rows[1], chi_rows[0] ^ 160'(iota)} ^ {10{mask_i}};",
    ),
)
"""A refresh adds its masks behind chi. So a glitch there sees a cross product and a mask."""

SHARED_MULTIPLEXER = Patch(
    "vk_keccak_unit.sv",
    ".rows_i(rows), .mask_i",
    ".rows_i(refresh_i && chi_i ? {rows[0], rows[1]} : rows), .mask_i",
)
"""Chi's operands pass a multiplexer that could exchange the shares, though it never does."""

DECODED_GATE = Patch(
    "vk_coprocessor.sv",
    "open[s] && reading",
    "(open[s] || (req_i && !funct7_i[4] && rs2_i == '1)) && reading",
)
"""A gate to the core can be opened by decoded inputs, which glitch, as well as by its register."""

NO_BOUNDARIES = tuple(
    Patch(file, "(* keep_hierarchy *)", "") for file in ("vk_flop.sv", "vk_gate.sv")
)
"""Synthesis may optimise across the share registers and gates."""
