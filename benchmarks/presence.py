"""Scores presence methods on a simulated day, after they learn from the hours before.

    python benchmarks/presence.py [--methods default paper] [--seed 1] [--hours 24]

The paper's methods learn from four labelled hours, as in the paper. The default learns
only from the first two minutes of them, when the room is empty.
"""

import time
from collections import defaultdict
from dataclasses import dataclass, replace

import numpy as np
from shared import parser_for, print_row

from hearthwatch.core.findings import Presence
from hearthwatch.learning.task import Recording
from hearthwatch.learning.training import train
from hearthwatch.sensors.ble.calibration import DEFAULT_CALIBRATION_S
from hearthwatch.sensors.ble.card import EMPTY, OCCUPIED
from hearthwatch.sensors.ble.training.conditions import Devices, device_subsets
from hearthwatch.sensors.ble.training.task import TASK
from hearthwatch.simulation.ble import BleRoom
from hearthwatch.simulation.ble_resident import RoomState

MINUTE_S = 60
HOUR_S = 3600
TRAINING_S = 4 * HOUR_S
MAX_RECORDING_S = 600  # a day is simulated a piece at a time, to save memory

WALK_RANGE_S = (8, 40)
ABSENCE_RANGE_MINUTES = (5, 50)
STAY_RANGE_MINUTES = (2, 45)
STAY_PROBABILITIES = {
    RoomState.SITTING: 0.7,
    RoomState.WALKING: 0.15,
    RoomState.LYING: 0.15,
}
NIGHT_ABSENCE_S = 300
FINAL_ABSENCE_S = 600

ALL_DEVICES = "all devices"
USUAL_ROWS = (ALL_DEVICES, "b1, b2, b6, b7, only r1", "b2, b3, b4, b6, only r1")
COLUMNS = (
    "Devices",
    "Method",
    "Accuracy",
    "Precision",
    "Recall",
    "F1",
    "Changes, seen / real",
    "Entry, median / worst s",
)


@dataclass(frozen=True)
class Period:
    """A part of the resident's day."""

    state: RoomState
    seconds: float


def plan_visit(rng, state, seconds):
    walk_in = Period(RoomState.WALKING, rng.uniform(*WALK_RANGE_S))
    walk_out = Period(RoomState.WALKING, rng.uniform(*WALK_RANGE_S))
    return [walk_in, Period(state, seconds), walk_out]


def plan_waking_hours(rng, seconds):
    """The resident comes and goes, is in about half of the time, and mostly sits."""
    states = list(STAY_PROBABILITIES)
    probabilities = list(STAY_PROBABILITIES.values())
    plan = []
    while sum(period.seconds for period in plan) < seconds:
        absence_s = rng.uniform(*ABSENCE_RANGE_MINUTES) * MINUTE_S
        plan.append(Period(RoomState.EMPTY, absence_s))
        state = RoomState(rng.choice(states, p=probabilities))
        stay_s = rng.uniform(*STAY_RANGE_MINUTES) * MINUTE_S
        plan += plan_visit(rng, state, stay_s)
    return plan


def plan_day(rng, hours):
    """An evening, a night of lying still with one trip out, and a morning."""
    third_s = hours * HOUR_S / 3
    half_night = plan_visit(rng, RoomState.LYING, third_s / 2)
    morning = plan_waking_hours(rng, third_s)
    evening = plan_waking_hours(rng, third_s)
    return [
        *evening,
        *half_night,
        Period(RoomState.EMPTY, NIGHT_ABSENCE_S),
        *half_night,
        *morning,
        Period(RoomState.EMPTY, FINAL_ABSENCE_S),
    ]


def simulate(room, plan):
    """Yield the labelled recordings of a plan."""
    for period in plan:
        label = EMPTY if period.state is RoomState.EMPTY else OCCUPIED
        pieces = int(period.seconds // MAX_RECORDING_S) + 1
        for _ in range(pieces):
            readings = room.readings(period.state, period.seconds / pieces)
            yield Recording("simulated", "rssi", readings, label)


def only_from(devices, recording):
    return replace(recording, samples=devices.select(recording.samples))


class Score:
    """Scores one detector. Every second counts, even just after an entry or an exit."""

    def __init__(self, detector):
        self._detector = detector
        self._says_occupied = bool(detector.state)  # "unknown" counts as empty
        self._label = EMPTY
        self._seconds = defaultdict(float)  # by label, and whether it said occupied
        self._visits = 0
        self._reported_changes = 0
        self._unnoticed_entry_at = None
        self._entry_delays_s = []

    def feed(self, recording):
        readings = recording.samples
        since = readings.t[0]
        if self._label == EMPTY and recording.label == OCCUPIED:
            self._visits += 1
            self._unnoticed_entry_at = None if self._says_occupied else since
        self._label = recording.label

        for finding in self._detector.feed(readings):
            if not isinstance(finding, Presence):
                continue
            self._seconds[self._label, self._says_occupied] += finding.t - since
            since = finding.t
            self._says_occupied = bool(finding.state)
            self._reported_changes += 1
            if self._says_occupied and self._unnoticed_entry_at is not None:
                self._entry_delays_s.append(finding.t - self._unnoticed_entry_at)
                self._unnoticed_entry_at = None
        self._seconds[self._label, self._says_occupied] += readings.t[-1] - since

    def cells(self):
        """The figures, in the order of COLUMNS."""
        true_positive = self._seconds[OCCUPIED, True]
        false_negative = self._seconds[OCCUPIED, False]
        false_positive = self._seconds[EMPTY, True]
        true_negative = self._seconds[EMPTY, False]
        right = true_positive + true_negative
        wrong = false_positive + false_negative
        accuracy = right / (right + wrong)
        precision = true_positive / max(true_positive + false_positive, 1)
        recall = true_positive / (true_positive + false_negative)
        f1 = 2 * true_positive / (2 * true_positive + wrong)

        cells = [f"{figure:.1%}" for figure in (accuracy, precision, recall, f1)]
        cells.append(f"{self._reported_changes} / {2 * self._visits}")
        delays_s = self._entry_delays_s
        if delays_s:
            cells.append(f"{np.median(delays_s):.1f} / {max(delays_s):.1f}")
        else:
            cells.append("-")
        return cells


def trained_detector(method, recordings):
    """A detector that has been trained, and has run up to the end of the recordings."""
    if method == "default":
        # It calibrates, and then runs through the other hours as it would in a home.
        training = recordings[:1]
        warm_up = recordings[1:]
    else:
        training = recordings
        warm_up = recordings[-1:]
    detector = TASK.detector(train(TASK, method, training))
    for recording in warm_up:
        detector.feed(recording.samples)
    return detector


def train_all(room, rng, device_sets, methods):
    """A fresh Score for each set of devices and each method."""
    plan = [
        Period(RoomState.EMPTY, DEFAULT_CALIBRATION_S),
        *plan_waking_hours(rng, TRAINING_S),
        Period(RoomState.EMPTY, MINUTE_S),
    ]
    recordings = list(simulate(room, plan))
    scores = {}
    for name, devices in device_sets.items():
        reduced = [only_from(devices, recording) for recording in recordings]
        for method in methods:
            scores[name, method] = Score(trained_detector(method, reduced))
    return scores


def parse_arguments():
    parser = parser_for(__doc__)
    parser.add_argument(
        "--methods", nargs="+", default=["default", "paper"], choices=TASK.methods
    )
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--hours", type=float, default=24)
    parser.add_argument(
        "--interval",
        type=float,
        default=0.1,
        help="seconds between a beacon's advertisements",
    )
    parser.add_argument(
        "--table", action="store_true", help="also the rows of the paper's Table 2"
    )
    return parser.parse_args()


def main():
    arguments = parse_arguments()
    started_at = time.process_time()
    rng = np.random.default_rng(arguments.seed)
    room = BleRoom(arguments.seed, arguments.interval)

    all_devices = Devices(room.receivers, room.beacons)
    device_sets = {ALL_DEVICES: all_devices, **device_subsets(all_devices)}
    if not arguments.table:
        device_sets = {name: device_sets[name] for name in USUAL_ROWS}
    scores = train_all(room, rng, device_sets, arguments.methods)

    for recording in simulate(room, plan_day(rng, arguments.hours)):
        for name, devices in device_sets.items():
            reduced = only_from(devices, recording)
            for method in arguments.methods:
                scores[name, method].feed(reduced)

    print_row(*COLUMNS)
    for (name, method), score in scores.items():
        print_row(name, method, *score.cells())
    print(f"{time.process_time() - started_at:.0f} s of processor time")


if __name__ == "__main__":
    main()
