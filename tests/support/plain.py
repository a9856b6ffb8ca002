"""The unmasked functions, written from their definitions and for whole arrays."""

import numpy as np

Q = 3329


def compress(x, bits, q=Q):
    return ((np.asarray(x, np.int64) % q << bits) + q // 2) // q % (1 << bits)


def pack(values, bits):
    """ByteEncode."""
    spread = np.asarray(values, np.int64).reshape(-1, 1) >> np.arange(bits) & 1
    return np.packbits(spread.astype(np.uint8), bitorder="little").tobytes()


def unpack(data, bits):
    """ByteDecode, without reduction."""
    spread = np.unpackbits(np.frombuffer(data, np.uint8), bitorder="little")
    return spread.reshape(-1, bits) @ (1 << np.arange(bits))


def binomial(fields, eta):
    """SamplePolyCBD of fields of 2 eta bits."""
    return sum((fields >> b & 1) - (fields >> eta + b & 1) for b in range(eta))


# Entries 2i and 2i + 1 of a transform are the remainder modulo X^2 - GAMMA[i].
GAMMA = np.array([pow(17, 2 * int(f"{i:07b}"[::-1], 2) + 1, Q) for i in range(128)])
NTT = np.array([[pow(int(gamma), j, Q) for j in range(128)] for gamma in GAMMA])
INVERSE_NTT = np.array([[pow(int(gamma), -j, Q) for gamma in GAMMA] for j in range(128)])
INVERSE_NTT = INVERSE_NTT * pow(128, -1, Q) % Q


def transform(matrix, poly):
    return (matrix @ poly.reshape(128, 2) % Q).reshape(256)


def ntt_dot(row, vector):
    """The inner product of two arrays of polynomials in the NTT domain."""
    a, b = (np.asarray(x, np.int64).reshape(-1, 128, 2).T for x in (row, vector))
    constant = a[0] * b[0] + a[1] * b[1] * GAMMA[:, None]
    linear = a[0] * b[1] + a[1] * b[0]
    return np.stack([constant.sum(1), linear.sum(1)], 1).reshape(256) % Q


def ring_dot(row, vector):
    """The inner product of two arrays of polynomials, modulo X^256 + 1 over the integers."""
    product = np.append(sum(map(np.convolve, row, vector)), 0)
    return product[:256] - product[256:]


def chacha(key, counter, blocks, rounds=8):
    """Words of Bernstein's ChaCha with a zero nonce."""
    start = np.zeros((16, blocks), np.uint32)
    start[:12] = np.frombuffer(b"expand 32-byte k" + bytes(key), np.uint32)[:, None]
    start[12] = counter + np.arange(blocks)
    a, b, c, d = start.reshape(4, 4, blocks).copy()
    for step in range(rounds):
        for first, second in (16, 12), (8, 7):
            a = a + b
            d = _rotate(d ^ a, first, 32)
            c = c + d
            b = _rotate(b ^ c, second, 32)
        turn = 1 if step % 2 else -1  # from columns to diagonals, and back
        b, c, d = (np.roll(row, turn * i, 0) for i, row in enumerate((b, c, d), 1))
    return (np.concatenate([a, b, c, d]) + start).T.reshape(-1)


def keccak(state, rounds=24):
    """The first rounds of Keccak-f[1600] on 200 bytes (FIPS 202, section 3)."""
    for index in range(rounds):
        state = keccak_chi_iota(keccak_linear(state), index)
    return state


def keccak_linear(state):
    """Theta, rho and pi."""
    lanes = _lanes(state)
    parity = [a ^ b ^ c ^ d ^ e for a, b, c, d, e in lanes]
    effect = [parity[x - 1] ^ _rotate(parity[x - 4], 1, 64) for x in range(5)]
    lanes = [[lane ^ effect[x] for lane in lanes[x]] for x in range(5)]
    x, y, moving = 1, 0, lanes[1][0]
    for t in range(24):
        x, y = y, (2 * x + 3 * y) % 5
        moving, lanes[x][y] = lanes[x][y], _rotate(moving, (t + 1) * (t + 2) // 2 % 64, 64)
    return np.array(lanes, "<u8").T.tobytes()


def keccak_chi_iota(state, index):
    """The rest of the round of this index."""
    lanes = _lanes(state)
    lanes = [[lanes[x][y] ^ ~lanes[x - 4][y] & lanes[x - 3][y] for y in range(5)] for x in range(5)]
    register = 1
    for t in range(7 * index + 7):
        if t >= 7 * index:
            lanes[0][0] ^= (register & 1) << (1 << t % 7) - 1
        register = register << 1 ^ (register >> 7) * 0x171
    return np.array(lanes, "<u8").T.tobytes()


def _lanes(state):
    return np.frombuffer(state, "<u8").reshape(5, 5).T.tolist()


def _rotate(x, by, width):
    return (x << by | x >> width - by) & (1 << width) - 1
