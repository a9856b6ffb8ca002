"""Each folder of src/ includes only itself and the folders below it."""

import re

import pytest

from support.builds import ROOT

FROM_THE_TOP = ["kem", "schemes", "hash", "gadgets", "masks", "arch", "base"]
FREESTANDING = {"limits.h", "stdalign.h", "stdbool.h", "stddef.h", "stdint.h"}


def allowed(source, header):
    """Both are relative to src/; a bare header is beside its source."""
    folder, *rest = header.split("/")
    own = source.split("/")[0]
    replaced = re.fullmatch(r"arch/[\w-]+/(?:one|two)-share/(\w+)/[\w.]+", source)
    if header.startswith("<"):
        return header[1:-1] in FREESTANDING or header.startswith("<veilkem/")
    if not rest:
        return True
    if folder == "arch" and len(rest) > 1 and own != "arch":
        return False  # only arch/ knows that there are targets
    layer = replaced[1] if replaced else own  # a target's own gadget stands where the gadget does
    return folder in FROM_THE_TOP[FROM_THE_TOP.index(layer) :] and ".." not in rest


def test_includes_point_downwards():
    includes = [
        (path.relative_to(ROOT / "src").as_posix(), header.strip('"'))
        for path in (ROOT / "src").rglob("*.*")
        if path.suffix in (".c", ".h", ".S", ".inc")
        for header in re.findall(r'^\s*#\s*include\s*([<"].*?[>"])', path.read_text(), re.MULTILINE)
    ]
    assert {source.split("/")[0] for source, _ in includes} == set(FROM_THE_TOP)
    assert [include for include in includes if not allowed(*include)] == []


@pytest.mark.parametrize(
    ("source", "header"),
    [
        ("gadgets/adder.c", "hash/sponge.h"),
        ("base/shares.h", "arch/kernels.h"),
        ("hash/sponge.c", "arch/portable/words.h"),
        ("hash/sponge.c", "../kem/key.h"),
        ("kem/key.c", "<string.h>"),
        ("arch/rv32-pq/two-share/gates.c", "gadgets/work.h"),
        ("arch/rv32-pq/two-share/gadgets/adder.c", "schemes/scheme.h"),
    ],
)
def test_a_wrong_include_is_noticed(source, header):
    assert not allowed(source, header)
