"""The benches reach every accelerator module, and catch a fault that is planted in it."""

from dataclasses import replace
from functools import partial

import pytest

from hardware import test_binomial_trees as trees
from hardware import test_bit_slicer as slicer
from hardware import test_coprocessor as coprocessor
from hardware import test_keccak_round as keccak_round
from hardware import test_keccak_unit as keccak
from hardware import test_mask_buffer as buffer
from hardware import test_mask_source as source
from hardware import test_masked_chi as chi
from hardware import test_queue as queue
from hardware import test_ring_unit as ring
from hardware import test_secure_adder as adder
from hardware import test_stream_unit as stream
from veilkem.lab.rtl.design import HARDWARE, Design, Patch
from veilkem.lab.rtl.testbench import Testbench


def fault(design, test, module, old, new):
    """The faulty design, and the test that must fail on its bench."""
    return replace(design, patches=(Patch(f"{module}.sv", old, new),)), test


def streaming(test, *arguments):
    return lambda bench: test(stream.Surroundings(bench, stalls=0.4), *arguments)


# fmt: off
FAULTS = {
    "a late round constant": fault(
        keccak_round.DESIGN, keccak_round.test_every_round_complete_and_linear,
        "vk_keccak_pkg", "t < 24 * 7", "t < 23 * 7"),
    "iota in the linear step": fault(
        keccak_round.DESIGN, keccak_round.test_every_round_complete_and_linear,
        "vk_keccak_round", "linear_i ? rows :", "linear_i ? rows ^ 1600'(round_i == 9) :"),
    "a state that never rests": fault(
        keccak.DESIGN, keccak.test_public_permutation_leaves_the_other_share_alone,
        "vk_keccak_state", "(shift_i || shift_rows_i || apply_i)", "(1'b1)"),
    "chi runs on without its mask": fault(
        keccak.DESIGN, partial(keccak.test_masked_permutation, late=0.4),
        "vk_keccak_unit", ".step_i(step), .rows_i", ".step_i(chi_i), .rows_i"),
    "a refresh of one share": fault(
        keccak.DESIGN, keccak.test_refresh_adds_a_mask_of_its_own_to_each_word,
        "vk_refresh", "word_i[s] ^ mask_i", "word_i[s] ^ (s == 0 ? mask_i : '0)"),
    "a cut wire": fault(
        keccak_round.DESIGN, keccak_round.test_every_round_complete_and_linear,
        "vk_cut", "q_o = d_i", "q_o = d_i & ~Width'(1)"),
    "a row without its mask": fault(
        chi.DESIGN, chi.test_the_output_sharing_of_a_row_is_uniform,
        "vk_masked_chi", "{rows_i[s], mask_i}", "{rows_i[s], bits_t'(0)}"),
    "a missing product in the AND": fault(
        trees.DOM, trees.test_every_count_up_to_15_and_reading_leaves_zero,
        "vk_dom_and", "inner_q ^ cross_q", "cross_q"),
    "a register that clears only when enabled": fault(
        chi.DESIGN, chi.test_clear_leaves_nothing_of_the_rows,
        "vk_flop", "if (clear_i)", "if (clear_i && en_i)"),
    "a slicer that keeps its words": fault(
        slicer.DESIGN, slicer.test_reset_leaves_nothing_of_the_words,
        "vk_bit_slicer", "bits_q <= '0;", ""),
    "a tree that is ready too soon": fault(
        trees.DOM, trees.test_every_count_up_to_15_and_reading_leaves_zero,
        "vk_binomial_dom", "busy_o = |wave_q", "busy_o = |wave_q[1:0]"),
    "one mask for all carries": fault(
        trees.TI, trees.test_every_mask_reaches_the_sharing,
        "vk_binomial_ti", "masks_i[2*b+2+:2]", "masks_i[3:2]"),
    "a missing cross product": fault(
        trees.TI, partial(trees.test_every_input_of_a_sample, eta=1),
        "vk_ti_and", " ^ (a_i[K] & b_i[J])", ""),
    "the longest carry chain breaks": fault(
        adder.DESIGN, adder.test_every_carry_chain,
        "vk_secure_adder", "{passed[s], Half'(0)}",
        "({passed[s], Half'(0)} & ~(Width'(l == Levels) << Width - 1))"),
    "operands run in while idle": fault(
        adder.DESIGN, partial(adder.test_random_operands, gaps=(1,)),
        "vk_ti_expand", ".clear_i(!valid_i)", ".clear_i(1'b0)"),
    "stages that keep their shares": fault(
        adder.DESIGN, adder.test_every_stage_is_as_after_adding_zeros,
        "vk_ti_flop", ".en_i(1'b1)", ".en_i(|d_i[s])"),
    "a product that is not uniform": fault(
        adder.DESIGN, adder.test_every_mask_reaches_the_sharing,
        "vk_ti_uniform_and", " ^ {correction ^ mask_i, correction, mask_i}", ""),
    "a seed restarts the counter": fault(
        source.DESIGN,
        partial(source.test_a_seed_in_any_cycle_adds_to_the_key_and_goes_on_to_a_new_block,
                weak=True),
        "vk_mask_source", "{working_q, left_q} <= '0", "{working_q, left_q, counter_q} <= '0"),
    "masks after half a seed": fault(
        source.DESIGN, source.test_no_mask_before_a_whole_seed,
        "vk_mask_source", "seeded_q == 3'd7", "seeded_q >= 3'd3"),
    "used masks stay in the buffer": fault(
        buffer.DESIGN, buffer.test_it_holds_each_word_once_and_none_after_a_take,
        "vk_mask_buffer", ".clear_i(take_i),", ".clear_i(1'b0),"),
    "a full queue seems empty": fault(
        queue.DESIGN, queue.test_from_empty_to_full_and_back_round_the_ring,
        "vk_queue", ": read_q != write_q", ": read_q[7:0] != write_q[7:0]"),
    "a wipe that writes nothing": fault(
        queue.DESIGN, queue.test_a_whole_wipe_leaves_nothing_of_the_words,
        "vk_queue", ".write_i    (push_i || wipe_i)", ".write_i(push_i)"),
    "a carry that is not waited for": fault(
        coprocessor.DESIGN, partial(coprocessor.test_64_bit_additions, gaps=0),
        "vk_masked_alu", "AddCarry && adder_busy", "AddCarry && 1'b0"),
    "the tree's masks serve again": fault(
        coprocessor.DESIGN, coprocessor.test_each_mask_is_a_word_of_chacha8_that_serves_once,
        "vk_masked_alu", "mask_take_o = add || count_up", "mask_take_o = add"),
    "a bit of the shut share is read": fault(
        coprocessor.DESIGN, partial(coprocessor.test_the_shut_share_never_shows, shut=1),
        "vk_coprocessor", "to_core = from_share[0] |",
        "to_core = 32'(reading && alu_out[1][0]) | from_share[0] |"),
    "a gate that does not shut": fault(
        coprocessor.DESIGN, partial(coprocessor.test_the_shut_share_never_shows, shut=0),
        "vk_gate", "{Width{open_i}}", "{{Width - 1{open_i}}, 1'b1}"),
    "masked instructions in the public system": fault(
        coprocessor.DESIGN, coprocessor.test_which_encodings_are_defined,
        "vk_isa_pkg", "return masked;", "return 1'b1;"),
    "a field loses the last word's top bit": fault(
        stream.DESIGN, streaming(stream.test_fields_of_each_width_from_each_address, 11),
        "vk_stream_fields", ".d_i(word_i[31:1])", ".d_i(31'(word_i[30:1]))"),
    "a read of the whole line": fault(
        stream.DESIGN, streaming(stream.test_fields_of_each_width_from_each_address, 16),
        "vk_stream_reader", " & 4'hF >> ~last", ""),
    "a line that is written twice": fault(
        stream.DESIGN, streaming(stream.test_walks_across_planes, 3),
        "vk_stream_writer", " || (put_i && planes_i.across)", ""),
    "a buffer without an end": fault(
        stream.DESIGN, streaming(stream.test_words_reach_the_port_with_their_share_open, 1, 1),
        "vk_stream_buffer", "read_q ^ 2'd2", "read_q ^ 2'd3"),
    "a residue of two limbs": fault(
        stream.DESIGN, streaming(stream.test_residues_from_masks),
        "vk_stream_function", "gives = count_q[1];", "gives = count_q[0];"),
    "planes too close": fault(
        stream.DESIGN, streaming(stream.test_walks_across_planes, 3),
        "vk_stream_pkg", ": 9'sd16", ": 9'sd8"),
    "a program's last line is lost": fault(
        stream.DESIGN, streaming(stream.test_a_program_repeats_its_lines, (1, 1, 1, 3), 4),
        "vk_stream_program", "program_i[3][9:0] == '0", "1'b1"),
    "a comparison that always holds": fault(
        stream.DESIGN, streaming(stream.test_a_checksum_is_stored_and_compared),
        "vk_stream_engine", "result != partner", "result != result"),
    "a near second operand is overlooked": fault(
        stream.DESIGN,
        streaming(stream.test_a_near_address_is_reported_until_all_is_done, "second"),
        "vk_stream_unit", " || is_near({second_q, 2'd0})", ""),
    "a wrong offset in the lift": fault(
        ring.DESIGN, ring.test_products_modulo_a_power_of_two,
        "vk_ring_pkg", "17754", "17755"),
    "one table for both primes": fault(
        ring.DESIGN, ring.test_products_modulo_a_power_of_two,
        "vk_ring_table", "{wide_i, part_i", "{1'b0, part_i"),
    "a multiple without its top bit": fault(
        ring.DESIGN, partial(ring.test_products_modulo_3329, stalls=0),
        "vk_ring_multiplier", "m_q[24] ? k : 16'd0", "16'd0"),
    "a product without gamma": fault(
        ring.DESIGN, partial(ring.test_products_modulo_3329, stalls=0),
        "vk_ring_feeder", "{due.factor[1], twisted}", "{2{due.factor[1]}}"),
    "a sequencer that does not wait": fault(
        ring.DESIGN, partial(ring.test_products_modulo_3329, stalls=0.3),
        "vk_ring_sequencer", "!idle_o && !hold_i", "!idle_o"),
    "cells that stay when taken": fault(
        ring.DESIGN, partial(ring.test_nothing_is_left_after_taking_or_clearing, cut_short=False),
        "vk_ring_unit", "due.gives ? '0 : gets_lower", "gets_lower"),
}
# fmt: on
QUICK = "the longest carry chain breaks"


@pytest.mark.parametrize(
    "name",
    [pytest.param(name, marks=() if name == QUICK else pytest.mark.evidence) for name in FAULTS],
)
def test_a_planted_fault_is_caught(name):
    design, test = FAULTS[name]
    bench = Testbench(design)
    bench.stop_asserting()  # the test itself must notice
    if "rst_ni" in bench.widths:
        bench.reset(adder.LATENCY)
    with pytest.raises(AssertionError):
        test(bench)


def test_every_fault_can_still_be_planted():
    for design, _ in FAULTS.values():
        assert design.sources() != replace(design, patches=()).sources()


def test_every_module_has_a_bench():
    """The NTT unit and the wrapper have their own controls. Others need a fault in FAULTS."""
    reached = {patch.file for design, _ in FAULTS.values() for patch in design.patches}
    reached |= Design("vk_ntt_unit").sources().keys() | {"vk_accelerators.sv"}
    assert reached == {path.name for path in (HARDWARE / "rtl").rglob("*.sv")}
