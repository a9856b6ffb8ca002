"""The schemes, and what each is called in C, in key files and by people."""

from dataclasses import dataclass

from veilkem.errors import InputError


@dataclass(frozen=True)
class Scheme:
    name: str
    identifier: str
    """The C descriptor is veilkem_<identifier>; the size constants have it in upper case."""
    number: int
    """Its number in a masked key file."""
    oid: str | None = None
    """Its object identifier in a key file. Only the standard has one."""


SCHEMES = (
    Scheme("ML-KEM-512", "ml_kem_512", 1, "2.16.840.1.101.3.4.4.1"),
    Scheme("ML-KEM-768", "ml_kem_768", 2, "2.16.840.1.101.3.4.4.2"),
    Scheme("ML-KEM-1024", "ml_kem_1024", 3, "2.16.840.1.101.3.4.4.3"),
    Scheme("Kyber512", "kyber_512", 4),
    Scheme("Kyber768", "kyber_768", 5),
    Scheme("Kyber1024", "kyber_1024", 6),
    Scheme("LightSaber", "light_saber", 7),
    Scheme("Saber", "saber", 8),
    Scheme("FireSaber", "fire_saber", 9),
    Scheme("NewHope512", "newhope_512", 10),
    Scheme("NewHope1024", "newhope_1024", 11),
)

_LONGEST_ECHO = 32


def find_scheme(name: str) -> Scheme:
    """The scheme of this name, in any letter case and with or without `-` and `_`."""
    for scheme in SCHEMES:
        if isinstance(name, str) and _fold(name) == _fold(scheme.name):
            return scheme
    # Anything but a short string may be a key in the wrong argument, which must not reach a log.
    is_short = isinstance(name, str) and len(name) <= _LONGEST_ECHO
    given = repr(name) if is_short else f"of type {type(name).__name__}"
    raise InputError(f"unknown scheme {given}; choose from {', '.join(s.name for s in SCHEMES)}")


def _fold(name: str) -> str:
    return name.lower().replace("-", "").replace("_", "")
