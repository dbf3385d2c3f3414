"""What the `board` and `ruview` formats share: a header, then an ESP32's values.

Each record begins with three letters, a version and the number of its values. So a
recording can start at any record, and reading can go on after damage.
"""

import re
import struct
from abc import abstractmethod
from functools import cache
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from hearthwatch.sensors.csi import esp32
from hearthwatch.sensors.csi.esp32_columns import MAX_VALUES, MIN_VALUES
from hearthwatch.sensors.csi.packets import Packets
from hearthwatch.sensors.csi.records import RecordDecoder

VERSION = 1
START = struct.Struct("<3sBH")  # magic, version, the number of values
START_FIELDS = [("magic", "S3"), ("version", "u1"), ("count", "<u2")]

Table = NDArray[np.int8]  # a row of bytes for each record


def is_valid_count(count: int) -> bool:
    return MIN_VALUES <= count <= MAX_VALUES and count % 2 == 0


class StampedRecordDecoder(RecordDecoder):
    MAGIC: ClassVar[bytes]
    HEADER: ClassVar[np.dtype[np.void]]
    GARBAGE_PROBLEM = "some bytes are not a record, or are from a later release"
    TRUNCATION_PROBLEM = "the last record was cut short"
    HASH_STRIDE = esp32.HASH_STRIDE

    @abstractmethod
    def _packets(self, headers: NDArray[Any], csi: NDArray[np.complex64]) -> Packets:
        """Screen some records, of which there is at least one."""

    def feed(self, data: bytes) -> Packets:
        runs = self._split(self._tail + data)
        if not runs:
            return Packets.none()
        table = _join(runs)
        count, width = table.shape
        headers = np.ndarray(count, self.HEADER, table, strides=width)

        # The chip gives imaginary parts first, and may have spoilt its first values.
        values = table[:, self.HEADER.itemsize :]
        parts = np.empty(values.shape, np.float32)
        parts[:, 0::2] = values[:, 1::2]
        parts[:, 1::2] = values[:, 0::2]
        parts[:, : esp32.FIRST_WORD_VALUES] = 0
        return self._packets(headers, parts.view(np.complex64)[..., None, None])

    def _split(self, data: bytes) -> list[Table]:
        """The runs of whole records of one size. An unfinished one is kept."""
        runs = []
        start = 0
        while start + START.size <= len(data):
            magic, version, count = START.unpack_from(data, start)
            if magic != self.MAGIC or version != VERSION or not is_valid_count(count):
                self._lose_sync()
                found = data.find(self.MAGIC, start + 1)
                start = found if found >= 0 else len(data) - len(self.MAGIC) + 1
                continue
            size = self.HEADER.itemsize + count
            run = _run_pattern(magic, count, size).match(data, start)
            if run is None:
                break
            runs.append(np.frombuffer(run.group(), np.int8).reshape(-1, size))
            self._in_sync = True
            start = run.end()
        self._tail = data[start:]
        return runs


@cache
def _run_pattern(magic: bytes, count: int, size: int) -> re.Pattern[bytes]:
    """Matches consecutive whole records that have this many values."""
    start = re.escape(START.pack(magic, VERSION, count))
    return re.compile(b"(?:%b.{%d})++" % (start, size - START.size), re.DOTALL)


def _join(runs: list[Table]) -> Table:
    """One table, in which shorter records are padded with zeros."""
    width = max(run.shape[1] for run in runs)
    table = np.zeros((sum(map(len, runs)), width), np.int8)
    row = 0
    for run in runs:
        count, size = run.shape
        table[row : row + count, :size] = run
        row += count
    return table
