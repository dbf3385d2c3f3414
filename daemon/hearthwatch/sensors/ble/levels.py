"""Finds the levels: the few RSSI values around which a link's readings cluster.

In a still room each advertising channel has one sharp level, and the three may lie
15 dB apart. A receiver does not say which channel it heard, so a plain mean or
variance would mostly measure the hopping between channels.

Every array of readings or levels here has one row for each link, and is in dBm.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from hearthwatch.core.pipeline import Floats

ADVERTISING_CHANNELS = 3
MAX_ROUNDING_ERROR_DB = 0.5
MAX_DEVIATION_DB = 3.0  # so that one wild reading counts for little
MIN_LEVEL_GAP_DB = 1.4
SUMMARY_QUANTILES = 40
REFINING_ROUNDS = 3


@dataclass(frozen=True)
class Assignment:
    """Readings matched to their nearest levels, with one column for each reading."""

    level_index: NDArray[np.intp]
    deviation: Floats  # dB above that level


@dataclass(frozen=True)
class Clusters:
    """Statistics of the readings nearest to each level, with one column a level."""

    offset: Floats  # dB from the level up to their mean
    share: Floats  # of the link's readings
    variance: Floats


@dataclass(frozen=True)
class _Groups:
    """Slices of a row, with a column for each way to cut it into three."""

    starts: NDArray[np.intp]
    ends: NDArray[np.intp]
    sizes: Floats


def fit_levels(rssi: Floats, channels: int) -> Floats:
    """The levels of a short run of readings, for one channel or for three."""
    ordered = np.sort(rssi, axis=1)
    if channels == 1:
        return _median(ordered)
    # Without the two extremes, a lone outlier cannot get a level to itself.
    return _three_means(ordered[:, 1:-1])


def _median(ordered: Floats) -> Floats:
    """Quicker than np.median, since the rows are already sorted."""
    size = ordered.shape[1]
    middle = ordered[:, (size - 1) // 2 : size // 2 + 1]
    return np.asarray(middle.mean(axis=1, keepdims=True))


def _three_means(ordered: Floats) -> Floats:
    """Exact k-means, by trying every way to cut each sorted row into three groups."""
    link_count, size = ordered.shape
    groups = _ways_to_cut(size)

    running_sums = np.zeros((link_count, size + 1))
    np.cumsum(ordered, axis=1, out=running_sums[:, 1:])
    sums = running_sums.take(groups.ends, 1) - running_sums.take(groups.starts, 1)
    means = sums / groups.sizes

    # The squared error is smallest where this is largest.
    explained_squares = (sums * means).sum(axis=1)
    best_cuts = explained_squares.argmax(axis=1)
    return np.asarray(means[np.arange(link_count), :, best_cuts])


@cache
def _ways_to_cut(size: int) -> _Groups:
    cuts = np.arange(1, size)
    first, second = cuts[np.array(np.triu_indices(len(cuts), 1))]
    starts = np.array([np.zeros_like(first), first, second])
    ends = np.array([first, second, np.full_like(first, size)])
    return _Groups(starts, ends, (ends - starts).astype(float))


def summarise(rssi: Floats) -> Floats:
    """Evenly spaced quantiles, which stand in for a run too long for `fit_levels`."""
    odd_numbers = 2 * np.arange(SUMMARY_QUANTILES) + 1
    positions = odd_numbers * rssi.shape[1] // (2 * SUMMARY_QUANTILES)
    return np.sort(rssi, axis=1)[:, positions]


def fit_precise_levels(rssi: Floats, channels: int) -> Floats:
    """The levels of a run of readings of any length, to a fraction of a dB."""
    levels = fit_levels(summarise(rssi), channels)
    # One channel that is rounded now up and now down looks like two close levels.
    # They are merged, because as two they would hide a small change.
    for upper in range(1, channels):
        lower = upper - 1
        too_close = levels[:, upper] - levels[:, lower] < MIN_LEVEL_GAP_DB
        levels[too_close, upper] = levels[too_close, lower]
    for _ in range(REFINING_ROUNDS):
        offsets = cluster(rssi, levels).offset
        levels = move_levels(levels, levels, offsets)
    return levels


def move_levels(levels: Floats, references: Floats, offsets: Floats) -> Floats:
    """The levels, each moved by the offset of the reference level nearest to it."""
    nearest = assign_to_levels(levels, references).level_index
    return levels + np.take_along_axis(offsets, nearest, axis=1)


def assign_to_levels(rssi: Floats, levels: Floats) -> Assignment:
    distances = abs(rssi[:, :, None] - levels[:, None])
    level_index = distances.argmin(axis=2)
    link_index = np.arange(len(levels))[:, None]
    deviation = rssi - levels[link_index, level_index]
    return Assignment(
        level_index, np.clip(deviation, -MAX_DEVIATION_DB, MAX_DEVIATION_DB)
    )


def cluster(rssi: Floats, levels: Floats) -> Clusters:
    """Group each link's readings by their nearest level, and describe the groups."""
    assignment = assign_to_levels(rssi, levels)
    deviations = assignment.deviation.ravel()

    # Groups are numbered across all links, so that one bincount serves them all.
    link_count, level_count = levels.shape
    first_groups = level_count * np.arange(link_count)[:, None]
    groups = (first_groups + assignment.level_index).ravel()
    counts = np.bincount(groups, minlength=levels.size).reshape(levels.shape)
    sums = np.bincount(groups, deviations, levels.size).reshape(levels.shape)
    squares = np.bincount(groups, deviations**2, levels.size).reshape(levels.shape)

    divisors = np.maximum(counts, 1)
    means = sums / divisors
    return Clusters(
        offset=means,
        share=counts / rssi.shape[1],
        variance=squares / divisors - means**2,
    )


def distance_from_levels(rssi: Floats, levels: Floats) -> Floats:
    """How far each reading is from its nearest level, beyond any rounding error."""
    distances = abs(rssi[:, None] - levels[:, :, None]).min(axis=1)
    return np.asarray(np.clip(distances - MAX_ROUNDING_ERROR_DB, 0, MAX_DEVIATION_DB))


def scatter(rssi: Floats, channels: int) -> Floats:
    """Each link's mean distance, in dB, from the levels that fit it best.

    Movement raises the scatter. A change that stays does not.
    """
    levels = fit_levels(rssi, channels)
    return np.asarray(distance_from_levels(rssi, levels).mean(axis=1))
