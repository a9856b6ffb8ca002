"""The emulated Cortex-M4 and the RISC-V system, with the operations of support.kem.Kem."""

import numpy as np

from support import sharing
from support.kem import LEAD_BYTES
from veilkem import PrivateKey
from veilkem.lab.targets.cortex_m4 import Device, SmallDevice
from veilkem.lab.targets.riscv import RISCV_TARGETS, RiscvDevice
from veilkem.schemes import find_scheme


class Words:
    """The board's random generator: the words that are planned, and then others."""

    def __init__(self, seed):
        self.rng, self.planned = np.random.default_rng(seed), []

    def getrandbits(self, bits):
        return self.planned.pop(0) if self.planned else int(self.rng.integers(1 << bits))


class Operations:
    """The program takes no coins, so given ones reach it as shares, through its generator."""

    def __init__(self, shares, scheme, *arguments, **options):
        self.scheme = find_scheme(scheme)
        super().__init__(self.scheme, shares, *arguments, **options)
        self.cycles = {}
        """Of the latest run of each operation."""
        self._random = Words(shares)

    def keygen(self, coins=None):
        self._run("keygen", coins)

    def import_key(self, secret_key):
        self.load_key(PrivateKey.from_bytes(self.scheme.name, secret_key, self.shares))

    def public_key(self):
        self.save_key()
        return self.read("public_key")

    def export(self):
        return self.save_key().export_unmasked()

    def encaps(self, public_key, coins=None):
        self.write("public_key", public_key)
        return self._run("encaps", coins), self.read("ciphertext")

    def decaps(self, ciphertext):
        self.write("ciphertext", ciphertext)
        return self._run("decaps")

    def _run(self, operation, coins=None):
        if coins is not None:
            rng = self._random.rng
            shares = sharing.boolean(rng, np.frombuffer(coins, "<u4"), self.shares, 32)
            mask_key = rng.integers(1 << 32, size=8)
            before, after = self._words_around_a_request()
            between = rng.integers(1 << 32, size=after)
            requests = [
                np.concatenate(
                    [rng.integers(1 << 32, size=before + LEAD_BYTES // 4), request, between]
                )
                for request in (mask_key, *shares)
            ]
            self._random.planned = np.concatenate(requests).tolist()
        self.cycles[operation] = self.operate(operation).cycles
        assert not self._random.planned
        assert not any(self.read("workspace"))
        return self.read("plain_secret")

    def _words_around_a_request(self):
        """The driver throws the first word of each request away."""
        return 1, 0


class Board(Operations, Device):
    pass


class SmallBoard(Operations, SmallDevice):
    pass


class RiscvBoard(Operations, RiscvDevice):
    def __init__(self, shares, scheme, target, **options):
        super().__init__(shares, scheme, RISCV_TARGETS[target], **options)

    def _words_around_a_request(self):
        return 0, 0
