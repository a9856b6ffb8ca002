"""The gadgets of Bronchain and Cassiers 2022, and their baselines."""

from veilkem.lab.research.gadget import Gadget, Parameter

GADGETS: tuple[Gadget, ...] = (
    Gadget(
        name="bc-add",
        paper="Bronchain and Cassiers 2022",
        algorithm="Algorithm 6, SecAdd",
        source="src/gadgets/adder.c",
        test="tests/gadgets/test_adders.py::test_add",
        status="library",
        parameters={"bits": Parameter(12, range(1, 33))},
    ),
)
