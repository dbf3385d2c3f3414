"""Nexmon's UDP packets, in a pcap stream."""

import re
import struct
import zlib
from collections import defaultdict

import numpy as np
from numpy.typing import NDArray

from hearthwatch.csi.clock import CardClock
from hearthwatch.csi.packets import Packets
from hearthwatch.pipeline import Decoder, Wire

FILE_HEADER_BYTES, RECORD_HEADER_BYTES, IP_UDP_BYTES, CSI_HEADER_BYTES = 24, 16, 28, 18
BYTE_ORDER_AND_TICKS = {  # ticks to the microsecond
    b"\xd4\xc3\xb2\xa1": ("<", 1),
    b"\xa1\xb2\xc3\xd4": (">", 1),
    b"\x4d\x3c\xb2\xa1": ("<", 1000),
    b"\xa1\xb2\x3c\x4d": (">", 1000),
}
PCAPNG = b"\x0a\x0d\x0d\x0a"
LINK_HEADER_BYTES = {1: 14, 101: 0, 113: 16, 276: 20}  # Ethernet, raw IP and Linux's two "cooked" forms
# The bcm4358 and bcm4366c0 pack floats: the bits of each mantissa, and of their shared exponent.
PACKED_FLOATS = {0x0003: (9, 5), 0xDEAD: (9, 5), 0x006A: (12, 6), 0xE834: (12, 6)}
MAGIC = b"\x11\x11"

_PACKET = re.compile(rb"\x45.{8}\x11.{14}(..)..\x11\x11", re.DOTALL)  # IPv4, UDP with its length, the magic


class NexmonDecoder(Decoder[Packets]):
    """Finds packets by their own headers, so other traffic and damage cost only themselves."""

    def __init__(self) -> None:
        self._tail = b""
        self._at_start = self._in_step = True
        self._record, self._ticks = struct.Struct("<III"), 1
        self._lead = RECORD_HEADER_BYTES + LINK_HEADER_BYTES[1]
        self._clock = CardClock()

    def reset(self) -> None:
        if self._tail and self._in_step:
            self.drop("a packet was cut short")
        self._tail, self._at_start, self._in_step = b"", True, True

    def feed(self, data: bytes) -> Packets:
        self._tail += data
        if self._at_start and not self._read_file_header():
            return Packets.none()
        stamps, payloads = self._split(self._tail)
        if not payloads:
            return Packets.none()
        # The transmitter, core and stream, channel and chip; and the kind of frame, unless old firmware leaves it out.
        kinds = [zlib.crc32(payload[3:10] + payload[12:18]) + len(payload) for payload in payloads]
        return Packets(self._clock.seconds(stamps), _read_values(payloads)[..., None, None], np.array(kinds))

    def _read_file_header(self) -> bool:
        if len(self._tail) < FILE_HEADER_BYTES:
            return False
        self._at_start = False
        if self._tail.startswith(PCAPNG):
            self.drop("it is pcapng: convert it with `editcap -F pcap`")
            self._in_step = False
        elif found := BYTE_ORDER_AND_TICKS.get(self._tail[:4]):
            self._record, self._ticks = struct.Struct(found[0] + "III"), found[1]
            (link,) = struct.unpack_from(found[0] + "I", self._tail, 20)
            self._lead = RECORD_HEADER_BYTES + LINK_HEADER_BYTES.get(link, 0)
            self._tail = self._tail[FILE_HEADER_BYTES:]
        return True

    def _split(self, buffer: bytes) -> tuple[list[int], list[bytes]]:
        stamps, payloads, at = [], [], 0
        while found := _PACKET.search(buffer, at + self._lead):
            start, payload = found.start() - self._lead, found.start() + IP_UDP_BYTES
            if start > at:
                self._lose_step()
            seconds, fraction, captured = self._record.unpack_from(buffer, start)
            size, end = int.from_bytes(found[1]) - 8, start + RECORD_HEADER_BYTES + captured
            bins = (size - CSI_HEADER_BYTES) // 256 * 64  # a few packets have some bytes to spare
            if (
                bins not in (64, 128, 256)
                or not -4 <= end - payload - size <= 8
                or end < payload + CSI_HEADER_BYTES + 4 * bins
            ):
                self._lose_step()
                at = start + 1
            elif end > len(buffer):
                at = start
                break
            elif buffer.find(buffer[payload - 16 : payload + 2], payload, end) >= 0:  # the next packet's addresses
                self._lose_step()
                at = start + 1
            else:
                stamps.append(seconds * 1_000_000 + fraction // self._ticks)
                payloads.append(buffer[payload : payload + CSI_HEADER_BYTES + 4 * bins])
                at, self._in_step = end, True
        else:
            if (undecided := len(buffer) - self._lead - IP_UDP_BYTES - 1) > at:
                self._lose_step()
                at = undecided
        self._tail = buffer[at:]
        return stamps, payloads

    def _lose_step(self) -> None:
        if self._in_step:
            self.drop("the bytes are not Nexmon packets in a pcap")
        self._in_step = False


def _read_values(payloads: list[bytes]) -> NDArray[np.complex64]:
    rows_of = defaultdict(list)
    for row, payload in enumerate(payloads):
        rows_of[len(payload) - CSI_HEADER_BYTES, PACKED_FLOATS.get(payload[16] | payload[17] << 8)].append(row)
    parts = np.zeros((len(payloads), max(size for size, _ in rows_of) // 2), np.float32)
    for (size, packing), rows in rows_of.items():
        table = np.frombuffer(b"".join([payloads[row] for row in rows]), "<i2").reshape(len(rows), -1)
        words = table[:, CSI_HEADER_BYTES // 2 :]
        parts[rows, : size // 2] = _unpack_floats(words.copy().view("<u4"), *packing) if packing else words
    return parts.view(np.complex64)


def _unpack_floats(words: NDArray[np.uint32], mantissa_bits: int, exponent_bits: int) -> NDArray[np.float32]:
    """From the top: real and imaginary parts as sign and magnitude, then a two's-complement exponent."""
    exponent = (words << 32 - exponent_bits).view(np.int32) >> 32 - exponent_bits
    parts = np.stack([words >> exponent_bits + mantissa_bits, words >> exponent_bits], axis=-1)
    magnitude = (parts & (1 << mantissa_bits - 1) - 1).astype(np.float32)
    signed = np.where(parts >> mantissa_bits - 1 & 1, -magnitude, magnitude)
    return np.asarray(np.ldexp(signed, exponent[..., None]).reshape(len(words), -1))


class NexmonWire(Wire):
    """Datagrams, as tcpdump would have captured them."""

    header = struct.pack("<IHHiIII", 0xA1B2C3D4, 2, 4, 0, 0, 65535, 1)
    _ETHERNET = b"\xff" * 6 + b"NEXMON\x08\x00"
    _IP_UDP = struct.Struct(">BxH4xBB2x4B4BHHH2x")

    def transcribe(self, data: bytes, now: float) -> bytes:
        if not data.startswith(MAGIC):
            self.dropped += 1
            return b""
        ends = 10, 10, 10, 10, 255, 255, 255, 255, 5500, 5500
        frame = self._ETHERNET + self._IP_UDP.pack(0x45, len(data) + IP_UDP_BYTES, 1, 17, *ends, len(data) + 8) + data
        return struct.pack("<IIII", *divmod(round(now * 1e6), 1_000_000), len(frame), len(frame)) + frame
