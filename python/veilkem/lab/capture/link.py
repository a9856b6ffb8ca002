"""The commands of firmware/capture/server.c, over ChipWhisperer's SimpleSerial2 client."""

import os
from typing import Any

from veilkem.binding import SECRET_BYTES
from veilkem.errors import Error
from veilkem.lab.capture.twin import ANSWER_BYTES, SEED_BYTES, Answer

_KEY_PIECE_BYTES = 240
_NO_RANDOMNESS = 0x11


class AcquisitionError(Error):
    """One trace is lost. After a reset, the next may succeed."""


class Link:
    """`patience` is how long a command may take, in milliseconds."""

    def __init__(self, client: Any, patience: int) -> None:
        self._client, self._patience = client, patience
        self.host_seeds = False
        """It does from the moment that the chip says it has no randomness."""

    def start(self, key: bytes) -> None:
        """After a reset, which may have left noise on the line."""
        self._client.reset_comms()
        for number, start in enumerate(range(0, len(key), _KEY_PIECE_BYTES)):
            _require_ok(self._command("k", key[start : start + _KEY_PIECE_BYTES], number))

    def choose(self, flags: int) -> None:
        seed = os.urandom(SEED_BYTES) if self.host_seeds else b""
        status = self._command("c", bytes([flags]) + seed)
        if status == _NO_RANDOMNESS and not self.host_seeds:
            self.host_seeds = True
            self.choose(flags)
        else:
            _require_ok(status)

    def run(self, call: int) -> None:
        _require_ok(self._command("g", call.to_bytes(4, "little")))

    def answer(self) -> Answer:
        self._client.send_cmd("a", 0, [0])  # The protocol has no packet without data.
        answer = Answer.read(self._reply("r", ANSWER_BYTES))
        _require_ok(self._reply("e", 1)[0])
        return answer

    def secret(self) -> bytes:
        """Of the latest decapsulation. Only the FPGA's firmware tells it."""
        self._client.send_cmd("s", 0, [0])
        secret = self._reply("r", SECRET_BYTES)
        _require_ok(self._reply("e", 1)[0])
        return secret

    def _command(self, name: str, data: bytes, subcommand: int = 0) -> int:
        self._client.send_cmd(name, subcommand, list(data))
        # The client's own wait for an acknowledgement gives up after 250 ms, whatever it is told.
        return self._reply("e", 1)[0]

    def _reply(self, name: str, size: int) -> bytes:
        """The client only logs a wrong name or CRC, and hands the packet over all the same."""
        frame = self._client.read_cmd(name, size, self._patience)
        if frame is None:
            raise AcquisitionError("the board does not answer")
        packet, crc = bytes(frame[1:-2]), frame[-2]
        if packet[0] != ord(name) or crc != self._client._calc_crc(packet):
            raise AcquisitionError("the board's answer is garbled")
        return packet[2:]


def _require_ok(status: int) -> None:
    if status:
        raise AcquisitionError(f"the board refuses a command with status {status:#04x}")
