"""The log of the Linux 802.11n CSI Tool: length-prefixed records with no magic and no checksum."""

import re
import struct
from collections import defaultdict
from functools import cache

import numpy as np
from numpy.typing import NDArray

from hearthwatch.csi.clock import CardClock
from hearthwatch.csi.packets import Packets
from hearthwatch.pipeline import Decoder, Wire

SUBCARRIERS, ANTENNAS = 30, 3
CSI_CODE = 0xBB
HEADER = np.dtype(
    [
        *[("length", ">u2"), ("code", "u1"), ("stamp", "<u4"), ("count", "<u2"), ("unused", "<u2")],
        *[("receivers", "u1"), ("streams", "u1"), ("rssi", "u1", 3), ("noise", "i1"), ("agc", "u1")],
        *[("antenna_sel", "u1"), ("matrix_length", "<u2"), ("rate", "<u2")],
    ]
)
WIDE_CHANNEL = 0x800
# Skipped by their length. An unknown code is passed over as garbage, which loses no record after it.
OTHER_CODES = {0x1C, 0xC0, 0xC1, 0xC3, 0xC5, 0xD0}
LONGEST_OTHER_RECORD = 4200  # a frame's payload, which the driver cuts to one page

Shape = tuple[int, int, int]  # receivers, streams, antenna_sel


def _header_pattern(receivers: int, streams: int) -> bytes:
    matrix = 60 * receivers * streams + 12
    parts = struct.pack(">HB", matrix + 21, CSI_CODE), bytes([receivers, streams]), struct.pack("<H", matrix)
    return b"%b.{8}%b.{6}%b.." % tuple(map(re.escape, parts))


# Both lengths follow from the antenna counts, which is as good as a magic number.
_CSI_HEADER = re.compile(b"|".join(_header_pattern(r, s) for r in (3, 2, 1) for s in (1, 2, 3)), re.DOTALL)

_MILLIWATTS = 10 ** (np.arange(256) / 10)
_ANTENNA_POWER = np.where(np.arange(256) == 0, 0, _MILLIWATTS)  # 0 marks an absent antenna
_RECEIVER_GAIN = 10**-4.4 / _MILLIWATTS
_NOISE_DBM = np.arange(256).astype(np.int8)
_NOISE_POWER = 10 ** (np.where(_NOISE_DBM == -127, -92, _NOISE_DBM) / 10)
_STREAM_POWER = np.array([0, 1, 2, 10**0.45])


class Intel5300Decoder(Decoder[Packets]):
    def __init__(self) -> None:
        self._tail = b""
        self._in_step = True
        self._clock = CardClock()

    def warnings(self) -> list[str]:
        return self._clock.warnings()

    def reset(self) -> None:
        if self._tail and self._in_step:
            self.drop("a record was cut short")
        self._tail, self._in_step = b"", True

    def feed(self, data: bytes) -> Packets:
        records = self._split(self._tail + data)
        if not records:
            return Packets.none()
        headers, values, antennas = _unpack(records)
        flat = values.reshape(len(values), -1)
        power = np.einsum("ij,ij->i", flat, flat)
        if not power.all():
            self.drop("a record's matrix is all zeros", int(np.sum(power == 0)))
            headers, values, antennas, power = (column[power > 0] for column in (headers, values, antennas, power))
        values *= _gain(headers, power).astype(np.float32)[:, None, None, None]
        kind = (headers["rate"] & WIDE_CHANNEL) + antennas
        t = self._clock.seconds(headers["stamp"].tolist())
        return Packets(t, values.view(np.complex64), kind)

    def _split(self, buffer: bytes) -> list[bytes]:
        records: list[bytes] = []
        at = 0
        while len(buffer) - at >= HEADER.itemsize:
            end = at + 2 + (buffer[at] << 8 | buffer[at + 1])
            is_csi = _CSI_HEADER.match(buffer, at)
            if not is_csi and not (self._in_step and _is_other_record(buffer[at + 2], end - at)):
                at = self._skip_garbage(buffer, at)
            elif end > len(buffer):
                break
            elif not is_csi:
                at = end
            elif (inner := buffer.find(buffer[at : at + 3], at + 3, end)) > 0 and _CSI_HEADER.match(buffer, inner, end):
                self.drop("a record was cut short")
                at = inner
            else:
                records.append(buffer[at:end])
                at, self._in_step = end, True
        self._tail = buffer[at:]
        return records

    def _skip_garbage(self, buffer: bytes, at: int) -> int:
        if self._in_step:
            self.drop("the bytes are not Intel 5300 records")
        self._in_step = False
        found = _CSI_HEADER.search(buffer, at)
        return found.start() if found else len(buffer) - HEADER.itemsize + 1


class NetlinkWire(Wire):
    """The driver's connector messages, framed as `log_to_file` frames them."""

    _CONNECTOR = struct.Struct("=16xII8xH2x")  # after the netlink header: index, value, length
    _CSI_TOOL = 26, 1

    def transcribe(self, data: bytes, now: float) -> bytes:
        body = data[self._CONNECTOR.size :]
        index, value, length = self._CONNECTOR.unpack_from(data) if body else (0, 0, 0)
        if (index, value) != self._CSI_TOOL or length > len(body):
            self.dropped += 1
            return b""
        return struct.pack(">H", length) + body[:length]


def _is_other_record(code: int, size: int) -> bool:
    return code in OTHER_CODES and 3 <= size <= LONGEST_OTHER_RECORD


def _unpack(records: list[bytes]) -> tuple[NDArray[np.void], NDArray[np.float32], NDArray[np.int64]]:
    """Headers, real and imaginary parts in turn on their physical antennas, and a number for the antennas in use."""
    rows_of: dict[Shape, list[int]] = defaultdict(list)
    for row, record in enumerate(records):
        rows_of[record[11], record[12], record[18]].append(row)
    headers = np.frombuffer(b"".join([record[: HEADER.itemsize] for record in records]), HEADER)
    parts = np.zeros((len(records), SUBCARRIERS, ANTENNAS, 2 * max(shape[1] for shape in rows_of)), np.int8)
    antennas = np.empty(len(records), np.int64)
    for shape, rows in rows_of.items():
        offsets, shifts, antennas[rows] = _bit_positions(*shape)
        joined, size = b"".join([records[row] for row in rows]), len(records[rows[0]])
        words = np.ndarray((len(rows), size - 1), "<u2", joined, strides=(size, 1))  # one at every byte
        parts[rows, :, :, : 2 * shape[1]] = words[:, offsets] >> shifts
    return headers, parts.astype(np.float32), antennas


@cache
def _bit_positions(receivers: int, streams: int, antenna_sel: int) -> tuple[NDArray[np.intp], NDArray[np.uint16], int]:
    physical = [antenna_sel >> 2 * row & 3 for row in range(receivers)]
    if len(set(physical) - {3}) < receivers:
        physical = list(range(receivers))  # no permutation, so the rows stay as they are
    subcarrier, row, part = np.ogrid[:SUBCARRIERS, :receivers, : 2 * streams]
    bits = 8 * HEADER.itemsize + subcarrier * (16 * receivers * streams + 3) + 3 + 8 * (2 * streams * row + part)
    offsets = np.zeros((SUBCARRIERS, ANTENNAS, 2 * streams), np.intp)
    shifts = np.full(offsets.shape, 16, np.uint16)  # shifts an absent antenna to zero
    offsets[:, physical], shifts[:, physical] = bits // 8, bits % 8
    return offsets, shifts, streams * 8 + sum(1 << antenna for antenna in physical)


def _gain(headers: NDArray[np.void], power: NDArray[np.float32]) -> NDArray[np.float64]:
    """What brings each matrix to units of the noise's amplitude."""
    received = _ANTENNA_POWER[headers["rssi"]].sum(axis=1) * _RECEIVER_GAIN[headers["agc"]]
    scale = received * SUBCARRIERS / power
    noise = _NOISE_POWER[headers["noise"]] + scale * headers["receivers"] * headers["streams"]
    return np.asarray(np.sqrt(scale / noise * _STREAM_POWER[headers["streams"]]))
