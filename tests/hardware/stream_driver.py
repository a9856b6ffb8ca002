"""Plays the core and the memory for the stream unit."""

from enum import IntEnum
from random import Random

from hardware.coprocessor_driver import ALL_INSTRUCTIONS
from hardware.words import join, split

CODES = {name: funct7 << 3 | funct3 for name, (funct7, funct3) in ALL_INSTRUCTIONS.items()}
Source = IntEnum("Source", "MEMORY CONSTANT PORT RING PROGRAM ROUNDS", start=0)
Sink = IntEnum("Sink", "MEMORY COMPARISON PORT RING", start=0)
Fn = IntEnum(
    "Fn",
    "COPY XOR MULTIPLY_ADD ADD SUBTRACT SCALE16 SCALE15 TOO_LARGE RESIDUE CHECKSUM SAMPLE SCALE32 "
    "PACK12 WIPE",
    start=0,
)
FROM, SECOND, TO = 0x100, 0x500, 0x900


def command(
    fn, steps, *, source=Source.MEMORY, sink=Sink.MEMORY, width=16, last="StreamRun", **rest
):
    """Its instructions, each a name and two operands."""
    start, planes = rest.get("start", FROM), rest.get("planes", 0)
    bits = steps * (1 if fn in (Fn.SAMPLE, Fn.SCALE32) else 2) * width
    words = (bits + 8 * (start % 4) * (source == Source.MEMORY) + 31) // 32
    shape = steps | fn << 14 | source << 18 | sink << 21 | rest.get("share", 0) << 23
    shape |= rest.get("paired", 0) << 24 | rest.get("job", 0) << 25
    return [
        ("StreamShape", shape, rest.get("second", 0)),
        (
            "StreamFormat",
            words * (words != steps) | width % 16 << 14 | (planes and planes + 15) << 18,
            0,
        ),
        ("StreamConstants", rest.get("k", 0), rest.get("c", 0)),
        (last, start, rest.get("to", TO)),
    ]


class Memory:
    """Answers the port for lines, and stalls at random. It notes the words that were touched."""

    def __init__(self, seed, stalls=0):
        self.bytes = bytearray(Random(seed).randbytes(0x1000))
        self.touched, self.response = set(), None
        self._rng, self._stalls = Random(0), stalls

    def is_ready(self):
        return self._rng.random() >= self._stalls

    def words(self, address, count):
        return split(int.from_bytes(self.bytes[address:][: 4 * count], "little"), count)

    def fill(self, address, halves):
        self.bytes[address : address + 2 * len(halves)] = join(halves, 16).to_bytes(
            2 * len(halves), "little"
        )

    def serve(self, bench):
        """For one cycle. Returns the inputs that it has set."""
        answers = self.response is not None and self.is_ready()
        inputs = {"memory_rvalid_i": answers, "memory_rdata_i": self.response if answers else 0}
        if answers:
            self.response = None
        inputs["memory_gnt_i"] = self.response is None and self.is_ready()
        bench.poke(**inputs)
        if inputs["memory_gnt_i"] and bench.peek("memory_req_o"):
            line, enabled = 16 * bench.peek("memory_addr_o"), bench.peek("memory_be_o")
            writes, data = bench.peek("memory_we_o"), bench.peek("memory_wdata_o")
            self.response = 0
            for byte in (byte for byte in range(16) if enabled >> byte & 1):
                self.touched.add(line + byte - byte % 4)
                if writes:
                    self.bytes[line + byte] = data >> 8 * byte & 0xFF
                else:
                    self.response |= self.bytes[line + byte] << 8 * byte
        return inputs
