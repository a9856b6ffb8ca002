"""Kyber, Saber and NewHope give the official answers through the Python interface."""

import re

import pytest
from kyber_py import kyber

from veilkem import PrivateKey, PublicKey
from veilkem.schemes import SCHEMES


@pytest.mark.parametrize("scheme", [scheme.name for scheme in SCHEMES if not scheme.oid])
def test_the_first_official_record(vectors, scheme):
    (file,) = vectors.glob(f"*/{scheme}.rsp")
    fields = re.findall(r"^(\w+) = ([0-9a-f]{64,})$", file.read_text().split("\n\n")[1], re.M)
    record = {name: bytes.fromhex(value) for name, value in fields}
    public = PublicKey.from_bytes(scheme, record["pk"])
    assert public.encapsulate(coins=record["encaps_coins"]) == (record["ss"], record["ct"])
    for key in (
        PrivateKey.generate(scheme, coins=record["keygen_coins"]),
        PrivateKey.from_seed(scheme, record["keygen_coins"], shares=3),
        PrivateKey.from_bytes(scheme, record["sk"]),
    ):
        assert (key.public_key(), key.export_unmasked()) == (public, record["sk"])
        assert key.decapsulate(record["ct"]) == record["ss"]
        assert key.decapsulate(record["ct_bad"]) == record["ss_bad"]


@pytest.mark.parametrize("scheme", ["Kyber512", "Kyber768", "Kyber1024"])
def test_kyber_passes_both_ways_with_kyber_py(scheme):
    reference, key = getattr(kyber, scheme), PrivateKey.generate(scheme)
    secret, ciphertext = reference.encaps(key.public_key().to_bytes())
    assert key.decapsulate(ciphertext) == secret
    secret, ciphertext = key.public_key().encapsulate()
    assert reference.decaps(key.export_unmasked(), ciphertext) == secret
