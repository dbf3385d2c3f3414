"""A board that speaks through the firmware's own protocol code, at any pace."""

import socket
import time
from contextlib import suppress

from hearthwatch_firmware import protocol

from boards import KEY, board_head, esp32_values
from parts import LOOPBACK
from performance.streams import BUSY_SCENE, MICROSECONDS_PER_S

PACKETS_PER_DATAGRAM = 9  # a full one
MAX_UNCONFIRMED_S = 6


class Board:
    def __init__(self, name, port, rate, first_row=0):
        self._name = name
        self._rate = rate
        self._socket = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        self._socket.connect((LOOPBACK, port))
        self._socket.setblocking(False)
        self._values = esp32_values(BUSY_SCENE, rate)
        self._row = first_row
        self.restart()

    def restart(self):
        """It forgets its session, and its clock starts again."""
        self._greeting = protocol.Greeting(self._name, bytes.fromhex(KEY))
        self._session = None
        self._confirmed_at = 0
        self._packets_since_start = 0

    def connect(self):
        """Read the hub's answers, and greet it if need be. Gives whether it is in."""
        with suppress(OSError):  # nothing more has come, or nothing listens yet
            while True:
                self._read(self._socket.recv(protocol.MAX_DATAGRAM_BYTES))
        if time.monotonic() - self._confirmed_at > MAX_UNCONFIRMED_S:
            self._session = None
            with suppress(OSError):
                self._socket.send(self._greeting.hello())
        return self._session is not None

    def send(self, packets=PACKETS_PER_DATAGRAM):
        for number in range(1, packets + 1):
            self._row += 1
            self._packets_since_start += 1
            stamp_us = self._packets_since_start * MICROSECONDS_PER_S // self._rate
            values = self._values[self._row % len(self._values)]
            self._session.add(board_head(stamp_us), values.tobytes())
            if number == packets or number % PACKETS_PER_DATAGRAM == 0:
                self._socket.send(self._session.seal(0, 0, -50))

    def close(self):
        self._socket.close()

    def _read(self, datagram):
        if self._session is None:
            self._session = self._greeting.accept(datagram, protocol.CSI)
            is_confirmed = self._session is not None
        else:
            is_confirmed = self._session.is_fresh_receipt(datagram)
        if is_confirmed:
            self._confirmed_at = time.monotonic()
