"""The records of the official vectors, and what an implementation must make of them."""


def records(vectors, scheme, kind=None):
    (file,) = vectors.glob(f"*/{scheme}-{kind}.rsp" if kind else f"*/{scheme}.rsp")
    found = []
    for line in file.read_text().splitlines():
        if line and not line.startswith(("#", "note")):
            name, value = line.split(" = ")
            if name == "count":
                found.append({})
            decimal = name in ("count", "valid", "iterations")
            found[-1][name] = int(value) if decimal else bytes.fromhex(value)
    assert found
    return found


def check_keygen(kem, record):
    kem.keygen(record["keygen_coins"])
    assert (kem.public_key(), kem.export()) == (record["pk"], record["sk"])


def check_decaps(kem, record):
    kem.import_key(record["sk"])
    assert kem.decaps(record["ct"]) == record["ss"]


def check_encaps(kem, record):
    assert kem.encaps(record["pk"], record["encaps_coins"]) == (record["ss"], record["ct"])
    check_decaps(kem, record)


def check_whole_run(kem, record):
    check_keygen(kem, record)
    check_encaps(kem, record)


def check_submission(kem, vectors, scheme):
    """All records of the scheme's file, and for Kyber the one with the longest sampling."""
    found = records(vectors, scheme)
    assert len(found) == 20
    for record in found:
        check_with_rejection(kem, record)
    for record in records(vectors, scheme, "unlucky") if "Kyber" in scheme else []:
        check_whole_run(kem, record)


def check_with_rejection(kem, record):
    check_whole_run(kem, record)
    assert kem.decaps(record["ct_bad"]) == record["ss_bad"]
