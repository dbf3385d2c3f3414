"""The network's only input: a row for each frame, saying how much the signal changed.

A row is DISTANCE_COUNT distances to earlier frames, then a flag. There are three sorts:

- A measured row has new distances, and its flag is 1.
- In a short gap, a row repeats the distances before it, and its flag is 0.
- In a long gap, and at the start of a stream, a row is blank: all zeros.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from hearthwatch.core.pipeline import Floats
from hearthwatch.sensors.csi.activity.distances import (
    DISTANCE_COUNT,
    MAX_LAG_FRAMES,
    band_distances,
    unit_vectors,
)
from hearthwatch.sensors.csi.frames import FRAMES_PER_S, HOP_FRAMES, MISSING, Frames

MEASURED_CHANNEL = DISTANCE_COUNT
CHANNEL_COUNT = DISTANCE_COUNT + 1

# After a longer gap, frames are not compared with those before it.
MAX_BRIDGED_FRAMES = 2 * FRAMES_PER_S

_MAX_BATCH_FRAMES = 32 * HOP_FRAMES  # keeps the working set in the processor's cache
_IN_LONG_GAP = -1  # in place of a frame's maximum lag
_DISTANCE_FLOOR = np.float32(2e-4)  # well under a card's noise
_LOG_DISTANCE_OFFSET = np.float32(2)


class Changes:
    """Turns a stream of frames, in whole hops, into rows of CHANNEL_COUNT values."""

    def __init__(self) -> None:
        self._kind = MISSING
        self._max_lag = 0
        self._gap_frames = 0
        self._amplitudes = _History()
        self._products = _History()
        self._last_row = np.zeros((1, CHANNEL_COUNT), np.float32)

    def feed(self, frames: Frames) -> Floats:
        rows = []
        for start in range(0, len(frames), _MAX_BATCH_FRAMES):
            batch = frames[start : start + _MAX_BATCH_FRAMES]
            rows.append(self._measure(batch))
        return np.concatenate(rows)

    def _measure(self, frames: Frames) -> Floats:
        received = frames.kind != MISSING
        max_lags = self._max_lags(frames.kind.tolist())
        in_long_gap = max_lags == _IN_LONG_GAP
        measured = received & (max_lags > 0)

        amplitudes, products = unit_vectors(frames.csi)
        rows = np.empty((len(frames), CHANNEL_COUNT), np.float32)
        rows[:, :DISTANCE_COUNT] = band_distances(
            self._amplitudes.extend(amplitudes, received),
            self._products.extend(products, received),
            np.maximum(max_lags, 0),
        )
        rows[in_long_gap] = 0
        rows = _join_and_fill(self._last_row, rows, valid=measured | in_long_gap)[1:]
        rows[:, MEASURED_CHANNEL] = measured
        self._last_row = rows[-1:].copy()
        return rows

    def _max_lags(self, kinds: list[int]) -> NDArray[np.int64]:
        """How far back each frame may be compared: to a long gap or change of kind."""
        max_lags = []
        for kind in kinds:
            self._max_lag += 1
            if kind == MISSING:
                self._gap_frames += 1
                if self._gap_frames > MAX_BRIDGED_FRAMES:
                    self._kind = MISSING
                    self._max_lag = _IN_LONG_GAP
            else:
                self._gap_frames = 0
                if kind != self._kind:
                    self._kind = kind
                    self._max_lag = 0
            max_lags.append(self._max_lag)
        return np.array(max_lags)


def is_blank(rows: Floats) -> NDArray[np.bool_]:
    """Which rows are blank. Only they have a distance of exactly zero."""
    return np.asarray(rows[..., 0] == 0)


def network_input(rows: Floats) -> Floats:
    """The rows with their distances on a logarithmic scale, roughly centred on zero."""
    scaled: Floats = np.log10(rows + _DISTANCE_FLOOR)
    scaled += _LOG_DISTANCE_OFFSET
    scaled[..., MEASURED_CHANNEL] = rows[..., MEASURED_CHANNEL]
    return scaled


class _History:
    """The unit vectors of the last MAX_LAG_FRAMES frames."""

    def __init__(self) -> None:
        self._past: NDArray[Any] | None = None

    def extend(
        self, vectors: NDArray[Any], received: NDArray[np.bool_]
    ) -> NDArray[Any]:
        """Add new frames, and return the past ones followed by them."""
        if self._past is None:
            self._past = np.zeros((MAX_LAG_FRAMES, *vectors.shape[1:]), vectors.dtype)
        joined = _join_and_fill(self._past, vectors, valid=received)
        self._past = joined[-MAX_LAG_FRAMES:]
        return joined


def _join_and_fill(
    past: NDArray[Any], new: NDArray[Any], valid: NDArray[np.bool_]
) -> NDArray[Any]:
    """`past`, then `new`, in which each row that is not valid repeats the last one."""
    joined = np.concatenate([past, new])
    if valid.all():
        return joined
    last_past_row = len(past) - 1
    new_rows = np.arange(len(past), len(joined))
    last_valid_rows = np.maximum.accumulate(np.where(valid, new_rows, last_past_row))
    joined[len(past) :] = joined[last_valid_rows]
    return joined
