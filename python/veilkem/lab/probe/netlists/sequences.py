"""Drives each masked module by its protocol, and says what it must answer.

While an operation waits, its operands already stand on the ports, as they do behind the
coprocessor's queues. So a port goes straight from one operand to the next. The masks stand too, or
are zero while it waits for them.
"""

import functools

from veilkem.lab.probe.netlists.bench import Bench, Shared, Word
from veilkem.lab.probe.netlists.formulas import Bit, Formulas

_CHI_DELAY = 7
_PLANE_WORDS = 10
_COUNT_BITS = 4
_LONGEST_WAIT = 16


def run_chi(bench: Bench) -> None:
    """A refresh; then passes at full speed, with a pause before every step, and with some; and
    one that a zeroize cuts short."""
    f = bench.formulas
    width = len(bench.netlist.inputs["mask_i"])

    def wanted(words: list[Word], at: int) -> Word:
        start = at - at % _PLANE_WORDS
        own, first, second = (words[start + (at + 2 * n) % _PLANE_WORDS] for n in range(3))
        return [f.xor(a, f.and_(b ^ 1, c)) for a, b, c in zip(own, first, second, strict=True)]

    bench.cycle(clear_i=True)
    run_refresh(bench)
    for planes, pauses in ((5, [0]), (2, [1]), (2, [0, 0, 2])):
        steps = planes * _PLANE_WORDS + _CHI_DELAY
        words = [bench.shared(width) for _ in range(steps)]
        for step, word in enumerate(words):
            mask = bench.masks("mask_i")
            for waited in range(pauses[step % len(pauses)]):
                bench.cycle(word_i=word.shares, mask_i=mask if waited else [0] * width)
            last = step == steps - 1
            out = bench.cycle(step_i=True, clear_i=last, word_i=word.shares, mask_i=mask)
            if step >= _CHI_DELAY:
                secrets = [word.secret for word in words]
                bench.expect_shared(out["word_o"], wanted(secrets, step - _CHI_DELAY))
    for step in range(_PLANE_WORDS + 1):
        word, cut = bench.shared(width), step == _PLANE_WORDS
        bench.cycle(step_i=not cut, clear_i=cut, word_i=word.shares, mask_i=bench.masks("mask_i"))
    bench.cycle()


def run_refresh(bench: Bench) -> None:
    """Chi's refresh of a sharing that is not uniform: words repeat, or are public and unmasked."""
    width = len(bench.netlist.inputs["mask_i"])
    repeated = [bench.shared(width), bench.shared(width)]
    public = Shared([1] * width, [1] * width + [0] * width)
    steps = 2 * _PLANE_WORDS + _CHI_DELAY
    words = [repeated[step % 2] if step % 7 else public for step in range(steps)]
    for step, word in enumerate(words):
        cycle = functools.partial(bench.cycle, refresh_i=True, word_i=word.shares)
        if step % 3 == 2:
            cycle()
        out = cycle(step_i=True, clear_i=step == steps - 1, mask_i=bench.masks("mask_i"))
        if step >= _CHI_DELAY:
            bench.expect_shared(out["word_o"], words[step - _CHI_DELAY].secret)


def run_tree(bench: Bench) -> None:
    """The most planes at full speed; then fewer, with pauses, and cleared before they are read."""
    f = bench.formulas
    lanes = len(bench.netlist.inputs["plane_i"]) // 2
    for planes, pause, planes_read in ((15, 0, _COUNT_BITS), (4, 1, 2), (2, 0, _COUNT_BITS)):
        bench.cycle(clear_i=True)
        counts = [[0] * _COUNT_BITS for _ in range(lanes)]
        plane, masks = bench.shared(lanes), bench.masks("masks_i")
        for _ in range(planes):
            bench.cycle(add_i=True, plane_i=plane.shares, masks_i=masks)
            zero = [0] * _COUNT_BITS
            counts = [
                _sum(f, c, zero, bit)[:-1] for c, bit in zip(counts, plane.secret, strict=True)
            ]
            plane, masks = bench.shared(lanes), bench.masks("masks_i")
            for _ in range(_LONGEST_WAIT):
                if bench.registered("busy_o") == [0]:
                    break
                bench.cycle(plane_i=plane.shares, masks_i=masks)
            bench.expect(bench.registered("busy_o"), [0])
            for _ in range(pause):
                bench.cycle(plane_i=plane.shares)
        for bit in range(planes_read):
            out = bench.cycle(shift_i=True, plane_i=plane.shares, masks_i=masks)
            bench.expect_shared(out["count_o"], [count[bit] for count in counts])
    bench.cycle()


def run_adder(bench: Bench) -> None:
    """Two additions at full speed; after a pause one more, which takes the first one's carry."""
    width = len(bench.netlist.inputs["x_i"]) // 2
    latency = width.bit_length() + 2
    due: dict[int, Word] = {}
    carries = [bench.shared(1), Shared([0], [0, 0])]

    def cycle(**inputs: Word | bool) -> None:
        wanted = due.get(len(bench.cycles))
        out = bench.cycle(**inputs)
        bench.expect(out["valid_o"], [int(wanted is not None)])
        if wanted:
            bench.expect_shared(out["sum_o"], wanted[:-1])
            bench.expect_shared(out["carry_o"], wanted[-1:])
            carries.append(Shared(wanted[-1:], out["carry_o"]))

    for addition, pause in enumerate((0, 1, latency - 1)):
        x, y = bench.shared(width), bench.shared(width)
        ports = {name: bench.masks(name) for name in ("masks_i", "carry_masks_i")}
        ports |= {"x_i": x.shares, "y_i": y.shares}
        for _ in range(pause - 1):
            cycle(x_i=x.shares, y_i=y.shares)
        if pause:
            cycle(**ports)
        carry = carries[addition]
        due[len(bench.cycles) + latency] = _sum(bench.formulas, x.secret, y.secret, *carry.secret)
        cycle(valid_i=True, carry_i=carry.shares, **ports)
    for _ in range(latency + 1):
        cycle()


def _sum(f: Formulas, x: Word, y: Word, carry: Bit) -> Word:
    """One bit longer than the operands."""
    total = []
    for a, b in zip(x, y, strict=True):
        total.append(f.xor(f.xor(a, b), carry))
        carry = f.mux(a, carry, f.xor(a, b))
    return [*total, carry]
