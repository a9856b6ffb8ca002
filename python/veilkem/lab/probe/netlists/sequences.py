"""Drives each masked module by its protocol, and says what it must answer.

While an operation waits, its operands already stand on the ports, as they do behind the
coprocessor's queues. So a port goes straight from one operand to the next. The masks stand too, or
are zero while it waits for them.
"""

from veilkem.lab.probe.netlists.bench import Bench, Shared, Word
from veilkem.lab.probe.netlists.formulas import Bit, Formulas

_CHI_DELAY = 4
_CHI_STEPS = 10
_COUNT_BITS = 4
_LONGEST_WAIT = 16


def run_chi(bench: Bench) -> None:
    """Passes at full speed, with a pause before every step, and with some; and one that a zeroize
    cuts short."""
    f = bench.formulas
    width = len(bench.netlist.inputs["mask_i"])
    size = 5 * width

    def wanted(rows: Word) -> Word:
        return [
            f.xor(rows[n], f.and_(rows[(n + width) % size] ^ 1, rows[(n + 2 * width) % size]))
            for n in range(size)
        ]

    bench.cycle(clear_i=True)
    for pauses in ([0], [1], [0, 0, 2]):
        # The state's last rows are followed by the zeros that chi first gave back.
        given = [bench.shared(size) for _ in range(_CHI_STEPS)]
        given += [Shared([0] * size, [0] * 2 * size)] * _CHI_DELAY
        for step, rows in enumerate(given):
            mask = bench.masks("mask_i")
            for waited in range(pauses[step % len(pauses)]):
                bench.cycle(rows_i=rows.shares, mask_i=mask if waited else [0] * width)
            last = step == len(given) - 1
            out = bench.cycle(step_i=True, clear_i=last, rows_i=rows.shares, mask_i=mask)
            if step >= _CHI_DELAY:
                bench.expect_shared(out["rows_o"], wanted(given[step - _CHI_DELAY].secret))
    for step in range(_CHI_DELAY + 2):
        rows, cut = bench.shared(size), step > _CHI_DELAY
        bench.cycle(step_i=not cut, clear_i=cut, rows_i=rows.shares, mask_i=bench.masks("mask_i"))
    bench.cycle()


def run_refresh(bench: Bench) -> None:
    """A sharing that is not uniform: words repeat, or are public and unmasked."""
    width = len(bench.netlist.inputs["mask_i"])
    repeated = [bench.shared(width), bench.shared(width)]
    public = Shared([1] * width, [1] * width + [0] * width)
    words = [repeated[step % 2] if step % 7 else public for step in range(2 * _CHI_STEPS)]
    bench.cycle(clear_i=True)
    for step, word in enumerate(words):
        if step % 3 == 2:
            bench.cycle(word_i=word.shares)
        last = step == len(words) - 1
        out = bench.cycle(
            step_i=True, clear_i=last, word_i=word.shares, mask_i=bench.masks("mask_i")
        )
        if step > 0:
            bench.expect_shared(out["word_o"], words[step - 1].secret)
    bench.cycle()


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
