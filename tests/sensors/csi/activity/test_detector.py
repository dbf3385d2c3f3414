"""The shipped model, on the simulated room and on public recordings."""

import subprocess
import sys

import numpy as np
import pytest

from hearthwatch.core.errors import HearthwatchError
from hearthwatch.core.findings import Activity, Fall
from hearthwatch.core.models import Model
from hearthwatch.sensors.csi.activity.changes import Changes
from hearthwatch.sensors.csi.activity.detector import activity_detector
from hearthwatch.sensors.csi.activity.scores import Scorer
from hearthwatch.sensors.csi.detector import shipped_model
from hearthwatch.sensors.csi.frames import FRAMES_PER_S, HOP_FRAMES, MISSING, Framer
from hearthwatch.sensors.csi.intel5300 import Intel5300Decoder
from public_data import DATA, needs_data
from scenes import csi

MODEL = shipped_model("intel5300")

PRINT_LOADED_MODULES = """
import sys
from hearthwatch.sensors.csi.detector import CsiDetector, shipped_model

CsiDetector("intel5300", shipped_model("intel5300"))
print(*sys.modules)
"""


def frames_of(log):
    return Framer().feed(Intel5300Decoder().feed(log))


def simulated(*parts):
    return frames_of(csi(*parts))


def real(name):
    path = DATA / "csi" / "falls5300" / f"{name}.dat"
    return frames_of(path.read_bytes())


def lose(frames, gap):
    frames.csi[gap] = 0
    frames.kind[gap] = MISSING


def findings_of(kind, frames):
    findings = activity_detector(MODEL).feed(frames)
    return [finding for finding in findings if isinstance(finding, kind)]


def test_a_fall_is_reported_once_and_soon():
    (fall,) = findings_of(Fall, simulated(("still", 8), ("fall", 20)))
    assert 9 < fall.t < 13
    assert fall.confidence >= 0.5


def rooms_with_a_fall(*parts):
    """In how many of 30 simulated rooms this scene is reported as a fall."""
    scenes = [frames_of(csi(*parts, seed=seed)) for seed in range(30)]
    return sum(bool(findings_of(Fall, frames)) for frames in scenes)


def test_most_falls_in_mid_walk_are_reported_and_few_walks_that_stop():
    assert rooms_with_a_fall(("walk", 8), ("fall", 6)) > 15
    assert rooms_with_a_fall(("walk", 8), ("still", 6)) <= 3


def test_a_second_fall_is_reported_too():
    once = simulated(("still", 8), ("fall", 5))
    twice = once.join([once, once[5 * FRAMES_PER_S :]])
    first, second = findings_of(Fall, twice)
    # The repeated frames keep their times.
    assert first.t == pytest.approx(second.t, abs=1)


def test_live_and_replay_find_the_same():
    frames = simulated(("still", 8), ("fall", 8), ("walk", 10), ("empty", 250))
    live_detector = activity_detector(MODEL)
    live = []
    for start in range(0, len(frames), HOP_FRAMES):
        live += live_detector.feed(frames[start : start + HOP_FRAMES])

    assert live == activity_detector(MODEL).feed(frames)
    assert any(isinstance(finding, Fall) for finding in live)
    assert any(isinstance(finding, Activity) for finding in live)
    hop_ends = frames.t[HOP_FRAMES - 1 :: HOP_FRAMES]
    for finding in live:
        assert isinstance(finding, Fall | Activity)
        assert finding.t in hop_ends


@pytest.mark.parametrize("action", ["empty", "still", "lying"])
def test_a_quiet_room_is_still_and_nothing_else(action):
    (finding,) = activity_detector(MODEL).feed(simulated((action, 60)))
    assert finding.state == "still"


@pytest.mark.parametrize("gap_s", [0, 0.5, 1.5, 3, 10])
@pytest.mark.parametrize("kind_after_gap", [1, 2])
def test_a_gap_or_a_change_of_channel_is_not_a_fall(gap_s, kind_after_gap):
    frames = simulated(("still", 30))
    start = 10 * FRAMES_PER_S
    stop = start + int(gap_s * FRAMES_PER_S)
    frames.kind[:start] = 1
    lose(frames, slice(start, stop))
    frames.kind[stop:] = kind_after_gap
    frames.csi[stop:] = frames.csi[stop:, ::-1, ::-1]  # a quite different profile
    assert not findings_of(Fall, frames)


@pytest.mark.parametrize(
    "gap_s", [(5, 8), (2, 8), (10, 12.5), (10, 14)], ids=lambda gap: f"{gap}"
)
def test_a_fall_is_reported_despite_a_gap_just_before_or_after(gap_s):
    frames = simulated(("still", 8), ("fall", 20))
    start, stop = (int(seconds * FRAMES_PER_S) for seconds in gap_s)
    lose(frames, slice(start, stop))
    assert len(findings_of(Fall, frames)) == 1


def test_a_falls_score_does_not_depend_on_where_the_hops_fall():
    rows = Changes().feed(simulated(("still", 8), ("fall", 10)))
    highest = []
    for offset in range(HOP_FRAMES):
        hops = Scorer(MODEL).feed(rows[offset : offset - HOP_FRAMES])
        highest.append(max(hop.fall_logit for hop in hops))
    assert np.ptp(highest) < 1e-3


def test_a_radio_that_dies_during_a_movement_is_not_a_fall():
    frames = simulated(("still", 8), ("walk", 20))
    lose(frames, slice(9 * FRAMES_PER_S, None))
    assert not findings_of(Fall, frames)


def test_an_unknown_method_is_refused():
    card = MODEL.card.model_copy(update={"method": "later"})
    with pytest.raises(HearthwatchError, match="no activity method 'later'"):
        activity_detector(Model(card, MODEL.content))


def test_running_loads_no_training_library():
    command = [sys.executable, "-c", PRINT_LOADED_MODULES]
    loaded = set(subprocess.check_output(command, text=True).split())
    assert "onnxruntime" in loaded
    assert not loaded & {"jax", "scipy", "sklearn", "onnx"}


# The model was trained on the clips below. They show that it and the code still match,
# and not how good it is.


@needs_data
@pytest.mark.parametrize(
    "lost",
    [
        pytest.param(slice(0), id="none"),
        pytest.param(slice(None, None, 2), id="every other"),
        pytest.param(slice(None, None, 5), id="every fifth"),
    ],
)
def test_a_real_fall_is_reported_with_packets_lost(lost):
    frames = real("bedroom/fall_p1_01")
    lose(frames, lost)
    assert len(findings_of(Fall, frames)) == 1


@needs_data
def test_real_falls_are_reported_with_no_pause_after_a_walk():
    caught = []
    for person in range(1, 5):
        walk = real(f"meeting/walk_p{person}_01")[: 8 * FRAMES_PER_S]
        for take in range(1, 6):
            fall = real(f"meeting/fall_p{person}_0{take}")
            speeds = Changes().feed(fall)[:, 0]
            peak = np.convolve(speeds, np.ones(FRAMES_PER_S), "same").argmax()
            start = (peak - 3) // HOP_FRAMES * HOP_FRAMES  # 0.15 to 0.6 s before it
            caught.append(bool(findings_of(Fall, walk.join([walk, fall[start:]]))))
    assert np.mean(caught) >= 0.8


@needs_data
@pytest.mark.parametrize("label", ["walk", "wave"])
def test_real_activities_are_named_without_flickering(label):
    final_states = []
    change_counts = []  # in a clip of 16 s
    for person in range(1, 5):
        for take in range(1, 6):
            frames = real(f"meeting/{label}_p{person}_0{take}")
            activities = findings_of(Activity, frames)
            final_states.append(activities[-1].state)
            change_counts.append(len(activities) - 1)
    assert final_states.count(label) >= 0.8 * len(final_states)
    assert np.mean(change_counts) < 1
