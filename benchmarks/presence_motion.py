"""Scores the beacons' motion, in the simulated room or on real recordings.

    python benchmarks/presence_motion.py [--seeds 11 12 13] [--visits 4] [--interval 1]
    python benchmarks/presence_motion.py --real EMPTY.csv [OTHER.csv ...]

In each simulated visit the resident walks, lies, walks, sits, walks and leaves. A real
run calibrates on the start of the first file. It scores the rest of that file, and
each of the others as if it came straight after the first.
"""

from collections import defaultdict
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
from shared import parser_for

from hearthwatch.core.findings import Motion
from hearthwatch.sensors.ble.calibration import DEFAULT_CALIBRATION_S, calibrate
from hearthwatch.sensors.ble.detector import BaselineDetector
from hearthwatch.sensors.ble.readings import RssiDecoder
from hearthwatch.sensors.ble.training.conditions import Devices
from hearthwatch.simulation.ble import BleRoom

HOUR_S = 3600
WALK = ("walking", 30)
VISIT = (WALK, ("lying", 900), WALK, ("sitting", 180), WALK, ("empty", 600))
FEW_BEACONS = (1, 2, 3, 5)  # b2, b3, b4 and b6


@dataclass
class Tally:
    """The motion in all periods of one kind."""

    seconds: float = 0.0
    moving_s: float = 0.0
    episodes: int = 0  # that began in such a period
    overruns_s: list[float] = field(default_factory=list)  # of those that began before


class Score:
    def __init__(self, baseline):
        self.tallies = defaultdict(Tally)
        self._detector = BaselineDetector(baseline)
        self._moving = False
        self._ended_at = 0.0

    def feed(self, label, readings):
        """Play the readings straight after the previous ones."""
        since = self._ended_at
        readings = replace(readings, t=readings.t - readings.t[0] + since)
        self._ended_at = readings.t[-1]
        tally = self.tallies[label]
        tally.seconds += readings.duration_s

        findings = self._detector.feed(readings)
        changes = [finding for finding in findings if isinstance(finding, Motion)]
        if self._moving:
            stopped_at = changes[0].t if changes else self._ended_at
            tally.overruns_s.append(stopped_at - since)
        for change in changes:
            if self._moving:
                tally.moving_s += change.t - since
            tally.episodes += change.state
            self._moving = change.state
            since = change.t
        if self._moving:
            tally.moving_s += self._ended_at - since


def simulate(seed, visits, interval_s):
    """Yield the name and the Score of each set-up."""
    room = BleRoom(seed, interval_s)
    everything = Devices(room.receivers, room.beacons)
    few = Devices(room.receivers[:1], [room.beacons[index] for index in FEW_BEACONS])
    empty = room.readings("empty", DEFAULT_CALIBRATION_S)
    setups = [
        ("21 links, calibrated", everything, Score(calibrate(empty))),
        ("21 links, uncalibrated", everything, Score(None)),
        ("4 links, calibrated", few, Score(calibrate(few.select(empty)))),
    ]
    for _, devices, score in setups:
        score.feed("empty", devices.select(empty))
    for _ in range(visits):
        for state, seconds in VISIT:
            readings = room.readings(state, seconds)
            for _, devices, score in setups:
                score.feed(state, devices.select(readings))
    for name, _, score in setups:
        yield name, score


def print_tallies(name, label, tallies):
    seconds = sum(tally.seconds for tally in tallies)
    moving_s = sum(tally.moving_s for tally in tallies)
    episodes = sum(tally.episodes for tally in tallies)
    overruns_s = [overrun for tally in tallies for overrun in tally.overruns_s]
    line = (
        f"{name}, {label}: {seconds / HOUR_S:.2f} h, on for {moving_s / seconds:.1%}, "
        f"{episodes} episodes ({episodes * HOUR_S / seconds:.1f} an hour)"
    )
    if overruns_s:
        line += f", stays on {np.median(overruns_s):.0f} / {max(overruns_s):.0f} s"
    print(line)


def score_simulated(arguments):
    tallies = defaultdict(list)
    for seed in arguments.seeds:
        for name, score in simulate(seed, arguments.visits, arguments.interval):
            for label, tally in score.tallies.items():
                tallies[name, label].append(tally)
    for (name, label), of_all_seeds in tallies.items():
        print_tallies(name, label, of_all_seeds)


def score_real(paths, calibration_s):
    recordings = [RssiDecoder().feed(path.read_bytes()) for path in paths]
    first = recordings[0]
    is_calibration = first.t < first.t[0] + calibration_s
    baseline = calibrate(first[is_calibration])
    for name, start in ("calibrated", baseline), ("uncalibrated", None):
        for path, readings in zip(paths, recordings, strict=True):
            score = Score(start)
            if readings is first:
                score.feed("warm-up", first[is_calibration])
                scored = first[~is_calibration]
            else:
                score.feed("warm-up", first)
                scored = readings
            if len(scored):
                score.feed(path.stem, scored)
                print_tallies(name, path.stem, [score.tallies[path.stem]])


def main():
    parser = parser_for(__doc__)
    parser.add_argument("--seeds", type=int, nargs="+", default=[11, 12, 13])
    parser.add_argument("--visits", type=int, default=4)
    parser.add_argument(
        "--interval",
        type=float,
        default=0.1,
        help="seconds between a beacon's advertisements",
    )
    parser.add_argument("--real", type=Path, nargs="+")
    parser.add_argument(
        "--calibration",
        type=float,
        default=DEFAULT_CALIBRATION_S,
        help="seconds of the first real file to calibrate on",
    )
    arguments = parser.parse_args()
    if arguments.real:
        score_real(arguments.real, arguments.calibration)
    else:
        score_simulated(arguments)


if __name__ == "__main__":
    main()
