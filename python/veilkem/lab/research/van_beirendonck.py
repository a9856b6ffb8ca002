"""The gadgets of Van Beirendonck et al. 2020."""

from veilkem.lab.research.gadget import Gadget

GADGETS: tuple[Gadget, ...] = ()
