"""Measures fall detection under conditions that the recordings lack.

    python benchmarks/falls.py FOLDER [--split subject|room|both] [--card MODEL]
                               [--models FOLDER] [--quick]
    python benchmarks/falls.py --simulated MODEL [--first-room SEED] [--card MODEL]

Each recording is judged by a model that was trained without its person, its room, or
both. FOLDER holds manifest.csv, in which each fall has a time in the column peak_s.
--card writes the main figures on that model's card. --models keeps the trained models,
to use again. --quick leaves out the harder conditions.

--simulated plays a few scenes to MODEL in simulated rooms. While you design a change,
give another --first-room, so that the usual rooms stay a fair test.
"""

import argparse
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from scipy.stats import binomtest, chi2

from hearthwatch.core.findings import Fall, Finding, SteadyWalk
from hearthwatch.core.models import Model, load_model, read_card
from hearthwatch.core.pipeline import detect
from hearthwatch.core.tables import read_table
from hearthwatch.learning.splits import GROUP_COLUMNS, make_folds
from hearthwatch.learning.task import Recording
from hearthwatch.sensors.csi.activity.labels import FALL, WALK
from hearthwatch.sensors.csi.fitting.recordings import adapt_model
from hearthwatch.sensors.csi.frames import FRAMES_PER_S
from hearthwatch.sensors.csi.intel5300 import Intel5300Decoder
from hearthwatch.sensors.csi.packets import Packets
from hearthwatch.sensors.csi.sensor import CSI
from hearthwatch.sensors.csi.training.clips import clips_of
from hearthwatch.sensors.csi.training.task import TASK
from hearthwatch.simulation.csi import CsiRoom

# The figures whose names start with these go on a model's card.
AS_RECORDED = "as recorded"
FITTED = "fitted to the room"
FALSE_FALL_RATE = "ordinary clips end to end: false falls an hour"
SIMULATED = "simulated"

# A fall is caught if it is reported within this time of its peak.
MAX_EARLY_S = 1
MAX_LATE_S = 10

# Each gap's start and end, in seconds from the peak of the movement.
GAPS_S = {
    "a gap of 2.5 s, until 1 s before": (-3.5, -1),
    "a gap of 2.5 s, from 1 s after": (1, 3.5),
}

SPLICED_WALK_S = 8
# From the end of a walk to the peak of an action. The shorter leaves no pause.
LEADS_S = (0.4, 1.0)
EFFORT_LABELS = ["squat", "pick_up", "stand_up"]

# Each part of a scene is an action and its seconds.
SIMULATED_SCENES = {
    "a fall from standing: caught": [("still", 8), ("fall", 7)],
    "a fall in mid-walk: caught": [("walk", 8), ("fall", 7)],
    "a walk that stops: flagged": [("walk", 8), ("still", 7)],
    "a walk, then sitting down: flagged": [("walk", 8), ("sit_down", 7)],
    "a walk of 3 s: flagged": [("still", 6), ("walk", 3), ("still", 6)],
}
SIMULATED_ROOMS = 100
FIRST_SIMULATED_ROOM = 2000

rng = np.random.default_rng(0)


@dataclass(frozen=True)
class Outcome:
    """Whether the named thing happened in one stream."""

    name: str
    happened: bool


def cut(packets: Packets, start_s: float = 0, stop_s: float = np.inf) -> Packets:
    return packets[(start_s <= packets.t) & (packets.t < stop_s)]


def join(*pieces: Packets) -> Packets:
    """One stream in which the pieces follow each other without a gap."""
    moved_pieces = []
    start_s = 0.0
    for piece in pieces:
        moved = replace(piece, t=piece.t - piece.t[0] + start_s)
        moved_pieces.append(moved)
        start_s = moved.t[-1] + 1 / FRAMES_PER_S
    return Packets.join(moved_pieces)


def drop_every_fourth(packets: Packets) -> Packets:
    return packets[np.arange(len(packets)) % 4 != 3]


def drop_every_other(packets: Packets) -> Packets:
    return packets[::2]


def drop_a_random_fifth(packets: Packets) -> Packets:
    return packets[rng.random(len(packets)) > 0.2]


def silence_an_antenna(packets: Packets) -> Packets:
    csi = packets.csi.copy()
    csi[:, :, rng.integers(3)] = 0
    return replace(packets, csi=csi)


# The recordings have 20 packets a second, and three antennas.
CONDITIONS: dict[str, Callable[[Packets], Packets]] = {
    "15 packets a second": drop_every_fourth,
    "10 packets a second": drop_every_other,
    "20% of packets lost": drop_a_random_fifth,
    "an antenna missing": silence_an_antenna,
}


class Trial:
    """One model, and the recordings that it was trained without."""

    def __init__(
        self,
        model: Model,
        recordings: Sequence[Recording[Packets]],
        peaks_s: dict[str, float],
    ) -> None:
        self._model = model
        self._recordings = recordings
        self._peaks_s = peaks_s

    def as_recorded(self, name: str) -> Iterator[Outcome]:
        for recording in self._recordings:
            yield self._outcome(name, recording, recording.samples)

    def fitted(self) -> Iterator[Outcome]:
        """Fit to every other ordinary clip of each room, and test on the rest."""
        for room in sorted({recording.room for recording in self._recordings}):
            here = [each for each in self._recordings if each.room == room]
            falls = [each for each in here if each.label == FALL]
            ordinary = [each for each in here if each.label != FALL]
            lived = [[each.samples] for each in ordinary[::2]]
            model = adapt_model(self._model, lived).model
            tested = falls + ordinary[1::2]
            yield from Trial(model, tested, self._peaks_s).as_recorded(FITTED)
            unfitted = Trial(self._model, tested, self._peaks_s)
            yield from unfitted.as_recorded("the same clips, not fitted")

    def harder_outcomes(self) -> Iterator[Outcome]:
        for recording in self._recordings:
            for name, apply_condition in CONDITIONS.items():
                yield self._outcome(name, recording, apply_condition(recording.samples))
            if recording.name in self._peaks_s:
                yield from self._with_gaps(recording)
                yield from self._joined_to_other_movements(recording)
            yield from self._steady_walks(recording)

    def ordinary_stream(self) -> Packets:
        """Every recording that is not a fall, end to end in a random order."""
        pieces = [each.samples for each in self._recordings if each.label != FALL]
        shuffled = [pieces[index] for index in rng.permutation(len(pieces))]
        return join(*shuffled)

    def times_of(self, kind: type[Finding], packets: Packets) -> list[float]:
        """When the model reports this kind of finding."""
        findings = detect(TASK.detector(self._model), packets)
        return [finding.t for finding in findings if isinstance(finding, kind)]

    def _outcome(
        self, name: str, recording: Recording[Packets], packets: Packets
    ) -> Outcome:
        if recording.label != FALL:
            return Outcome(f"{name}: other clips flagged", self._reports(Fall, packets))
        peak_s = self._peaks_s[recording.name] - packets.t[0]
        return Outcome(f"{name}: falls caught", self._catches(packets, peak_s))

    def _with_gaps(self, recording: Recording[Packets]) -> Iterator[Outcome]:
        packets = recording.samples
        from_peak_s = packets.t - self._peaks_s[recording.name]
        for name, (start_s, stop_s) in GAPS_S.items():
            is_kept = (from_peak_s < start_s) | (from_peak_s >= stop_s)
            is_kept[0] = True  # so that the times keep their origin
            yield self._outcome(name, recording, packets[is_kept])

    def _joined_to_other_movements(
        self, recording: Recording[Packets]
    ) -> Iterator[Outcome]:
        peak_s = self._peaks_s[recording.name]
        walk = cut(self._another(WALK, recording).samples, stop_s=SPLICED_WALK_S)
        if recording.label == FALL:
            yield from self._joined_falls(recording, walk)
        elif recording.label in ("sit_down", "pick_up"):
            for lead_s in LEADS_S:
                packets = join(walk, cut(recording.samples, start_s=peak_s - lead_s))
                name = f"walk until {lead_s} s before {recording.label}: flagged"
                yield Outcome(name, self._reports(Fall, packets))
        elif recording.label == "stand_up" and recording.samples.t[-1] > peak_s + 6:
            standing_still = cut(recording.samples, start_s=peak_s + 2.5)
            packets = join(walk, standing_still)
            yield Outcome("walk, then stop: flagged", self._reports(Fall, packets))

    def _joined_falls(
        self, fall: Recording[Packets], walk: Packets
    ) -> Iterator[Outcome]:
        peak_s = self._peaks_s[fall.name]
        for lead_s in LEADS_S:
            packets = join(walk, cut(fall.samples, start_s=peak_s - lead_s))
            caught = self._catches(packets, walk.t[-1] + lead_s)
            yield Outcome(f"walk until {lead_s} s before a fall: caught", caught)

        other_fall = self._another(FALL, fall)
        earlier = cut(other_fall.samples, stop_s=self._peaks_s[other_fall.name] + 5)
        packets = join(earlier, cut(fall.samples, start_s=peak_s - 3))
        caught = self._catches(packets, earlier.t[-1] + 3)
        yield Outcome("a fall 8 s after another: caught", caught)

        waving = self._another("wave", fall).samples
        packets = join(cut(fall.samples, stop_s=peak_s + 2), waving)
        caught = self._catches(packets, peak_s)
        yield Outcome("waving from 2 s after a fall: caught", caught)

        report_count = len(self.times_of(Fall, fall.samples))
        yield Outcome("a fall reported twice", report_count > 1)

    def _steady_walks(self, recording: Recording[Packets]) -> Iterator[Outcome]:
        """A steady walk cancels a suspected fall, so nothing else may look like one."""
        if recording.label in (WALK, "wave", "jump"):
            reported = self._reports(SteadyWalk, recording.samples)
            yield Outcome(f"steady walk reported for {recording.label}", reported)
        elif recording.label == "squat":
            efforts = []
            for label in rng.choice(EFFORT_LABELS, 8):
                effort = self._another(label, recording)
                peak_s = self._peaks_s[effort.name]
                efforts.append(cut(effort.samples, peak_s - 1, peak_s + 1))
            reported = self._reports(SteadyWalk, join(*efforts))
            yield Outcome("steady walk reported for eight efforts in a row", reported)

    def _another(self, label: str, beside: Recording[Packets]) -> Recording[Packets]:
        """A random other recording with this label, from the same room."""
        candidates = [
            other
            for other in self._recordings
            if other.label == label and other.room == beside.room
            if other is not beside
        ]
        return candidates[rng.integers(len(candidates))]

    def _catches(self, packets: Packets, peak_s: float) -> bool:
        times = self.times_of(Fall, packets)
        return any(peak_s - MAX_EARLY_S <= t <= peak_s + MAX_LATE_S for t in times)

    def _reports(self, kind: type[Finding], packets: Packets) -> bool:
        return len(self.times_of(kind, packets)) > 0


def peak_times(
    manifest: Path, recordings: Sequence[Recording[Packets]]
) -> dict[str, float]:
    """When each single action peaks, by the recording's name.

    The manifest gives the times of falls. The others are estimated, as in training.
    """
    peaks_s = {}
    for recording, clip in zip(recordings, clips_of(recordings), strict=True):
        if clip.peak_frame is not None:
            peaks_s[recording.name] = clip.peak_frame / FRAMES_PER_S
    for _, row in read_table(manifest, ("file", "label")):
        if row["label"] == FALL:
            name = str(manifest.parent / row["file"])
            peaks_s[name] = float(row["peak_s"])
    return peaks_s


def format_share(happened: list[bool]) -> str:
    count = happened.count(True)
    total = len(happened)
    low, high = binomtest(count, total).proportion_ci(method="wilson")
    interval = f"95% interval {low:.1%} to {high:.1%}"
    return f"{count / total:.1%} ({count} of {total}; {interval})"


def format_hourly_rate(count: int, hours: float) -> str:
    # The exact interval for a Poisson count.
    low = chi2.ppf(0.025, 2 * count) / 2 if count > 0 else 0
    high = chi2.ppf(0.975, 2 * count + 2) / 2
    interval = f"95% interval {low / hours:.1f} to {high / hours:.1f}"
    return f"{count / hours:.1f} ({count} in {hours:.1f} h; {interval})"


def trained_model(training: Sequence[Recording[Packets]], folder: Path | None) -> Model:
    """The model that the folder holds, or else a new one, which is saved there."""
    if folder is not None and folder.is_dir():
        return load_model(folder, "csi", training[0].format)
    model = TASK.methods["default"](training)
    if folder is not None:
        model.save(folder)
    return model


def measure(
    manifest: Path, split: str, models: Path | None, quick: bool
) -> dict[str, str]:
    """Every figure as text, by its name."""
    recordings = CSI.load_recordings(manifest)
    peaks_s = peak_times(manifest, recordings)
    results: dict[str, list[bool]] = defaultdict(list)
    false_fall_count = 0
    ordinary_hours = 0.0
    for training, held_out in make_folds(recordings, split, TASK.splits):
        fold = "-".join(getattr(held_out[0], column) for column in GROUP_COLUMNS[split])
        model = trained_model(training, models / f"{split}-{fold}" if models else None)
        trial = Trial(model, held_out, peaks_s)
        for outcome in [*trial.as_recorded(AS_RECORDED), *trial.fitted()]:
            results[outcome.name].append(outcome.happened)
            results[f"only {fold}, {outcome.name}"].append(outcome.happened)
        if quick:
            continue
        for outcome in trial.harder_outcomes():
            results[outcome.name].append(outcome.happened)

        stream = trial.ordinary_stream()
        false_fall_count += len(trial.times_of(Fall, stream))
        ordinary_hours += stream.t[-1] / 3600

    figures = {name: format_share(results[name]) for name in sorted(results)}
    if not quick:
        figures[FALSE_FALL_RATE] = format_hourly_rate(false_fall_count, ordinary_hours)
    return figures


def measure_simulated(folder: Path, first_room: int) -> dict[str, str]:
    model = load_model(folder, "csi", "intel5300")
    figures = {}
    for name, scene in SIMULATED_SCENES.items():
        reported = []
        for seed in range(first_room, first_room + SIMULATED_ROOMS):
            room = CsiRoom(seed)
            log = b"".join(room.record(action, seconds) for action, seconds in scene)
            findings = detect(TASK.detector(model), Intel5300Decoder().feed(log))
            falls = [each for each in findings if isinstance(each, Fall)]
            _, first_part_s = scene[0]
            reported.append(any(fall.t > first_part_s for fall in falls))
        figures[f"{SIMULATED}, {name}"] = format_share(reported)
    return figures


def write_on_card(folder: Path, title: str, figures: dict[str, str]) -> None:
    main_figures = {}
    for name, figure in figures.items():
        if name.startswith((AS_RECORDED, FITTED, FALSE_FALL_RATE, SIMULATED)):
            main_figures[name] = figure
    model = load_model(folder, "csi", read_card(folder).radio)
    model.card.scores[title] = main_figures
    model.save(folder)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("folder", type=Path, nargs="?")
    source.add_argument("--simulated", type=Path, metavar="MODEL")
    parser.add_argument("--first-room", type=int, default=FIRST_SIMULATED_ROOM)
    parser.add_argument("--split", choices=TASK.splits, default=TASK.splits[0])
    parser.add_argument("--card", type=Path)
    parser.add_argument("--models", type=Path)
    parser.add_argument("--quick", action="store_true")
    arguments = parser.parse_args()

    if arguments.simulated:
        title = "in simulated rooms"
        figures = measure_simulated(arguments.simulated, arguments.first_room)
    else:
        title = f"held out by {arguments.split}"
        manifest = arguments.folder / "manifest.csv"
        figures = measure(manifest, arguments.split, arguments.models, arguments.quick)
    for name, figure in figures.items():
        print(f"{name:<70}{figure}")
    if arguments.card:
        write_on_card(arguments.card, title, figures)


if __name__ == "__main__":
    main()
