"""The board's top level under Verilator, reached through its pins alone."""

import ctypes
import weakref
from ctypes import c_char_p, c_int, c_uint8, c_uint32, c_uint64, c_void_p
from pathlib import Path
from typing import Any

from veilkem.binding import Library
from veilkem.errors import CheckError
from veilkem.keys import PrivateKey
from veilkem.lab.capture.link import AcquisitionError, Link
from veilkem.lab.capture.twin import RANDOM_CLASS
from veilkem.lab.fpga.board import FOLDER, SHARES
from veilkem.lab.rtl.design import Design
from veilkem.lab.rtl.verilator import bind_model, verilate
from veilkem.schemes import Scheme

HARNESS = FOLDER / "board.cpp"

_BOOT_CYCLES = 50_000  # the loader takes one for each word of the memories
_PATIENCE = 500  # milliseconds of the board's time
_COINS = bytes([1]).ljust(32, b"\0")  # first_coins of firmware/subjects/operation.h
_CRC_POLYNOMIAL = 0x14D

_SIGNATURES: dict[str, tuple[Any, list[Any]]] = {
    "board_new": (c_void_p, [c_void_p, c_char_p, c_int]),
    "board_delete": (None, [c_void_p]),
    "board_idle": (None, [c_void_p, c_uint64]),
    "board_send": (None, [c_void_p, c_uint8]),
    "board_receive": (c_int, [c_void_p, c_uint64]),
}


class _State(ctypes.Structure):
    _fields_ = [
        ("trigger_cycles", c_uint64),
        *((name, c_uint32) for name in ("cycles_per_bit", "pressed", "noise_dead", "leds")),
    ]


class SimulatedBoard:
    """It has as much of ChipWhisperer's SimpleSerial2 client as a Link needs."""

    def __init__(self, design: Design, rom: Path) -> None:
        self._megahertz = design.parameters["Megahertz"]
        self.state = _State(cycles_per_bit=self._megahertz)
        self._native = bind_model(verilate(design, HARNESS, "-O2", random_start=True), _SIGNATURES)
        self._board = self._native.board_new(ctypes.byref(self.state), b"+rom=" + bytes(rom), 1)
        weakref.finalize(self, self._native.board_delete, self._board)
        self.idle(_BOOT_CYCLES)

    def idle(self, cycles: int) -> None:
        self._native.board_idle(self._board, cycles)

    def press_button(self) -> None:
        self.state.pressed = True
        self.idle(10)
        self.state.pressed = False
        self.idle(_BOOT_CYCLES)

    def reset_comms(self) -> None:
        self._native.board_send(self._board, 0)

    def send_cmd(self, name: str, subcommand: int, data: list[int]) -> None:
        packet = bytes([ord(name), subcommand, len(data), *data])
        runs = (packet + bytes([self._calc_crc(packet)])).split(b"\0")
        for byte in b"".join(bytes([len(run) + 1]) + run for run in runs) + b"\0":
            self._native.board_send(self._board, byte)

    def read_cmd(self, name: str, size: int, milliseconds: int) -> bytearray | None:
        """The next packet between two zeros, whatever its name and size."""
        frame = bytearray()
        while frame[-1:] != b"\0":
            bits = self._native.board_receive(self._board, 1000 * milliseconds * self._megahertz)
            if bits < 0 or bits & 0x201 != 0x200:  # silence, or no start and stop bits
                return None
            frame.append(bits >> 1 & 0xFF)
        at = 0
        while at < len(frame) - 1:
            frame[at], at = 0, at + frame[at]
        return frame

    @staticmethod
    def _calc_crc(packet: bytes) -> int:
        crc = 0
        for byte in packet:
            crc ^= byte
            for _ in range(8):
                crc = crc << 1 ^ (_CRC_POLYNOMIAL if crc & 0x80 else 0)
        return crc


def decapsulation_cycles(board: SimulatedBoard, scheme: Scheme) -> int:
    """How long the trigger is high. The right key must give the secret that the host computes, and
    a wrong key another."""
    seed = bytes(range(Library(scheme, SHARES).size("seed")))
    key = PrivateKey.from_seed(scheme.name, seed, SHARES)
    expected, _ = key.public_key().encapsulate(coins=_COINS)
    link, lengths = Link(board, _PATIENCE), []
    try:
        link.start(key.to_masked_bytes())
        for flags in (0, RANDOM_CLASS):
            link.choose(flags)
            board.state.trigger_cycles = 0
            link.run(1)
            lengths.append(int(board.state.trigger_cycles))
            if (link.secret() == expected) == bool(flags) or link.answer().complaint:
                raise CheckError("the simulated board decapsulates to a wrong secret")
    except AcquisitionError as error:
        raise CheckError(f"in simulation, {error}") from error
    if not all(lengths):
        raise CheckError("the simulated board does not raise its trigger")
    return max(lengths)
