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
from hardware import test_secure_adder as adder
from hardware import test_share_queue as queue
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
        "vk_keccak_round", "linear_i ? moved :", "linear_i ? moved ^ 1600'(round_i == 9) :"),
    "a state that never rests": fault(
        keccak.DESIGN, keccak.test_public_permutation_leaves_the_other_share_alone,
        "vk_keccak_state", "(shift_i || apply_i)", "(1'b1)"),
    "chi runs on without its mask": fault(
        keccak.DESIGN, partial(keccak.test_masked_permutation, late=0.4),
        "vk_keccak_unit", ".step_i(step)", ".step_i(chi_i)"),
    "chi counts pauses": fault(
        chi.DESIGN, chi.test_every_row_in_every_sharing_with_and_without_pauses,
        "vk_masked_chi", "else if (step_i) place_q", "else place_q"),
    "an unmasked lane of AND": fault(
        chi.DESIGN, chi.test_the_output_sharing_of_a_row_is_uniform,
        "vk_dom_and", "^ mask_i)", "^ (mask_i & ~Width'(1)))"),
    "a register that clears only when enabled": fault(
        chi.DESIGN, chi.test_clear_leaves_nothing_of_the_words,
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
        "vk_share_queue", "read_q != written_q", "read_q[7:0] != written_q[7:0]"),
    "a wipe that writes nothing": fault(
        queue.DESIGN, queue.test_a_whole_wipe_leaves_nothing_of_the_words,
        "vk_share_queue", "if (push_i || wipe_i) cells", "if (push_i) cells"),
    "a carry that is not waited for": fault(
        coprocessor.DESIGN, partial(coprocessor.test_64_bit_additions, gaps=0),
        "vk_masked_alu", "AddCarry && adder_busy", "AddCarry && 1'b0"),
    "the tree's masks serve again": fault(
        coprocessor.DESIGN, coprocessor.test_each_mask_is_a_word_of_chacha8_that_serves_once,
        "vk_masked_alu", "mask_take_o = add || count_up", "mask_take_o = add"),
    "a bit of the shut share is read": fault(
        coprocessor.DESIGN, partial(coprocessor.test_the_shut_share_never_shows, shut=1),
        "vk_coprocessor", "= from_share[0] |", "= 32'(reading && alu_out[1][0]) | from_share[0] |"),
    "a gate that does not shut": fault(
        coprocessor.DESIGN, partial(coprocessor.test_the_shut_share_never_shows, shut=0),
        "vk_gate", "{Width{open_i}}", "{{Width - 1{open_i}}, 1'b1}"),
    "masked instructions in the public system": fault(
        coprocessor.DESIGN, coprocessor.test_which_encodings_are_defined,
        "vk_isa_pkg", "return masked;", "return 1'b1;"),
    "a field loses the next word's bits": fault(
        stream.DESIGN, streaming(stream.test_fields_of_each_width_from_each_address, 11),
        "vk_stream_buffer", "read_q+3'd1", "read_q+3'd2"),
    "a residue of two limbs": fault(
        stream.DESIGN, streaming(stream.test_residues_from_masks),
        "vk_stream_function", "earlier_q == 2'd2", "earlier_q == 2'd1"),
    "two sinks change places": fault(
        stream.DESIGN, streaming(stream.test_keccak_in_and_every_other_word_out),
        "vk_stream_pkg", "EndKeccak,\n    EndQueue,", "EndQueue,\n    EndKeccak,"),
    "a comparison that always holds": fault(
        stream.DESIGN, streaming(stream.test_a_checksum_is_stored_and_compared),
        "vk_stream_unit", "result != partner", "result != result"),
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
