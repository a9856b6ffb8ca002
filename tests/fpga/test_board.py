"""The whole top level, through its pins."""

import pytest

from veilkem.errors import CheckError
from veilkem.lab.capture.link import AcquisitionError, Link
from veilkem.lab.capture.twin import MASKS_OFF
from veilkem.lab.fpga import board, simulation
from veilkem.lab.toolchain.cache import cached_file
from veilkem.schemes import SCHEMES, find_scheme

pytestmark = pytest.mark.evidence

RUNNING, CRASHED, NO_ENTROPY = 1, 2, 4
ROM_WORDS = (64 + 16) * 256
SMALL = find_scheme("ML-KEM-512")


def started(scheme=SMALL):
    return simulation.SimulatedBoard(board.board_design(), board.rom_of(board.firmware(scheme)))


@pytest.mark.parametrize("name", ["ML-KEM-768", "Saber"])
def test_it_decapsulates_to_the_hosts_secret(name):
    scheme = find_scheme(name)
    simulated = started(scheme)
    assert 10_000 < simulation.decapsulation_cycles(simulated, scheme) < 1_000_000
    assert simulated.state.leds == RUNNING


@pytest.mark.parametrize("scheme", SCHEMES, ids=lambda scheme: scheme.name)
def test_every_scheme_fits(scheme):
    words = board.rom_of(board.firmware(scheme)).read_text().split()
    assert len(words) == ROM_WORDS and any(int(word, 16) for word in words)


def test_a_wrong_secret_is_noticed(monkeypatch):
    monkeypatch.setattr(simulation, "_COINS", bytes(range(32)))
    with pytest.raises(CheckError, match="wrong secret"):
        simulation.decapsulation_cycles(started(), SMALL)


def test_a_dead_source_stops_every_command_until_a_reset():
    simulated = started()
    link = Link(simulated, 10)
    simulated.state.noise_dead = True
    simulated.idle(200)
    simulated.state.noise_dead = False
    assert simulated.state.leds == NO_ENTROPY
    for command in (lambda: link.start(bytes(240)), lambda: link.choose(0), lambda: link.run(1)):
        with pytest.raises(AcquisitionError, match="status 0x11"):
            command()
    assert link.host_seeds, "not even the host's seed may stand in"

    simulated.press_button()
    assert simulated.state.leds == RUNNING
    with pytest.raises(AcquisitionError, match="status 0x10"):  # it has no key yet
        link.choose(0)


def test_the_masks_cannot_be_turned_off():
    with pytest.raises(AcquisitionError, match="status 0x12"):
        Link(started(), 10).choose(MASKS_OFF)


def test_a_crash_is_shown():
    runaway = cached_file("rom.hex", b"ffdff06f\n" * ROM_WORDS)  # each jumps to the word before
    simulated = simulation.SimulatedBoard(board.board_design(), runaway)
    assert simulated.state.leds == CRASHED
    with pytest.raises(AcquisitionError, match="does not answer"):
        Link(simulated, 1).run(1)
