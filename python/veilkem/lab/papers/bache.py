"""Tables 1 to 3 of Bache et al., and their leakage tests."""

import math
from collections.abc import Callable

from veilkem.lab.papers.claims import Claim, TabledRanking, TabledRatio
from veilkem.lab.papers.comparison import Comparison, LeakageTest, Rows, Scope, ratio
from veilkem.lab.papers.measurements import Decapsulation, Leakage
from veilkem.lab.papers.quantity import Quantity, cycles, random_bits, whole

_MOST_SHARES = 5
_SETS = {"NewHope": (1024, 12289), "Kyber": (768, 3329), "LAC": (1024, 251)}
"""Coefficients and modulus."""

_METHOD = (
    "A2B converts each coefficient with the Kogge-Stone adder, and tests it for zero; the factor "
    "is A2B over MaskedSum, which is flawed. The paper has neither the same A2B bitsliced nor the "
    "repair, ReduceComparisons, here with enough sums to err less than once in 2^128."
)
_CYCLES = (
    "Our MaskedSum takes its masks from ChaCha8 without rejection, and reduces once for a set, not "
    "after each product. So it gains more on the published one than our A2B does."
)
_BITS = (
    "Our A2B spends a whole 32-bit word on each gate. Our MaskedSum takes a fixed 16 bits for a "
    "value modulo 3329 or 251, and 32 modulo 12289, where the paper samples by rejection."
)


def comparisons(scope: Scope) -> list[Comparison]:
    return [_table_1(scope), _table_2(scope), _table_3(scope), _leakage(scope)]


def _rows(scope: Scope, cost: Callable[[str, int], Quantity], *sets: str) -> Rows:
    rows = {}
    for name in sets:
        count, q = _SETS[name]
        size = f"count={count},q={q}"
        gadgets = {
            "A2B": f"bache-a2b:{size}",
            "MaskedSum": f"bache-sum:{size}",
            "A2B, bitsliced": f"bache-a2b:{size},adder=sliced",
            "repair": f"bache-repaired:{size},sums={math.ceil(128 / math.log2(q))}",
        }
        for row, gadget in gadgets.items():
            rows[f"{name}: {row}"] = scope.by_shares(cost, gadget, _MOST_SHARES)
        rows[f"{name}: factor"] = ratio(rows[f"{name}: A2B"], rows[f"{name}: MaskedSum"])
    return rows


def _claims(saves: str, why: str | None, *sets: str) -> list[Claim]:
    return [
        claim
        for name in sets
        for claim in (
            TabledRanking(
                f"For {name}, MaskedSum saves {saves}", (f"{name}: MaskedSum", f"{name}: A2B")
            ),
            TabledRatio(f"The factor for {name}", f"{name}: factor", why=why),
        )
    ]


def _plotted(*sets: str) -> list[str]:
    return [f"{name}: {row}" for name in sets for row in ("A2B", "MaskedSum", "repair")]


def _table_1(scope: Scope) -> Comparison:
    hashing = "Hash comparison"
    rows: Rows = {
        hashing: {2: cycles("vb-hash-compare:q=12289,polynomials=4")},
        "NewHope1024 decapsulation": scope.by_shares(
            lambda scheme, shares: whole(Decapsulation(scheme, shares)), "NewHope1024", _MOST_SHARES
        ),
        **_rows(scope, cycles, "NewHope"),
    }
    return Comparison(
        "bache-table-1",
        _METHOD + " The decapsulation is the library's; the published one is that of Oder et al.",
        {"ours": rows},
        [
            *_claims("cycles", _CYCLES, "NewHope"),
            TabledRanking(
                "At two shares it is ahead of hashing", ("NewHope: MaskedSum", hashing), 2
            ),
        ],
        [*_plotted("NewHope"), "NewHope: A2B, bitsliced"],
    )


def _table_2(scope: Scope) -> Comparison:
    sets = ("Kyber", "LAC")
    rows, claims = _rows(scope, cycles, *sets), _claims("cycles", _CYCLES, *sets)
    return Comparison("bache-table-2", "As for Table 1.", {"ours": rows}, claims, _plotted(*sets))


def _table_3(scope: Scope) -> Comparison:
    return Comparison(
        "bache-table-3",
        "32 bits for each word that a comparison takes from the mask generator.",
        {"ours": _rows(scope, random_bits, *_SETS)},
        _claims("random bits", _BITS, *_SETS),
        _plotted("NewHope"),
    )


def _leakage(scope: Scope) -> Comparison:
    few, many = scope.scaled(5_000), scope.scaled(20_000)
    tests = []
    for name, gadget in (
        ("MaskedSum", "bache-sum:count=4,set=4"),
        ("Repair", "bache-reduce:count=4,sums=2"),
    ):
        requests = {"2 shares, masks off, first order": Leakage(gadget, 2, few, masks_off=True)}
        counts = [shares for shares in scope.shares if shares <= 3]
        requests |= {f"{d} shares, first order": Leakage(gadget, d, many) for d in counts}
        requests |= {f"{d} shares, bivariate": Leakage(gadget, d, many, 2, True) for d in counts}
        tests += [
            LeakageTest(f"{name}, {test}", request, test if name == "MaskedSum" else None)
            for test, request in requests.items()
        ]
    for name, gadget in (("MaskedSum", "bache-sum:set=4,"), ("Whole repair", "bache-repaired:")):
        request = Leakage(f"{gadget}count=8,matching=4", 2, scope.scaled(2_000))
        tests.append(LeakageTest(f"{name}, 2 shares, first order, one set of two equal", request))
    return Comparison(
        "bache-leakage",
        "As in the paper: four coefficients, fixed against random, all of them rejected, and the "
        "masks made outside the trace. The repair, which the paper lacks, is traced up to two "
        "masked sums. Such tests cannot see the flaw of MaskedSum, so the last two are ours: both "
        "classes are rejected, but half of the fixed input is as expected.",
        tests=tests,
    )
