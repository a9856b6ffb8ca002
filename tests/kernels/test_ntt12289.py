"""NewHope's transforms, against their definitions."""

import numpy as np
import pytest

from support.newhope import Q, inverse_ntt, ntt
from support.sharing import from_polys, to_polys
from support.twins import on_both_targets


@on_both_targets(1, 3)
@pytest.mark.parametrize("parts", [2, 4])
def test_one_share_is_transformed_and_the_others_are_kept(parts, k):
    rng, n = np.random.default_rng(parts), 256 * parts
    for values in rng.integers(0, Q, n), np.full(n, Q - 1), rng.integers(0, 2, n) * (Q - 1):
        for kernel, definition in (k.vk_ntt12289, ntt), (k.vk_intt12289, inverse_ntt):
            shares, i = rng.integers(0, Q, (k.shares, n)), int(rng.integers(k.shares))
            shares[i] = values
            polys = to_polys(shares)
            kernel(polys, i, parts)
            shares[i] = definition(values)
            assert (from_polys(polys) == shares).all()
