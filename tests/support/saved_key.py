"""The format of a saved key, written from docs/key-format.md."""

import zlib
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from support import plain, sharing


class Layout(NamedTuple):
    rank: int
    q: int = plain.Q
    bits: int = 12
    public_bits: int = 12
    seed_size: int = 64


LAYOUTS = {
    first + rank - 2: Layout(rank, *rest)
    for first, rest in ((1, ()), (4, ()), (7, (8192, 13, 10, 96)))  # ML-KEM, Kyber, Saber
    for rank in (2, 3, 4)
} | {10: Layout(2, 12289, 14, 14), 11: Layout(4, 12289, 14, 14)}  # NewHope


def crc(data):
    return zlib.crc32(data).to_bytes(4, "little")


@dataclass(frozen=True)
class Saved:
    scheme: int
    flags: int
    label: bytes
    public_key: bytes
    blocks: list

    @classmethod
    def parse(cls, data):
        rank, _, bits, public_bits, seed_size = LAYOUTS[data[9]]
        public_end, block_size = 20 + 32 * rank * public_bits + 32, 32 * rank * bits + seed_size
        starts = range(public_end + 4, len(data), block_size + 4)
        blocks = [data[at : at + block_size] for at in starts]
        saved = cls(data[9], data[11], data[12:20], data[20:public_end], blocks)
        assert saved.encode() == data
        return saved

    def encode(self):
        fields = bytes([1, self.scheme, len(self.blocks), self.flags])
        head = b"veilkem\0" + fields + self.label + self.public_key
        blocks = (block + crc(head + bytes([i]) + block) for i, block in enumerate(self.blocks))
        return head + crc(head) + b"".join(blocks)

    def unmask(self):
        """The packed vector, z and the rest of the seed."""
        _, q, bits, _, size = LAYOUTS[self.scheme]
        vector = np.array([plain.unpack(block[:-size], bits) for block in self.blocks])
        assert vector.max() < q
        tail = sharing.xor([np.frombuffer(b[-size:], np.uint8) for b in self.blocks]).tobytes()
        return plain.pack(sharing.total(vector, q), bits), tail[:32], tail[32:]

    def reshared(self, shares):
        _, q, bits, _, _ = LAYOUTS[self.scheme]
        rng, (vector, z, rest) = np.random.default_rng(shares), self.unmask()
        vectors = sharing.arithmetic(rng, plain.unpack(vector, bits), shares, q)
        tails = sharing.boolean(rng, list(z + rest), shares, 8)
        pairs = zip(vectors, tails, strict=True)
        return replace(self, blocks=[plain.pack(v, bits) + plain.pack(t, 8) for v, t in pairs])
