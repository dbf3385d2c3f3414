"""Chooses at random which clips go into a scene, and where."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from hearthwatch.sensors.csi.activity.labels import FALL, OTHER, STILL, WALK
from hearthwatch.sensors.csi.activity.layout import CONTEXT_FRAMES
from hearthwatch.sensors.csi.frames import FRAMES_PER_S, HOP_FRAMES
from hearthwatch.sensors.csi.training.clips import Clip
from hearthwatch.sensors.csi.training.scenes import SCENE_FRAMES

# The main clip is chosen by trying these in turn.
FALL_CHANCE = 0.25
OTHER_CHANCE = 0.04  # these few clips may be all that is known of other sites
ANY_LABEL_CHANCE = 0.3  # every label is as likely, which gives rare ones their turn
RESTFUL_CHANCE = 0.5

BACKWARDS_CHANCE = 0.35
MAX_LOG_SPEED = 0.35  # scenes play at 0.7 to 1.4 times the recorded speed

# Where in the scene the main clip's peak may be.
MIN_PEAK_FRAME = CONTEXT_FRAMES - 2 * FRAMES_PER_S
MAX_PEAK_FRAME = SCENE_FRAMES - 4 * FRAMES_PER_S

SPLICED_WALK_CHANCE = 0.7  # otherwise any movement that goes on throughout its clip
WALK_FROM_START_CHANCE = 0.6  # otherwise only a few steps

# Every volunteer stood still before acting, and somebody who trips does not. Unless
# some scenes lack that pause, the network takes it for a part of every fall.
NO_PAUSE_CHANCE = 0.5  # for any action that follows a walk
# Trips are the hardest falls to tell, so this share of falls is set aside for them.
TRIP_CHANCE = 0.3


@dataclass(frozen=True)
class Splice:
    """A stretch of a scene that is taken from another clip than the main one."""

    clip: Clip
    start: int
    stop: int
    peak_frame: int = 0  # where in the scene the clip's peak goes, if it has one


@dataclass(frozen=True)
class Plan:
    """What a scene is made of. Frames are counted at the recorded speed."""

    clip: Clip
    speed: float
    frame_count: int
    peak_frame: int
    splices: list[Splice]


class Planner:
    """Plans random scenes from a set of clips, of which some are not falls."""

    def __init__(self, clips: Sequence[Clip], rng: np.random.Generator) -> None:
        self._rng = rng
        self._by_label: dict[str, list[Clip]] = {}
        for clip in clips:
            self._by_label.setdefault(clip.label, []).append(clip)

        self._non_falls = [clip for clip in clips if clip.label != FALL]
        restful = [clip for clip in self._non_falls if _is_restful(clip)]
        moving = [clip for clip in self._non_falls if not _is_restful(clip)]
        # A small set of recordings may lack any of these.
        self._restful = restful or self._non_falls
        self._moving = moving or self._non_falls
        self._walks = self._by_label.get(WALK, self._moving)

    def plan(self) -> Plan:
        clip = self._main_clip()
        if clip.label != FALL and self._rng.random() < BACKWARDS_CHANCE:
            clip = clip.backwards()
        speed = float(np.exp(self._rng.uniform(-MAX_LOG_SPEED, MAX_LOG_SPEED)))
        hop_count = int(np.ceil(SCENE_FRAMES * speed / HOP_FRAMES))
        frame_count = hop_count * HOP_FRAMES
        peak_frame = int(self._rng.uniform(MIN_PEAK_FRAME, MAX_PEAK_FRAME) * speed)
        splices = self._splices(clip, frame_count, peak_frame)
        return Plan(clip, speed, frame_count, peak_frame, splices)

    def non_fall_clip(self) -> Clip:
        return self._pick(self._non_falls)

    def _main_clip(self) -> Clip:
        if FALL in self._by_label and self._rng.random() < FALL_CHANCE:
            return self._pick(self._by_label[FALL])
        if OTHER in self._by_label and self._rng.random() < OTHER_CHANCE:
            return self._pick(self._by_label[OTHER])
        if self._rng.random() < ANY_LABEL_CHANCE:
            label = self._rng.choice(list(self._by_label))
            return self._pick(self._by_label[label])
        if self._rng.random() < RESTFUL_CHANCE:
            return self._pick(self._restful)
        return self.non_fall_clip()

    def _splices(self, clip: Clip, frame_count: int, peak_frame: int) -> list[Splice]:
        draw = self._rng.random()
        walk = self._walk_clip()
        if clip.label == FALL and self._rng.random() < TRIP_CHANCE:
            return [self._walk_into_action(walk, peak_frame)]
        if draw < 0.35:
            return [self._walk_before_action(walk, peak_frame)]
        if draw < 0.42:
            return [self._movement_before_action(peak_frame)]
        if draw < 0.5:
            return [self._movement_after_action(peak_frame, frame_count)]
        # The other splices replace the action, which a fall's scene must keep.
        if clip.label == FALL or draw > 0.75:
            return []
        if draw < 0.55 and clip.peak_frame is not None:
            return self._struggle(frame_count)
        return [self._walk_that_stops(walk, peak_frame)]

    def _walk_clip(self) -> Clip:
        if self._rng.random() < SPLICED_WALK_CHANCE:
            return self._pick(self._walks)
        return self._pick(self._moving)

    def _walk_before_action(self, walk: Clip, peak_frame: int) -> Splice:
        """The action follows a walk."""
        if self._rng.random() < NO_PAUSE_CHANCE:
            return self._walk_into_action(walk, peak_frame)
        stop = peak_frame + self._random_frames(-2.2, -0.6)
        return Splice(walk, start=0, stop=stop)

    def _walk_into_action(self, walk: Clip, peak_frame: int) -> Splice:
        """The walk goes on until the action is under way."""
        stop = peak_frame + self._random_frames(-0.7, -0.1)
        return Splice(walk, start=0, stop=stop)

    def _movement_before_action(self, peak_frame: int) -> Splice:
        """The action comes soon after anything else."""
        stop = peak_frame + self._random_frames(-4, -1.5)
        stop = max(stop, 0)  # a slow scene can peak within its first 4 s
        other_peak = stop - 3 * FRAMES_PER_S
        return Splice(self.non_fall_clip(), start=0, stop=stop, peak_frame=other_peak)

    def _movement_after_action(self, peak_frame: int, frame_count: int) -> Splice:
        """There is no rest after the action."""
        start = peak_frame + self._random_frames(2.2, 3)
        other_peak = start + 2 * FRAMES_PER_S
        return Splice(self.non_fall_clip(), start, frame_count, other_peak)

    def _struggle(self, frame_count: int) -> list[Splice]:
        """One effort after another fills the scene."""
        effort_frames = self._random_frames(1.5, 3)
        cuts = [*range(0, frame_count, effort_frames), frame_count]
        splices = []
        for start, stop in pairwise(cuts):
            middle = (start + stop) // 2
            splices.append(Splice(self._pick(self._restful), start, stop, middle))
        return splices

    def _walk_that_stops(self, walk: Clip, peak_frame: int) -> Splice:
        """A walk takes the place of the action, and ends with nothing but a stop."""
        if self._rng.random() < WALK_FROM_START_CHANCE:
            start = 0
        else:
            start = peak_frame + self._random_frames(-3, -1)
        stop = peak_frame + self._random_frames(1.5, 2.5)
        return Splice(walk, start, stop)

    def _random_frames(self, min_s: float, max_s: float) -> int:
        """A random time between the two, as a number of frames."""
        return int(self._rng.uniform(min_s, max_s) * FRAMES_PER_S)

    def _pick(self, clips: Sequence[Clip]) -> Clip:
        return clips[int(self._rng.integers(len(clips)))]


def _is_restful(clip: Clip) -> bool:
    """Whether the person is still, except perhaps for a single action."""
    return clip.label == STILL or clip.peak_frame is not None
