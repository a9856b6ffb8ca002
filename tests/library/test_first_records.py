"""The first official record of each submission, made again from NIST's seed without its file."""

import hashlib

import pytest
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

from support.host import at_shares
from support.kem import Kem, each_submission
from support.records import records
from support.references import SABER, Reference

DIGESTS = {
    "Kyber512": "bb0481d3325d828817900b709d23917cefbc10026fc857f098979451f67bb0ca",
    "Kyber768": "89e82a5bf2d4ddb2c6444e10409e6d9ca65dafbca67d1a0db2c9b54920a29172",
    "Kyber1024": "5afcf2a568ad32d49b55105b032af1850f03f3888ff9e2a72f4059c58e968f60",
    "LightSaber": "dc2233ae221cfabbb1db5ab1a76c93967d37de9f87a8092561f95ab28eff6061",
    "Saber": "c9e2c16f41f162c607a1d5704107159e5e12713b9bb8c356b1d68b216e79096e",
    "FireSaber": "937d9b2e139112e13d4093a6afe715deff476e4d578208b9e8e1809de43835cd",
    "NewHope512": "4290da64305e70e65766be5d4e488dee2b4b238172876ceefc931934b6964a7d",
    "NewHope1024": "4a21f329bb5402a90d343af01ec1c8bc8ffffa8098cb0b89e1d2129f5157a073",
}
"""Of record 0 in the official files."""


class Drbg:
    """CTR_DRBG of SP 800-90A with AES-256 and no derivation function."""

    def __init__(self, seed):
        self.state = bytes(48)
        self.draw(0, seed)

    def draw(self, size, mixed_in=bytes(48)):
        """size is a multiple of 16. The next 48 bytes become the key and the counter."""
        counter = (int.from_bytes(self.state[32:], "big") + 1).to_bytes(16, "big")
        cipher = Cipher(algorithms.AES(self.state[:32]), modes.CTR(counter)).encryptor()
        out, self.state = cipher.update(bytes(size)), cipher.update(mixed_in)
        return out


def digest(record):
    """SHA-256 of the record as NIST's generator prints it."""
    lines = (
        f"{name} = {record[name].hex().upper()}\n" for name in ("seed", "pk", "sk", "ct", "ss")
    )
    return hashlib.sha256("".join(["count = 0\n", *lines]).encode()).hexdigest()


def first_record(kem, scheme):
    seed = Drbg(bytes(range(48))).draw(48)
    drbg = Drbg(seed)
    kem.keygen(b"".join(drbg.draw(32) for _ in range(3 if scheme in SABER else 2)))
    secret, ciphertext = kem.encaps(kem.public_key(), drbg.draw(32))
    assert kem.decaps(ciphertext) == secret
    return {
        "seed": seed,
        "pk": kem.public_key(),
        "sk": kem.export(),
        "ct": ciphertext,
        "ss": secret,
    }


@at_shares(1, 2, 3, 8)
@each_submission
def test_library(scheme, shares):
    assert digest(first_record(Kem(shares, scheme), scheme)) == DIGESTS[scheme]


@each_submission
def test_reference(scheme):
    assert digest(first_record(Reference(scheme), scheme)) == DIGESTS[scheme]


@pytest.mark.parametrize("scheme", DIGESTS)
def test_digests_are_those_of_the_official_files(vectors, scheme):
    assert digest(records(vectors, scheme)[0]) == DIGESTS[scheme]
