"""The `CSI_DATA` lines of esp-csi, the esp-radar console and ESP32-CSI-Tool, among whatever else the chip prints."""

import binascii
import zlib
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from operator import itemgetter
from typing import Self

import numpy as np
from numpy.typing import NDArray

from hearthwatch.csi.clock import CardClock
from hearthwatch.csi.packets import Packets
from hearthwatch.lines import LineDecoder
from hearthwatch.pipeline import Wire
from hearthwatch.tables import parse_header

MARK = b"CSI_DATA"
FEWEST_VALUES, MOST_VALUES = 24, 1024

_RX = (
    "rssi rate sig_mode mcs bandwidth smoothing not_sounding aggregation stbc fec_coding sgi noise_floor ampdu_cnt "
    "channel secondary_channel local_timestamp ant sig_len rx_state"
)
_DIALECTS = (
    f"type id mac {_RX} len first_word",
    "type seq mac rssi rate noise_floor fft_gain agc_gain channel local_timestamp sig_len rx_state len first_word",
    f"type seq timestamp target_seq target mac {_RX} agc_gain fft_gain len first_word",
    f"type seq timestamp target_seq target mac {_RX} len first_word",
    f"type role mac {_RX} real_time_set real_timestamp len",
)
_SYNONYMS = {
    "cwb": "bandwidth",
    "channel_primary": "channel",
    "channel_secondary": "secondary_channel",
    "first_word_invalid": "first_word",
    "csi_data": "data",
}
_OF_A_KIND = ("mac", "sig_mode", "bandwidth", "stbc", "channel", "secondary_channel", "ant", "len")


@dataclass(frozen=True)
class Columns:
    stamp: int
    length: int
    first_word: int | None
    kind: Callable[[list[bytes]], tuple[bytes, ...]]

    @classmethod
    def named(cls, names: list[str]) -> Self:
        first_word = names.index("first_word") if "first_word" in names else None
        kind = itemgetter(*(names.index(name) for name in _OF_A_KIND if name in names))
        return cls(names.index("local_timestamp"), names.index("len"), first_word, kind)


Row = tuple[int, int, bool, bytes]  # stamp, kind, whether the first word is spoilt, values between commas


class Esp32Decoder(LineDecoder[Packets]):
    def __init__(self) -> None:
        super().__init__()
        self._clock = CardClock()
        self._columns = {len(names): Columns.named(names) for names in map(str.split, _DIALECTS)}

    def warnings(self) -> list[str]:
        return self._clock.warnings()

    def parse(self, lines: list[bytes]) -> Packets:
        rows = [row for line in lines if (row := self._read_line(line))]
        if not rows:
            return Packets.none()
        stamps, kinds, spoilt, texts = zip(*rows, strict=True)
        values = _read_values(texts)
        values[np.array(spoilt), :4] = 0
        good = np.flatnonzero(values.any(axis=1)).tolist()
        if len(good) < len(rows):
            self.drop("a line's values are garbled, all zero, or not raw CSI", len(rows) - len(good))
            values = values[good]
        csi = np.empty((len(good), values.shape[1] // 2, 1, 1), np.complex64)
        csi.imag[..., 0, 0], csi.real[..., 0, 0] = values[:, 0::2], values[:, 1::2]
        return Packets(self._clock.seconds([stamps[row] for row in good]), csi, np.array(kinds)[good])

    def _read_line(self, line: bytes) -> Row | None:
        start = line.rfind(MARK)
        if b"local_timestamp" in line:
            self._read_header(line)
        elif start >= 0:
            if start > len(MARK) and MARK in line[:start]:
                self.drop("a line was cut short")
            try:
                return self._split(line[start:])
            except (ValueError, KeyError):
                self.drop("a CSI_DATA line is garbled, or has columns that no header line names")
        else:
            self.problem = self.problem or "no line starts with CSI_DATA"
        return None

    def _read_header(self, line: bytes) -> None:
        if header := parse_header(line.decode("utf-8-sig", "replace"), ["type", "mac", "len", "local_timestamp"]):
            names = [_SYNONYMS.get(name, name) for name in header.names]
            if "data" in names and {"mac", "len", "local_timestamp"} <= set(names := names[: names.index("data")]):
                self._columns[len(names)] = Columns.named(names[names.index("type") :])

    def _split(self, line: bytes) -> Row:
        head, bracket, text = line.replace(b'"', b"").partition(b"[")
        *fields, encoded = head.split(head[len(MARK) : len(MARK) + 1])
        if not bracket:
            text = b",".join(
                b"%d" % value for value in memoryview(binascii.a2b_base64(encoded, strict_mode=True)).cast("b")
            )
        elif b"," not in (text := text[: text.index(b"]")]):
            text = b",".join(text.split())
        columns = self._columns[len(fields)]
        count, length = text.count(b",") + 1, int(fields[columns.length])
        # ESP32-CSI-Tool may print only the first 128; a C5 may have joined its bytes into 12-bit values.
        expected = length, length // 2 - 1, 128 if columns.first_word is None else length
        if count not in expected or count % 2 or not FEWEST_VALUES <= count <= MOST_VALUES:
            raise ValueError
        spoilt = columns.first_word is not None and fields[columns.first_word].strip() == b"1"
        return int(fields[columns.stamp]), zlib.crc32(b",".join(columns.kind(fields))) + 1, spoilt, text


def _read_values(texts: tuple[bytes, ...]) -> NDArray[np.int16]:
    """A row for each text: all zeros if it cannot be read."""
    rows_of = defaultdict(list)
    for row, text in enumerate(texts):
        rows_of[text.count(b",") + 1].append(row)
    values = np.zeros((len(texts), max(rows_of)), np.int16)
    for count, rows in rows_of.items():
        values[rows, :count] = _read_table([texts[row] for row in rows], count)
    return values


def _read_table(texts: list[bytes], count: int) -> NDArray[np.int16]:
    try:
        table = np.loadtxt(texts, np.int16, comments=None, delimiter=",", ndmin=2, encoding="latin-1")
    except ValueError:
        if len(texts) == 1:
            return np.zeros((1, count), np.int16)
        middle = len(texts) // 2
        return np.vstack([_read_table(texts[:middle], count), _read_table(texts[middle:], count)])
    return _join_12_bit(table) if count == 106 else table


def _join_12_bit(table: NDArray[np.int16]) -> NDArray[np.int16]:
    """Some C5 firmware prints 12-bit values as two bytes each: the low one is anything, the high one 0 to 15."""
    low, high = table[:, 0:104:2], table[:, 1:104:2]
    undecoded = ((high >> 4) == 0).all(axis=1) & (np.ptp(low, axis=1) > 128)
    joined = (high << 12 >> 4 | low & 0xFF)[undecoded]
    table[undecoded] = np.pad(joined, [(0, 0), (0, 106 - 52)])
    return table


class DatagramWire(Wire):
    """Firmware that sends a line to a datagram often leaves its ending off."""

    def transcribe(self, data: bytes, now: float) -> bytes:
        return b"\n" + data if data.startswith(MARK) else data
