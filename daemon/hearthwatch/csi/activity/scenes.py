"""Training scenes, cut and spliced from labelled clips.

In a clip someone stands still, acts once near the middle, and is heard by a faultless radio. A home offers none of
that, so scenes start out of other movements, lose packets and antennas, and run faster and slower.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from hearthwatch.csi.activity.changes import DISTANCES, Changes, is_blank
from hearthwatch.csi.activity.clips import Clip
from hearthwatch.csi.activity.labels import FALL, STILL, WALK
from hearthwatch.csi.activity.layout import CONTEXT
from hearthwatch.csi.frames import HOP, MISSING, RATE, Frames
from hearthwatch.pipeline import Floats

LENGTH = 30 * HOP
DECISIONS = np.arange(CONTEXT + HOP, LENGTH + 1, HOP) - 1  # the last frame of each hop that has its whole context
UNSURE = -1
FALL_SHARE = 0.2
# Seconds after the peak. The network must fire within DUE, and may within ALLOWED.
DUE_S, ALLOWED_S = (2.5, 3.75), (0.0, 6.0)
ONCE_SHOWN_S = (-1.0, 0.5, 3.0, 4.5)  # an action that happens once is named between the middle two


@dataclass(frozen=True)
class Scenes:
    rows: Floats  # (scene, frame, channel)
    activity: NDArray[np.int32]  # (scene, decision): the index of a label, or UNSURE
    fall: NDArray[np.int32]  # (scene, decision): 1, 0 or UNSURE
    group: NDArray[np.int32]  # of the main clip


class Director:
    def __init__(self, clips: Sequence[Clip], labels: Sequence[str], rng: np.random.Generator) -> None:
        self._labels, self._rng = list(labels), rng
        self._by_label: dict[str, list[Clip]] = defaultdict(list)
        for clip in clips:
            self._by_label[clip.label].append(clip)
        self._ordinary = [clip for clip in clips if clip.label != FALL]
        self._sustained = [clip for clip in self._ordinary if clip.peak is None and clip.label != STILL]
        self._resting = [clip for clip in self._ordinary if clip.peak is not None or clip.label == STILL]

    def scenes(self, count: int) -> Scenes:
        return Scenes(*map(np.array, zip(*(self._scene() for _ in range(count)), strict=True)))

    def _scene(self) -> tuple[Floats, NDArray[np.int32], NDArray[np.int32], int]:
        rng, clip = self._rng, self._main_clip()
        # Frames are measured at their own pace, and the rows stretched afterwards: 20 a second cannot be interpolated.
        pace = np.exp(rng.uniform(-0.2, 0.2))
        length = int(np.ceil(LENGTH * pace / HOP)) * HOP
        peak = int(rng.uniform(CONTEXT - 2 * RATE, LENGTH - 4 * RATE) * pace)
        csi, kind, activity = self._cut(clip, length, peak)
        joins = []
        for start, stop, other in self._splices(clip, length, peak):
            csi[start:stop], kind[start:stop], activity[start:stop] = self._cut(other, stop - start, stop - start + 60)
            activity[stop : stop + 2 * RATE] = activity[start : start + RATE] = UNSURE
            joins.append(stop)
        if rng.random() < 0.25:
            kind[: rng.integers(peak - RATE)] = MISSING  # the stream has only just begun
        _impair(csi, kind, rng)
        rows = Changes().feed(Frames(np.zeros(length), csi, kind))
        for join in joins:
            _ease(rows, join, rng)

        shown = (np.arange(LENGTH) * pace).astype(int)
        seconds = (DECISIONS - peak / pace) / RATE
        fall = np.zeros(len(DECISIONS), np.int32)
        if clip.label == FALL:
            fall[_within(seconds, *ALLOWED_S)] = UNSURE
            fall[_within(seconds, *DUE_S)] = 1
        activity[is_blank(rows)] = UNSURE
        return rows[shown], activity[shown[DECISIONS]], fall, clip.group

    def _main_clip(self) -> Clip:
        if FALL in self._by_label and self._rng.random() < FALL_SHARE:
            return self._pick(self._by_label[FALL])
        if self._rng.random() < 0.3:
            return self._pick(self._by_label[self._rng.choice(list(self._by_label))])
        return self._pick(self._resting if self._resting and self._rng.random() < 0.5 else self._ordinary)

    def _pick(self, clips: Sequence[Clip]) -> Clip:
        return clips[int(self._rng.integers(len(clips)))]

    def _cut(
        self, clip: Clip, length: int, peak: int
    ) -> tuple[NDArray[np.complex64], NDArray[np.int64], NDArray[np.int32]]:
        """Frames and their activities, with the clip's peak, if it has one, at `peak`."""
        size = len(clip.frames)
        first = int(self._rng.integers(max(1, size - length))) if clip.peak is None else clip.peak - peak
        index = np.arange(first, first + length)
        activity = np.full(length, self._labels.index(clip.label), np.int32)
        if clip.peak is not None:
            seconds = (index - clip.peak) / RATE
            activity[~_within(seconds, *ONCE_SHOWN_S[1:3])] = UNSURE
            activity[~_within(seconds, *ONCE_SHOWN_S[::3])] = self._labels.index(STILL)
        # Beyond its ends, a clip's first or last moments are played back and forth.
        turn = min(size - 1, int(self._rng.integers(RATE, 2 * RATE)) if clip.peak is not None else size)
        source = np.pad(np.arange(turn + 1), (max(0, -first), 0), "reflect")[: max(0, -first)]
        ending = np.pad(np.arange(size - turn - 1, size), (0, max(0, first + length - size)), "reflect")[turn + 1 :]
        index = np.concatenate([source, np.arange(size), ending])[max(0, first) :][:length]
        return clip.frames.csi[index], clip.frames.kind[index], activity

    def _splices(self, clip: Clip, length: int, peak: int) -> list[tuple[int, int, Clip]]:
        """The stretches of the scene that other clips take over."""
        rng, chance = self._rng, self._rng.random()
        moving = (self._by_label.get(WALK) if rng.random() < 0.7 else None) or self._sustained or self._ordinary
        if chance < 0.35:  # straight out of a walk
            return [(0, peak - int(rng.uniform(0.6, 2.2) * RATE), self._pick(moving))]
        if chance < 0.45:  # after anything else
            return [(0, peak - int(rng.uniform(1.5, 4) * RATE), self._pick(self._ordinary))]
        if clip.label == FALL or chance > 0.65:
            return []
        # A walk, or a few steps, in place of the action: it ends with nothing but a stop.
        stop = peak + int(rng.uniform(1.5, 2.5) * RATE)
        return [(0 if rng.random() < 0.6 else stop - int(rng.uniform(2.5, 5) * RATE), stop, self._pick(moving))]


def _within(seconds: Floats, first: float, last: float) -> NDArray[np.bool_]:
    return (first <= seconds) & (seconds <= last)


def _impair(csi: NDArray[np.complex64], kind: NDArray[np.int64], rng: np.random.Generator) -> None:
    antennas = csi.shape[2]
    if rng.random() < 0.2:
        csi[:, :, rng.permutation(antennas)[: antennas // 2]] = 0
    if rng.random() < 0.5:
        csi *= np.exp(rng.normal(0, 0.4, antennas)).astype(np.float32)
    chance = rng.random()
    if chance < 0.12:
        kind[rng.integers(2) :: 2] = MISSING
    elif chance < 0.35:
        kind[rng.random(len(kind)) < rng.uniform(0, 0.35)] = MISSING
    elif chance < 0.4:
        kind[rng.integers(len(kind)) :][: rng.integers(RATE)] = MISSING


def _ease(rows: Floats, join: int, rng: np.random.Generator) -> None:
    """Lets the movement before a join die away, or the network would know every stop by its sharp edge."""
    if rng.random() < 0.6:
        count = min(join, len(rows) - join, 2 * RATE)
        fading = np.exp(-np.arange(count) / rng.uniform(1, 6))[:, None]
        rows[join : join + count, :DISTANCES] += fading * rows[join - count : join, :DISTANCES][::-1]


def vary(rows: Floats, rng: np.random.Generator) -> Floats:
    """The scenes with the body nearer to the link or further off, and with a noisier radio."""
    scenes, frames, _ = rows.shape
    bands = DISTANCES // 4
    gain = np.exp(rng.uniform(-1.6, 0.7, (scenes, 1, 1)) + rng.normal(0, 0.25, (scenes, 1, 4)))
    floor = 1e-3 * np.exp(rng.normal(-1, 1, (scenes, 1, 1)) + rng.normal(0, 0.4, (scenes, 1, 4)))
    floor = floor * np.exp(rng.normal(0, 0.25, (scenes, frames, 1))) * ~is_blank(rows)[..., None]
    varied = rows.copy()
    varied[..., :DISTANCES] *= gain.astype(np.float32).repeat(bands, axis=2)
    varied[..., :DISTANCES] += floor.astype(np.float32).repeat(bands, axis=2)
    return varied
