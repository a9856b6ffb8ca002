"""An implementation of each scheme that shares nothing with the library, all called alike."""

import copy
import io
from hashlib import sha3_256, shake_256

from kyber_py import kyber, ml_kem

from support.newhope import NewHope, digest
from support.saber import Saber

SABER = {"LightSaber": Saber(2, 10, 3), "Saber": Saber(3, 8, 4), "FireSaber": Saber(4, 6, 6)}
NEWHOPE = {"NewHope512": NewHope(2), "NewHope1024": NewHope(4)}


class Kyber:
    """kyber-py's round-3 Kyber, taking its coins as that package's ML-KEM does."""

    def __init__(self, scheme):
        self._kyber = own = copy.copy(getattr(kyber, scheme))
        self.k, self.du, self.dv, self.decaps = own.k, own.du, own.dv, own.decaps

    def key_derive(self, seed):
        self._kyber.random_bytes = io.BytesIO(seed).read
        return self._kyber.keygen()

    def _encaps_internal(self, public_key, coins):
        self._kyber.random_bytes = io.BytesIO(coins).read
        return self._kyber.encaps(public_key)


def reference(scheme):
    if scheme.startswith("ML-KEM"):
        return getattr(ml_kem, scheme.replace("-", "_"))
    return (SABER | NEWHOPE).get(scheme) or Kyber(scheme)


def rejection_secret(scheme, z, ciphertext):
    if scheme.startswith("ML-KEM"):
        return shake_256(z + ciphertext).digest(32)
    if scheme in NEWHOPE:
        return digest(z + digest(ciphertext))
    data = z + sha3_256(ciphertext).digest()
    return sha3_256(data).digest() if scheme in SABER else shake_256(data).digest(32)


class Reference:
    """A reference with one key, and the operations of support.kem.Kem."""

    def __init__(self, scheme):
        self._other = reference(scheme)

    def keygen(self, coins):
        self._public_key, self._secret_key = self._other.key_derive(coins)

    def import_key(self, secret_key):
        self._public_key, self._secret_key = None, secret_key

    def public_key(self):
        return self._public_key

    def export(self):
        return self._secret_key

    def encaps(self, public_key, coins):
        return self._other._encaps_internal(public_key, coins)

    def decaps(self, ciphertext):
        return self._other.decaps(self._secret_key, ciphertext)
