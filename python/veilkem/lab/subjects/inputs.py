"""The shared inputs of the programs in firmware/subjects/, laid out as their C types."""

import numpy as np

from veilkem.lab.rtl.toggles import lanes
from veilkem.lab.rtl.toggles.bench import Inputs, Reader
from veilkem.lab.rtl.toggles.draws import PATTERN, Draws
from veilkem.lab.rtl.toggles.lanes import Bits, Numbers

_Q, _N = 3329, 256
_STATE_BITS, _STREAM_BITS = 1600, 8 * 320
_RANK, _SEED_PLANES = 3, 2  # of ML-KEM-768


def keccak(draws: Draws, read: Reader) -> Inputs:
    return _keyed(draws, state=draws.shared(draws.secret(_STATE_BITS)))


def stream(draws: Draws, read: Reader) -> Inputs:
    return _keyed(draws, stream=draws.shared(draws.secret(_STREAM_BITS)))


def noise(draws: Draws, read: Reader) -> Inputs:
    """Lanes from 0 to 4."""
    planes = draws.secret(3, _N)
    planes[:2] &= ~planes[2]
    return _keyed(draws, noise=_planes(draws, planes))


def message(draws: Draws, read: Reader) -> Inputs:
    return {"message": _planes(draws, draws.secret(1, _N))}


def noisy_poly(draws: Draws, read: Reader) -> Inputs:
    return noise(draws, read) | {
        **message(draws, read),
        "equal": _planes(draws, draws.secret(1, _N)),
        "polys": _polys(draws, draws.residues(_Q, 1, _N)),
    }


def two_polys(draws: Draws, read: Reader) -> Inputs:
    return {"polys": _polys(draws, draws.residues(_Q, 2, _N))}


def key(draws: Draws, read: Reader) -> Inputs:
    """The true key takes the place of the fixed pattern."""
    true = draws.lanes_of(PATTERN)
    vector, seed = draws.residues(_Q, _RANK, _N), draws.secret(_SEED_PLANES, _N)
    shares = np.frombuffer(read("vector", _RANK * 2 * _N * 2), "<u2").reshape(_RANK, 2, _N, 1, 1)
    vector.reshape(_RANK, _N, lanes.LANE_WORDS, 64)[:, :, true] = shares.sum(axis=1) % _Q
    planes = lanes.from_bytes(read("seed", _SEED_PLANES * 2 * _N // 8))
    planes = planes.reshape(_SEED_PLANES, 2, _N, lanes.LANE_WORDS)
    seed[..., true] = (planes[:, 0] ^ planes[:, 1])[..., true]
    accepts = lanes.zeros(32)
    accepts[0, true] = lanes.ONES
    return {"vector": _polys(draws, vector), "seed": _planes(draws, seed), "accepts": accepts}


def _keyed(draws: Draws, **inputs: Bits) -> Inputs:
    return {"mask_key": draws.masks(256), **inputs}


def _planes(draws: Draws, planes: Bits) -> Bits:
    """An array of vk_plane."""
    return draws.shared(planes).swapaxes(0, 1)


def _polys(draws: Draws, polys: Numbers) -> Bits:
    """An array of vk_shared_poly."""
    return lanes.sliced(draws.shared_modulo(_Q, polys).swapaxes(0, 1), 16)
