"""Finds the packets that hold no new measurement.

Noise makes every measurement differ from the last. So a packet with the values of an
earlier one was sent twice, or comes from a radio that has frozen.
"""

from dataclasses import dataclass
from random import Random
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hearthwatch.sensors.csi.clock import COUNTER_PERIOD_US

REMEMBERED_PACKETS = 64
# Nexmon's packets are stamped on arrival, so a copy's stamp may be a little later.
MAX_COPY_DELAY_US = 5000
# A radio has frozen if the same values come three times within this many packets.
MAX_FROZEN_SPAN = 16

MAX_VALUES = 512  # in a packet's first stream
# Not from numpy.random, which would add 3 MB to the daemon.
_WEIGHTS = np.frombuffer(Random(0).randbytes(8 * MAX_VALUES), np.uint64) | 1


@dataclass(frozen=True)
class Repeats:
    """For each packet of a batch, whether it is of no use, and why."""

    is_blank: NDArray[np.bool]  # its values are zeros
    is_copy: NDArray[np.bool]  # an earlier packet, sent again
    is_frozen: NDArray[np.bool]  # old values under a fresh stamp


class RepeatFinder:
    """Compares packets by a hash of one in every `stride` of their values."""

    def __init__(self, stride: int) -> None:
        self._stride = stride
        self._hashes = np.empty(0, np.uint64)
        self._stamps = np.empty(0, np.int64)

    def find(self, stamps: NDArray[Any], csi: NDArray[np.complex64]) -> Repeats | None:
        """None in the usual case, in which every packet is new."""
        hashes = np.concatenate([self._hashes, self._hash(csi)])
        all_stamps = np.concatenate([self._stamps, stamps])
        self._hashes = hashes[-REMEMBERED_PACKETS:]
        self._stamps = all_stamps[-REMEMBERED_PACKETS:]

        ordered = hashes.copy()
        ordered.sort()
        if ordered[0] and not np.count_nonzero(ordered[1:] == ordered[:-1]):
            return None
        return _classify(hashes, all_stamps, len(stamps))

    def _hash(self, csi: NDArray[np.complex64]) -> NDArray[np.uint64]:
        """Zeros add nothing to it, so it is the same however a batch is padded."""
        first_stream = csi[..., 0].reshape(len(csi), -1)
        words = first_stream[:, self._stride // 2 :: self._stride].view(np.uint64)
        return np.asarray(words @ _WEIGHTS[: words.shape[1]])


def _classify(
    hashes: NDArray[np.uint64], stamps: NDArray[np.int64], count: int
) -> Repeats:
    """Judge the last `count` packets by those before them."""
    # In this order, equal packets are neighbours, with the earliest first.
    rows = hashes.argsort(kind="stable")
    ordered = hashes[rows]

    delays_us = np.diff(stamps[rows]) % COUNTER_PERIOD_US
    is_copy = np.zeros(len(rows), bool)
    is_copy[rows[1:]] = (
        (ordered[1:] == ordered[:-1])
        & (np.diff(rows) <= REMEMBERED_PACKETS)
        & (delays_us <= MAX_COPY_DELAY_US)
    )
    is_frozen = np.zeros(len(rows), bool)
    is_frozen[rows[2:]] = (ordered[2:] == ordered[:-2]) & (
        rows[2:] - rows[:-2] <= MAX_FROZEN_SPAN
    )
    is_blank = hashes == 0
    return Repeats(
        is_blank=is_blank[-count:],
        is_copy=(is_copy & ~is_blank)[-count:],
        is_frozen=(is_frozen & ~is_copy & ~is_blank)[-count:],
    )
