"""Whole operations of the library on the simulated RTL, and the cycles that they may take."""

import random

import pytest

from conftest import SHARED
from support.board import RiscvBoard
from support.kem import ML_KEM
from support.records import (
    check_decaps,
    check_encaps,
    check_keygen,
    check_with_rejection,
    records,
)
from support.references import rejection_secret
from veilkem import PrivateKey
from veilkem.lab.report.published import source
from veilkem.schemes import SCHEMES

QUICK = ["ML-KEM-768-2", "Kyber768-1", "Saber-2"]
EVERY = [scheme.name for scheme in SCHEMES]
MASKED_BUDGET = {
    "ML-KEM-768": dict.fromkeys(("keygen", "encaps", "decaps"), 100_000),
    "Kyber768": {"decaps": 100_000},
    "Saber": {"decaps": 150_000},
}

each_count = pytest.mark.parametrize("shares", [1, 2])


def check_vectors(board, vectors, count):
    """Key generation, encapsulation, and a decapsulation that accepts and one that rejects."""
    scheme = board.scheme.name
    if scheme not in ML_KEM:
        for record in records(vectors, scheme)[:count]:
            check_with_rejection(board, record)
        return
    rejected = [
        record
        for record in records(vectors, scheme, "decaps")
        if record["ss"] == rejection_secret(scheme, record["sk"][-32:], record["ct"])
    ]
    assert rejected
    for check, found in (
        (check_keygen, records(vectors, scheme, "keygen")),
        (check_encaps, records(vectors, scheme, "encaps")),
        (check_decaps, rejected),
    ):
        for record in found[:count]:
            check(board, record)


def host_record(scheme):
    """What the host's library makes of some coins, in the form of an official record."""
    rng = random.Random(scheme)
    keygen_coins = rng.randbytes(96 if "Saber" in scheme else 64)
    key = PrivateKey.generate(scheme, coins=keygen_coins)
    encaps_coins = rng.randbytes(32)
    secret, ciphertext = key.public_key().encapsulate(coins=encaps_coins)
    changed = bytes([ciphertext[0] ^ 1]) + ciphertext[1:]
    return {
        "keygen_coins": keygen_coins,
        "encaps_coins": encaps_coins,
        "pk": key.public_key().to_bytes(),
        "sk": key.export_unmasked(),
        "ct": ciphertext,
        "ss": secret,
        "ct_bad": changed,
        "ss_bad": key.decapsulate(changed),
    }


def check_budget(board):
    """Unmasked, each operation beats Fritzmann et al.; masked, decapsulation does."""
    scheme = board.scheme.name
    row = scheme.replace("ML-KEM-", "Kyber")
    if row not in source("fritzmann-table-8").rows:
        return
    if board.shares == 1:
        budget = source("fritzmann-table-7").rows[row]
    else:
        theirs = sum(source("fritzmann-table-8").rows[row].values())
        budget = MASKED_BUDGET.get(scheme, {"decaps": theirs})
    assert {o: board.cycles[o] for o, limit in budget.items() if board.cycles[o] > limit} == {}


@each_count
@pytest.mark.parametrize("scheme", EVERY)
@pytest.mark.sample(*QUICK)
def test_a_vector_within_the_budget(vectors, scheme, shares):
    board = RiscvBoard(shares, scheme, "rv32-pq")
    check_vectors(board, vectors, 1)
    check_budget(board)


@each_count
@pytest.mark.parametrize("scheme", EVERY)
@pytest.mark.sample(*([] if (SHARED / "vectors").is_dir() else QUICK))
def test_the_host_agrees_within_the_budget(scheme, shares):
    """Without the official vectors, this takes their place in the short tests."""
    board = RiscvBoard(shares, scheme, "rv32-pq")
    check_with_rejection(board, host_record(scheme))
    check_budget(board)


@pytest.mark.evidence
@each_count
@pytest.mark.parametrize("scheme", EVERY)
def test_more_vectors(vectors, scheme, shares):
    check_vectors(RiscvBoard(shares, scheme, "rv32-pq"), vectors, 4)


@pytest.mark.evidence
@pytest.mark.parametrize(("target", "shares"), [("rv32", 1), ("rv32-pq", 1), ("rv32-pq", 2)])
@pytest.mark.parametrize("scheme", ["ML-KEM-512", "LightSaber"])
def test_the_host_agrees_under_wait_states(scheme, target, shares):
    check_with_rejection(RiscvBoard(shares, scheme, target, wait_states=2), host_record(scheme))


@pytest.mark.evidence
@pytest.mark.parametrize(("scheme", "shares"), [("Kyber512", 2), ("LightSaber", 2), ("Saber", 1)])
def test_the_host_agrees_with_the_baseline(scheme, shares):
    check_with_rejection(RiscvBoard(shares, scheme, "rv32"), host_record(scheme))


@pytest.mark.evidence
@pytest.mark.parametrize(
    ("scheme", "shares"),
    [*((scheme, 2) for scheme in EVERY), *(("ML-KEM-512", shares) for shares in (1, 3, 4, 5))],
)
def test_the_host_agrees_with_the_core_alone(scheme, shares):
    check_with_rejection(RiscvBoard(shares, scheme, "rv32im"), host_record(scheme))


@pytest.mark.parametrize(("scheme", "shares"), [("LightSaber", 1), ("ML-KEM-512", 2)])
@pytest.mark.sample("LightSaber-1")
def test_operations_follow_each_other_without_a_reset_under_wait_states(scheme, shares):
    board = RiscvBoard(shares, scheme, "rv32-pq", wait_states=1)
    assert board.call("main").result == 0
    key = PrivateKey.from_masked_bytes(board.read("saved_key"), shares)
    assert key.decapsulate(board.read("ciphertext")) == board.read("plain_secret")
