"""What each masked accelerator is given, cycle by cycle, and what it must answer."""

import numpy as np

from veilkem.lab.rtl.toggles.accelerator_bench import Schedule
from veilkem.lab.rtl.toggles.draws import Draws
from veilkem.lab.rtl.toggles.lanes import Bits

WIDTH = 32

_CHI_STEPS, _CHI_DELAY, _PAUSE_AT = 10, 4, 6
_TREE_PLANES, _TREE_BITS, _TREE_CYCLES = 10, 4, 6
_ADDITIONS, _ADDER_CYCLES = 3, 8


def chi(draws: Draws) -> Schedule:
    """Chi of a whole state, with one pause."""
    schedule = Schedule()
    rows = draws.secret(_CHI_STEPS + _CHI_DELAY, 5, WIDTH)
    results = rows ^ ~np.roll(rows, -1, axis=1) & np.roll(rows, -2, axis=1)
    shared = draws.shared(rows)
    for step, mask in enumerate(draws.masks(len(rows), WIDTH)):
        if step == _PAUSE_AT:
            schedule.cycle(rows_i=shared[:, step])
        if step >= _CHI_DELAY:
            schedule.expect("rows_o", results[step - _CHI_DELAY])
        schedule.cycle(step_i=1, rows_i=shared[:, step], mask_i=mask)
    schedule.cycle(clear_i=1)
    schedule.idle(1)
    return schedule


def tree(mask_words: int, draws: Draws) -> Schedule:
    """A count over ten planes, which reaches all four of its bits."""
    schedule = Schedule()
    planes = draws.secret(_TREE_PLANES, WIDTH)
    count = [np.zeros_like(planes[0])] * _TREE_BITS
    for carry in planes:
        schedule.cycle(add_i=1, plane_i=draws.shared(carry), masks_i=draws.masks(mask_words, WIDTH))
        schedule.idle(_TREE_CYCLES - 1)
        for b in range(_TREE_BITS):
            count[b], carry = count[b] ^ carry, count[b] & carry
    for plane in count:
        schedule.expect("count_o", plane)
        schedule.cycle(shift_i=1)
    schedule.idle(1)
    return schedule


def adder(draws: Draws) -> Schedule:
    """Three additions, as close together as they may be."""
    schedule = Schedule()
    xs, ys = draws.secret(2, _ADDITIONS, WIDTH)
    carries = draws.secret(_ADDITIONS)
    for x, y, carry, total, carry_out in zip(xs, ys, carries, *_sums(xs, ys, carries), strict=True):
        schedule.expect("sum_o", total, _ADDER_CYCLES)
        schedule.expect("carry_o", carry_out, _ADDER_CYCLES)
        schedule.cycle(
            valid_i=1,
            x_i=draws.shared(x),
            y_i=draws.shared(y),
            carry_i=draws.shared(carry),
            masks_i=draws.masks(5, WIDTH),
            carry_masks_i=draws.masks(2),
        )
        schedule.idle(1)
    schedule.idle(_ADDER_CYCLES)
    return schedule


def _sums(xs: Bits, ys: Bits, carries: Bits) -> tuple[Bits, Bits]:
    sums, both = xs ^ ys, xs & ys
    for b in range(WIDTH):
        sums[:, b], carries = sums[:, b] ^ carries, both[:, b] | sums[:, b] & carries
    return sums, carries
