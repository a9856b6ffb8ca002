"""Plays the core for the coprocessor."""

import re
from random import Random

from hardware.words import share_each, split, unshare_each
from veilkem.lab.rtl.design import Design

# Name: (funct7, funct3).
ALL_INSTRUCTIONS = {
    name: (int(funct7, 16), int(funct3))
    for name, funct7, funct3 in re.findall(
        r"(\w+) *= \{7'h(\w+), 3'd(\d)\}", Design("vk_isa_pkg").sources()["vk_isa_pkg.sv"]
    )
}
# The stream unit keeps its own from the coprocessor.
INSTRUCTIONS = {name: code for name, code in ALL_INSTRUCTIONS.items() if "Stream" not in name}
GIVING = {"KeccakShift", "SliceReadPlane", "SliceReadWord", "ShareRead", "MaskRead"}


class Core:
    """Issues instructions back to back, or after up to `gaps` idle cycles. Whatever should not
    matter is random: unused operands, the inputs of idle cycles, and when entropy comes."""

    def __init__(self, bench, gaps=0):
        self.bench, self.gaps = bench, gaps
        self.restart()

    def restart(self):
        self.bench.reset()
        self.rng = Random(0)
        self.issued = set()
        self.outputs = []  # of every cycle
        self.entropy = []  # the words that were taken
        self.masks = []  # for each use, its words and the carry's two bits or None

    def cycle(self, **inputs):
        ports = "funct7_i", "funct3_i", "rs1_i", "rs2_i", "entropy_valid_i", "entropy_i"
        inputs = {port: self.rng.getrandbits(self.bench.widths[port]) for port in ports} | inputs
        out = self.bench.cycle(**inputs)
        assert out.done_o or not out.result_o
        self.outputs.append((out.done_o, out.result_o))
        if out.entropy_ready_o and inputs["entropy_valid_i"]:
            self.entropy.append(inputs["entropy_i"])
        if count := getattr(out, "mask_count_o", 0):
            carry = out.carry_masks_o if count == 5 else None
            self.masks.append((split(out.masks_o, count), carry))
        return out

    def idle(self, cycles):
        for _ in range(cycles):
            out = self.cycle()
            assert not out.done_o and not out.entropy_ready_o

    def attempt(self, encoding, rs1, rs2, cycles):
        """The result, or None if the instruction is not done within so many cycles."""
        funct7, funct3 = encoding
        for _ in range(cycles):
            out = self.cycle(req_i=1, funct7_i=funct7, funct3_i=funct3, rs1_i=rs1, rs2_i=rs2)
            if out.done_o:
                return out.result_o
        return None

    def __call__(self, name, rs1=None, rs2=None):
        self.idle(self.rng.randint(0, self.gaps) * self.rng.getrandbits(1))
        operands = (
            self.rng.getrandbits(bits) if rs is None else rs for rs, bits in ((rs1, 32), (rs2, 16))
        )
        result = self.attempt(INSTRUCTIONS[name], *operands, cycles=300)
        assert result is not None, f"{name} does not end"
        assert name in GIVING or result == 0
        self.issued.add(name)
        if name == "MaskRead":
            self.masks.append(([result], None))
        return result

    def seed(self):
        """Returns what the seed adds to the key."""
        words = [self.rng.getrandbits(32) for _ in range(8)]
        self.entropy.clear()
        for word in words:
            self("MaskSeed", word)
        return unshare_each(words, self.entropy)

    def on_shares(self, name, shares):
        """Gives each share's words to an instruction, and returns the results unmasked."""
        results = []
        for index in self.rng.sample(range(2), 2):
            self("ShareOpen", rs2=index)
            results.append([self(name, word) for word in shares[index]])
        return unshare_each(*results)

    def write(self, values):
        self.on_shares("ShareWrite", share_each(self.rng, values))

    def read(self, count):
        return self.on_shares("ShareRead", [[None] * count] * 2)

    def exchange_state(self, values):
        return self.on_shares("KeccakShift", share_each(self.rng, values))
