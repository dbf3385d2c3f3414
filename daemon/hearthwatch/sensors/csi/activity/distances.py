"""Distances between each frame and the frames of the three seconds before it.

A distance shows how fast and how far a body moved. It does not depend on the room's
static profile, the radio's gain, the order of the antennas, or the phase that the
radio adds to each packet.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from hearthwatch.core.pipeline import Floats
from hearthwatch.sensors.csi.frames import HOP_FRAMES

# A lag is the number of frames between two that are compared. Lags are grouped into
# bands. Each band gives its least distance, which is small if the body has come back
# to where it was.
BAND_FIRST_LAGS = np.array([1, 2, 3, 4, 5, 7, 10, 16, 25, 41])
MAX_LAG_FRAMES = 60

BAND_COUNT = len(BAND_FIRST_LAGS)
# The measures are: amplitudes, antenna products, and the products' shapes alone.
MEASURE_COUNT = 3
DISTANCE_COUNT = MEASURE_COUNT * BAND_COUNT

_LAGS = np.arange(1, MAX_LAG_FRAMES + 1)
_EPSILON = np.float32(1e-20)


def unit_vectors(csi: NDArray[np.complex64]) -> tuple[Floats, NDArray[np.complex64]]:
    """Each frame's amplitudes and antenna products, both scaled to length 1.

    Both have the shape (frame, part, value). The amplitudes are a single part, and the
    products have a part for each pair of antennas.
    """
    by_antenna = csi.transpose(0, 2, 1)
    amplitudes = np.abs(by_antenna).reshape(len(csi), 1, -1)
    lengths = _lengths(amplitudes)
    products = _antenna_products(by_antenna / lengths)
    products /= _lengths(products.reshape(len(csi), 1, -1))
    return amplitudes / lengths, products


def band_distances(
    amplitudes: Floats, products: NDArray[np.complex64], max_lags: NDArray[np.int64]
) -> Floats:
    """DISTANCE_COUNT squared distances for each new frame. None of them is zero.

    The unit vectors are those of MAX_LAG_FRAMES earlier frames, then whole hops of new
    frames. `max_lags` says how far back each new frame may be compared.
    """
    lags = np.minimum(_LAGS, max_lags[:, None])
    amplitude_similarity = _inner_products(amplitudes, lags)[0]

    by_pair = _inner_products(products, lags)
    # The phases of the card's antennas slip against each other by quarter turns, so
    # take the best of the four.
    best_quarter_turn = np.maximum(np.abs(by_pair.real), np.abs(by_pair.imag))
    product_similarity = best_quarter_turn.sum(axis=0)
    shape_similarity = np.abs(by_pair).sum(axis=0)

    measures = [amplitude_similarity, product_similarity, shape_similarity]
    similarities = np.array(measures).swapaxes(0, 1)
    by_lag = 2 - 2 * similarities  # the squared distance between two unit vectors
    by_band = np.minimum.reduceat(by_lag, BAND_FIRST_LAGS - 1, axis=2)
    positive: Floats = np.maximum(by_band, _EPSILON)
    return positive.reshape(len(lags), DISTANCE_COUNT)


def _lengths(vectors: NDArray[Any]) -> Floats:
    """The length of each vector along the last axis, safe to divide by."""
    lengths: Floats = np.sqrt(np.vecdot(vectors, vectors).real)
    return lengths[..., None] + _EPSILON


def _antenna_products(by_antenna: NDArray[Any]) -> NDArray[np.complex64]:
    """Each antenna times its neighbour's conjugate, in which their phase cancels."""
    neighbours = by_antenna.take(np.arange(by_antenna.shape[1]) - 1, axis=1)
    products = np.ascontiguousarray(by_antenna * neighbours.conj())
    # An antenna whose neighbours are absent has only itself to pair with.
    unpaired = ~products.any(axis=(1, 2))
    if unpaired.any():
        products[unpaired] = np.abs(by_antenna[unpaired]) ** 2
    return products


def _inner_products(vectors: NDArray[Any], lags: NDArray[np.int64]) -> NDArray[Any]:
    """The inner product of each new frame with earlier ones, as (part, frame, lag).

    One matrix product for each hop is fast, and its rounding does not depend on how
    many hops come at once.
    """
    frame_count = len(lags)
    _, part_count, value_count = vectors.shape
    frame_stride, part_stride, value_stride = vectors.strides

    # Overlapping views, without a copy: each is a hop and the frames before it.
    window_frames = MAX_LAG_FRAMES + HOP_FRAMES
    windows = np.ndarray(
        shape=(part_count, frame_count // HOP_FRAMES, window_frames, value_count),
        dtype=vectors.dtype,
        buffer=vectors,
        strides=(part_stride, HOP_FRAMES * frame_stride, frame_stride, value_stride),
    )
    hops = windows[:, :, MAX_LAG_FRAMES:]
    # Each new frame with every frame of its window.
    all_pairs = hops.conj() @ windows.swapaxes(2, 3)

    frames = np.arange(frame_count)[:, None]
    place_in_window = MAX_LAG_FRAMES + frames % HOP_FRAMES
    wanted_pairs = frames * window_frames + place_in_window - lags
    return np.asarray(all_pairs.reshape(part_count, -1).take(wanted_pairs, axis=1))
