"""Somebody is in while the links waver, and for as long as they then rest at other levels than the empty room's."""

import math
from collections.abc import Sequence

import numpy as np

from hearthwatch.ble import breath
from hearthwatch.ble.calibration import MOST_EXCESS_DB, Baseline
from hearthwatch.ble.layouts import Layout, Layouts, Rows
from hearthwatch.ble.levels import fit_record, scatter, strays
from hearthwatch.ble.links import FEWEST_LINKS, Links
from hearthwatch.ble.readings import Link
from hearthwatch.pipeline import Floats

MOVEMENT_DB = 0.05
CHANCE = 3.5  # standard deviations
SHIFT_TO_ENTER = 2.0
SHIFT_TO_STAY = 1.0
RECORD_WINDOWS = 4
FIRST_TICKS = 15
HOLD_S = 20.0
REVIEW_S = 60.0
STEADY_S = 600.0
BREATH = 4.5
# How long a change must stand lifeless before it counts as furniture. Where somebody could have come in with it,
# that is longer than any inactivity alarm waits by default.
FURNITURE_S = 14 * 3600.0
UNVISITED_FURNITURE_S = 1800.0
# Fewer links, or readings a second, than these could miss a short walk.
WATCHFUL_LINKS = 9
WATCHFUL_RATE = 15
PASSAGE_S = 4.0
PASSAGE_SHARE = 0.03

RECALIBRATE = "when the room is empty, run `hearthwatch calibrate ROOM`"


class Occupancy:
    def __init__(self, baseline: Baseline, links: Links) -> None:
        self._calibrated, self._links = baseline, links
        self._names = [(link.receiver, link.beacon) for link in baseline.links]
        self._scatter, self._spread = np.array([(link.scatter, link.spread) for link in baseline.links]).T
        self._layouts = Layouts(np.array([link.layouts for link in baseline.links]).swapaxes(0, 1))
        # A link that is slower than this would report old news.
        self._window_s = max(HOLD_S, 3 * baseline.window * baseline.interval)
        self._occupied: bool | None = None
        self._may_be_old = not baseline.followed
        self._breathing = self._guessed = self._unvisited = False
        self._witnesses: set[int] = set()  # the links that were working at the latest movement
        self._first_ticks: list[bool] = []  # whether each saw movement
        self._strangers: list[Link] = []
        self._current: Layout | None = None
        self._left_empty: tuple[float, Floats] | None = None  # when, and the levels until then
        self._moved_at = self._evidence_at = self._reviewed_at = self._current_since = -math.inf

    @property
    def baseline(self) -> Baseline:
        layouts = self._layouts.proven.swapaxes(0, 1).round(3).tolist()
        pairs = zip(self._calibrated.links, layouts, strict=True)
        links = [link.model_copy(update={"layouts": levels}) for link, levels in pairs]
        followed = self._calibrated.followed or not (self._may_be_old or self._guessed)
        return self._calibrated.model_copy(update={"links": links, "followed": followed})

    def warnings(self) -> list[str]:
        warnings = []
        if self._guessed:
            warnings.append(f"the calibration is out of date, so someone motionless may be missed: {RECALIBRATE}")
        if self._strangers:
            names = ", ".join(f"{beacon} at {receiver}" for receiver, beacon in self._strangers)
            warnings.append(f"not calibrated, and so not used: {names}; {RECALIBRATE}")
        return warnings

    def judge(self, t: float, live: Sequence[Link]) -> bool | None:
        window, heard = self._calibrated.window, set(live)
        self._strangers = sorted(heard.difference(self._names))
        working = {row for row, name in enumerate(self._names) if name in heard}
        ready = [row for row in sorted(working) if self._links.count(self._names[row], t - self._window_s) >= window]
        if len(ready) < FEWEST_LINKS or (self._occupied is None and 2 * len(ready) < len(working)):
            if self._occupied is not None or self._evidence_at == -math.inf:
                self._evidence_at = t
            self._reviewed_at, self._left_empty = t, None
            return None
        if self._reviewed_at == -math.inf:
            self._reviewed_at = self._evidence_at = t
        rows, names = np.array(ready), [self._names[row] for row in ready]
        size = min(self._links.count(name, t - RECORD_WINDOWS * self._window_s) for name in names)
        record = self._links.latest(names, min(size, RECORD_WINDOWS * window))
        self._weigh(t, rows, record)
        if t - max(self._moved_at, self._reviewed_at) >= REVIEW_S:
            self._review(t, rows, record)
        return self._occupied

    def _weigh(self, t: float, rows: Rows, record: Floats) -> None:
        moving = self._is_moving(rows, record[:, -self._calibrated.window :])
        if moving:
            self._moved_at = self._evidence_at = t
            self._current, self._breathing, self._unvisited = None, False, False
        if self._may_be_old and self._doubts_calibration(rows, record, moving):
            self._occupied = self._occupied or moving or None
            return
        shift, nearest = self._layouts.nearest_empty(rows, record)
        shifted = shift > (SHIFT_TO_ENTER if self._occupied is False else SHIFT_TO_STAY)
        if moving or not self._occupied:
            self._witnesses = set(rows.tolist())
        # Nobody leaves without moving: losing the links that showed a still person must not empty the room.
        blinded = self._current and not self._current.empty and self._witnesses.difference(rows.tolist())
        if moving or shifted or self._breathing or blinded:
            if self._occupied is False:
                self._left_empty = t, nearest.levels.copy()
            self._occupied, self._evidence_at = True, t
        elif t - self._evidence_at >= HOLD_S:
            self._occupied = False

    def _is_moving(self, rows: Rows, window: Floats) -> bool:
        excess = np.minimum(scatter(window, self._calibrated.channels) - self._scatter[rows], MOST_EXCESS_DB)
        return bool(excess.mean() > max(MOVEMENT_DB, CHANCE * np.linalg.norm(self._spread[rows]) / len(rows)))

    def _doubts_calibration(self, rows: Rows, record: Floats, moving: bool) -> bool:
        """At the start, a still room is taken for empty if it has changed more widely than a body could change it."""
        self._first_ticks.append(moving)
        if len(self._first_ticks) < FIRST_TICKS:
            return True
        self._may_be_old = False
        layout = self._layouts.nearest_empty(rows, record)[1]
        if np.mean(self._first_ticks) <= 0.5 and layout.is_outdated(rows, record):
            self._layouts.recognise(rows, record).empty = self._guessed = True
        return False

    def _review(self, t: float, rows: Rows, record: Floats) -> None:
        """After each still minute: look for breathing, follow drift, and see whether a change has stood long enough."""
        self._reviewed_at = t
        recent = [self._links.since(self._names[row], t - breath.SPAN_S) for row in rows]
        rhythm = breath.rhythm([(t - times, rssi) for times, rssi in recent], self._calibrated.channels)
        self._breathing = rhythm > BREATH
        layout = (
            self._layouts.recognise(rows, record) if self._occupied else self._layouts.nearest_empty(rows, record)[1]
        )
        if self._left_empty:
            self._unvisited = self._came_alone(t, rows, record, *self._left_empty)
            self._left_empty = None
        elif layout is not self._current:
            self._unvisited = False
        if layout is not self._current:
            self._current, self._current_since = layout, t
        layout.still_s = 0 if self._breathing else layout.still_s + REVIEW_S
        if self._breathing and layout.empty:
            return
        self._layouts.follow(layout, rows, record, steady=layout.empty or t - self._current_since > STEADY_S)
        if not layout.proven and layout.still_s >= (UNVISITED_FURNITURE_S if self._unvisited else FURNITURE_S):
            self._layouts.adopt(layout)
            self._guessed = False

    def _came_alone(self, t: float, rows: Rows, record: Floats, when: float, before: Floats) -> bool:
        """Whether the levels went straight from old to new, as when a door next door shuts. A body passes between."""
        slowest = self._calibrated.window * self._calibrated.interval
        rate = len(rows) / max(self._calibrated.interval, 1e-3)
        if len(rows) < WATCHFUL_LINKS or rate < WATCHFUL_RATE or t - when > REVIEW_S + 2 * slowest:
            return False
        both = np.hstack([before[rows], fit_record(record, self._calibrated.channels)])
        recent = [self._links.since(self._names[row], when - slowest - PASSAGE_S) for row in rows]
        astray = np.hstack(
            [strays(rssi[None], levels[None])[0] > 0.5 for (_, rssi), levels in zip(recent, both, strict=True)]
        )
        steps = ((t - np.hstack([times for times, _ in recent])) / PASSAGE_S).astype(int)
        readings = np.bincount(steps)
        shares = np.bincount(steps, astray) / np.maximum(readings, np.median(readings))
        return bool(shares.max() < 2 * np.median(shares) + PASSAGE_SHARE)
