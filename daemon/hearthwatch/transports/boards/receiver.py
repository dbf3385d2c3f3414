"""The hub's end of one board. It does no I/O, and is told the time.

Only a board with the key can open a session, and a session's ticket is good once, for
a few seconds, and for this receiver alone. So nothing that was recorded on the network
is accepted later, whichever end has restarted, and nothing needs to be stored.
"""

import math
import secrets
from dataclasses import dataclass, replace
from typing import Protocol

from hearthwatch.transports.boards import protocol
from hearthwatch.transports.boards.adverts import beacon_lines
from hearthwatch.transports.boards.protocol import DatagramType
from hearthwatch.transports.boards.session import Losses, Session
from hearthwatch.transports.link import Sink

MAX_TICKET_AGE_S = 5
MAX_SILENCE_S = 10
RECEIPT_INTERVAL_S = 0.9
LOSS_WINDOW_S = 20
MAX_LOST_SHARE = 0.1

NOT_HEARD = "it is not heard: check its power and the WiFi"
WRONG_KEY = "it has another key: plug it into the hub, and set it up again"
WRONG_VERSION = "its firmware does not fit: run `hearthwatch board update`"
WRONG_CONTENT = "it was set up as another kind of sensor: add it again"
NO_PACKETS = (
    "it is connected, but measures nothing: the router must answer pings in 802.11n"
)
NO_ADVERTS = "it is connected, but hears no Bluetooth device"
NETWORK_LOSS = "over a tenth of its data is lost on the way: move it nearer the router"
BOARD_LOSS = "it cannot keep up, and drops over a tenth of what it hears"

HostAndPort = tuple[str, int]


class BoardSink(Sink, Protocol):
    def warn(self, warnings: list[str]) -> None: ...


@dataclass(frozen=True)
class BoardState:
    """What the hub knows of a board. What it has never reported is None."""

    name: str
    problem: str | None  # None while its data arrives
    address: str | None = None
    wifi_dbm: int | None = None
    firmware: int | None = None  # a checksum of its files
    lost_batches: int = 0  # on the network, since the daemon started
    dropped_records: int = 0  # by the board


class BoardReceiver:
    def __init__(
        self, name: str, key: bytes, beacons: frozenset[str] | None, sink: BoardSink
    ) -> None:
        """`beacons` are those that the board scans for, or None if it sends CSI."""
        self.address: HostAndPort | None = None
        self._name = name
        self._key = key
        self._beacons = beacons
        self._content = DatagramType.CSI if beacons is None else DatagramType.ADVERTS
        self._sink = sink
        self._id = secrets.token_bytes(8)
        self._session: Session | None = None
        self._newest_ticket_us = -1
        self._problem: str | None = "not open yet"
        self._refusal = NOT_HEARD  # why the latest attempt to connect failed
        self._refused_at = -math.inf
        self._heard_at = -math.inf
        self._records_at = -math.inf
        self._receipt_at = -math.inf
        self._wifi_dbm: int | None = None
        self._firmware: int | None = None
        self._losses = Losses()
        self._reviewed_losses = Losses()
        self._reviewed_at = -math.inf

    def state(self) -> BoardState:
        return BoardState(
            name=self._name,
            problem=self._problem,
            address=self.address[0] if self.address else None,
            wifi_dbm=self._wifi_dbm,
            firmware=self._firmware,
            lost_batches=self._losses.lost_batches,
            dropped_records=self._losses.dropped_records,
        )

    def receive(self, datagram: bytes, sender: HostAndPort, now: float) -> bytes | None:
        """Take a datagram that bears this board's name, and return any answer."""
        _, version, datagram_type, _ = protocol.PREFIX.unpack_from(datagram)
        if version != protocol.VERSION:
            self._refuse(WRONG_VERSION, now)
        elif datagram_type == DatagramType.HELLO:
            return self._welcome(datagram, now)
        elif datagram_type == self._content:
            self._receive_batch(datagram, sender, now)
        elif datagram_type in (DatagramType.CSI, DatagramType.ADVERTS):
            self._refuse(WRONG_CONTENT, now)
        return None

    def deliver(self, now: float) -> bytes | None:
        """Pass on all that has come, in one piece. Returns a receipt if one is due."""
        if now - self._heard_at > MAX_SILENCE_S:
            self._session = None
        self.set_problem(self._diagnose(now))
        if now - self._reviewed_at >= LOSS_WINDOW_S:
            self._review_losses(now)
        if self._session is None:
            return None

        data = self._session.take(now)
        if self._beacons is not None:
            data = beacon_lines(data, self._beacons)
        if data:
            self._sink.receive(data)

        if now - self._receipt_at < RECEIPT_INTERVAL_S:
            return None
        self._receipt_at = now
        newest = protocol.SEQUENCE.pack(self._session.newest)
        key = self._session.key
        return protocol.signed(key, DatagramType.RECEIPT, self._name, newest)

    def set_problem(self, problem: str | None) -> None:
        if problem == self._problem:
            return
        self._problem = problem
        if problem is None:
            self._sink.opened()
        else:
            self._sink.lost(problem)

    def _refuse(self, reason: str, now: float) -> None:
        """Anybody can cause this, so it only explains a silence, and causes none."""
        self._refusal = reason
        self._refused_at = now

    def _welcome(self, hello: bytes, now: float) -> bytes | None:
        """A hello may be a replay, so it changes nothing until its ticket is used."""
        if not protocol.is_signed(self._key, hello):
            self._refuse(WRONG_KEY, now)
            return None
        nonce = hello[protocol.PREFIX.size :][: protocol.NONCE_BYTES]
        body = nonce + protocol.TICKET.pack(self._id, int(now * 1e6))
        return protocol.signed(self._key, DatagramType.WELCOME, self._name, body)

    def _receive_batch(self, datagram: bytes, sender: HostAndPort, now: float) -> None:
        if len(datagram) < protocol.RECORDS_START + protocol.TAG_BYTES:
            return
        fields = protocol.BATCH.unpack_from(datagram, protocol.PREFIX.size)
        ticket, sequence, dropped, firmware, count, wifi_dbm = fields
        session = self._session
        if session is None or session.ticket != ticket:
            session = self._open_session(ticket, datagram, now)
        elif not protocol.is_signed(session.key, datagram):
            return
        if session is None or not session.is_new(sequence):
            return
        records = datagram[protocol.RECORDS_START : -protocol.TAG_BYTES]
        session.add(sequence, records, count, dropped)
        self.address = sender
        self._wifi_dbm = wifi_dbm
        self._firmware = firmware
        self._heard_at = now
        if count:
            self._records_at = now

    def _open_session(
        self, ticket: bytes, datagram: bytes, now: float
    ) -> Session | None:
        issuer, issued_us = protocol.TICKET.unpack(ticket)
        is_fresh = now - issued_us / 1e6 <= MAX_TICKET_AGE_S
        if issuer != self._id or not is_fresh or issued_us <= self._newest_ticket_us:
            return None
        key = protocol.session_key(self._key, ticket)
        if not protocol.is_signed(key, datagram):
            return None
        self._newest_ticket_us = issued_us
        self._records_at = now
        self._session = Session(ticket, key, self._losses)
        return self._session

    def _diagnose(self, now: float) -> str | None:
        if self._session is None:
            is_recent = now - self._refused_at <= MAX_SILENCE_S
            return self._refusal if is_recent else NOT_HEARD
        # Both times stand still while a board that has lost its power is waited for.
        if self._heard_at - self._records_at > MAX_SILENCE_S:
            return NO_PACKETS if self._beacons is None else NO_ADVERTS
        return None

    def _review_losses(self, now: float) -> None:
        before = self._reviewed_losses
        after = self._reviewed_losses = replace(self._losses)
        self._reviewed_at = now
        warnings = []
        lost = after.lost_batches - before.lost_batches
        if lost > MAX_LOST_SHARE * (lost + after.batches - before.batches):
            warnings.append(NETWORK_LOSS)
        dropped = after.dropped_records - before.dropped_records
        if dropped > MAX_LOST_SHARE * (dropped + after.records - before.records):
            warnings.append(BOARD_LOSS)
        self._sink.warn(warnings)
