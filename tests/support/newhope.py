"""NewHope's CCA KEM without masks or fast transforms, written from its specification."""

import functools
from dataclasses import dataclass
from hashlib import shake_128, shake_256

import numpy as np

from support import plain

Q = 12289
GAMMA = {512: 10968, 1024: 7}


@functools.cache
def _powers(n, sign):
    """gamma^(sign (2i + 1) j), by (i, j)."""
    powers = np.array([pow(GAMMA[n], sign * e, Q) for e in range(2 * n)])
    return powers[np.outer(2 * np.arange(n) + 1, np.arange(n)) % (2 * n)]


def ntt(x):
    """Of the polynomial whose coefficients x gives in bit-reversed order."""
    width = len(x).bit_length() - 1
    return _powers(len(x), 1) @ x[[int(f"{j:0{width}b}"[::-1], 2) for j in range(len(x))]] % Q


def inverse_ntt(x):
    return x % Q @ _powers(len(x), -1) * pow(len(x), -1, Q) % Q


def digest(data):
    return shake_256(data).digest(32)


@dataclass(frozen=True)
class NewHope:
    """It has the names of kyber-py's ML-KEM: k counts parts of 256 coefficients."""

    k: int
    du = 14
    dv = 3

    def key_derive(self, seed):
        seeds = shake_256(b"\x01" + seed[:32]).digest(64)
        secret, b = self._instance(seeds[:32], seeds[32:])
        public_key = plain.pack(b, 14) + seeds[:32]
        return public_key, plain.pack(secret, 14) + public_key + digest(public_key) + seed[32:]

    def _encaps_internal(self, public_key, coins):
        key, ciphertext = self._encrypt(public_key, digest(public_key), digest(b"\x04" + coins))
        return digest(key + digest(ciphertext)), ciphertext

    def decaps(self, secret_key, ciphertext):
        secret, public_key = secret_key[: 448 * self.k], secret_key[448 * self.k : -64]
        message = self.decrypt(plain.unpack(secret, 14), ciphertext)
        key, again = self._encrypt(public_key, secret_key[-64:-32], message)
        return digest((key if again == ciphertext else secret_key[-32:]) + digest(ciphertext))

    def decrypt(self, secret, ciphertext):
        u = plain.unpack(ciphertext[: 448 * self.k], 14)
        v = (plain.unpack(ciphertext[448 * self.k : -32], 3) * Q + 4) // 8
        distances = abs((inverse_ntt(u * secret) - v) % Q - Q // 2).reshape(self.k, 256)
        return plain.pack(distances.sum(0) < self.k * Q // 4, 1)

    def _encrypt(self, public_key, key_hash, message):
        """The key before its final hash, and the ciphertext."""
        derived = shake_256(b"\x08" + message + key_hash).digest(96)
        key, coins, tag = derived[:32], derived[32:64], derived[64:]
        secret, u = self._instance(public_key[-32:], coins)
        v = inverse_ntt(plain.unpack(public_key[:-32], 14) * secret) + self._noise(coins, 2)
        v = (v + np.tile(plain.unpack(message, 1), self.k) * (Q // 2)) % Q
        return key, plain.pack(u, 14) + plain.pack((8 * v + Q // 2) // Q % 8, 3) + tag

    def _instance(self, public_seed, noise_seed):
        streams = (shake_128(public_seed + bytes([i])).digest(672) for i in range(4 * self.k))
        a = np.concatenate([x[x < 5 * Q][:64] for x in (plain.unpack(s, 16) for s in streams)])
        secret, error = (ntt(self._noise(noise_seed, nonce)) for nonce in (0, 1))
        return secret, (a * secret + error) % Q

    def _noise(self, seed, nonce):
        blocks = (shake_256(seed + bytes([nonce, i])).digest(128) for i in range(4 * self.k))
        return plain.binomial(plain.unpack(b"".join(blocks), 16), 8)
