"""The gadgets of Fritzmann et al. 2021."""

from veilkem.lab.research.gadget import Gadget

GADGETS: tuple[Gadget, ...] = ()
