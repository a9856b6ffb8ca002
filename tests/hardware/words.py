"""Words, shares and bit planes as the integers that a testbench's ports hold."""

ONES = 0xFFFFFFFF


def join(values, bits=32):
    """A packed array, from its lowest element up."""
    return sum(int(value) << bits * i for i, value in enumerate(values))


def split(packed, count, bits=32):
    return [packed >> bits * i & (1 << bits) - 1 for i in range(count)]


def to_words(data):
    return split(int.from_bytes(data, "little"), len(data) // 4)


def to_bytes(words):
    return join(words).to_bytes(4 * len(words), "little")


def share(rng, value, bits=32):
    """Two Boolean shares, packed."""
    mask = rng.getrandbits(bits)
    return join((value ^ mask, mask), bits)


def unshare(packed, bits=32):
    first, second = split(packed, 2, bits)
    return first ^ second


def share_each(rng, words):
    """The words of share 0, and those of share 1."""
    return list(zip(*(split(share(rng, word), 2) for word in words), strict=True))


def unshare_each(first, second):
    return [a ^ b for a, b in zip(first, second, strict=True)]


def transpose(values, bits):
    """From values of so many bits to as many planes, or back."""
    return [join((value >> bit & 1 for value in values), 1) for bit in range(bits)]
