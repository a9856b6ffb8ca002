"""Keccak states to try, and one whose permutation hashlib knows."""

import hashlib

RATE = 168  # of SHAKE128


def states(rng):
    return bytes(200), b"\xff" * 200, rng.randbytes(200)


def absorbed(message):
    """SHAKE128's state before it first permutes, for a message shorter than a block."""
    return (message + b"\x1f").ljust(RATE - 1, b"\0") + b"\x80" + bytes(200 - RATE)


def squeezed(message):
    """How that state begins after the permutation."""
    return hashlib.shake_128(message).digest(RATE)
