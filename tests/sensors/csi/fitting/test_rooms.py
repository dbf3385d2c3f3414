"""Fitting the shipped model to simulated rooms, whose seeds were picked to need it."""

from csi_findings import scene
from hearthwatch.core.findings import Fall
from hearthwatch.core.pipeline import FallVerdict, detect
from hearthwatch.sensors.csi.detector import CsiDetector, shipped_model
from hearthwatch.sensors.csi.fitting.recordings import adapt_model

MODEL = shipped_model("intel5300")
FALL = ("still", 8), ("fall", 7)
FEW_STEPS = ("still", 6), ("walk", 3), ("still", 10)


def falls_in(packets, detector):
    return [each for each in detect(detector, packets) if isinstance(each, Fall)]


def test_a_faint_fall_is_caught_once_the_room_has_been_lived_in():
    faint_fall = scene(*FALL, seed=6)
    assert not falls_in(faint_fall, CsiDetector("intel5300", MODEL))

    life = scene(("walk", 60), ("sit_down", 8), seed=6)
    adapted = adapt_model(MODEL, [[life]] * 5)
    assert adapted.warnings == []
    assert falls_in(faint_fall, CsiDetector("intel5300", adapted.model))
    assert not falls_in(life, CsiDetector("intel5300", adapted.model))


def test_faint_falls_among_the_recordings_teach_nothing():
    faint_fall = scene(*FALL, seed=13)
    adapted = adapt_model(MODEL, [[faint_fall]] * 6)
    assert "movements left out as too like a fall: 6" in adapted.warnings
    assert falls_in(faint_fall, CsiDetector("intel5300", adapted.model))


def test_steps_that_carers_call_false_alarms_stop_being_falls():
    steps = scene(*FEW_STEPS, seed=7)
    memory = None
    reported = []
    for _ in range(4):
        detector = CsiDetector("intel5300", MODEL, memory)
        falls = falls_in(steps, detector)
        for fall in falls:
            detector.handle_verdict(FallVerdict.FALSE_ALARM, fall)
        reported.append(len(falls))
        memory = detector.fall_memory
    assert reported[0] == 1
    assert reported[-1] == 0
    assert falls_in(scene(*FALL, seed=7), CsiDetector("intel5300", MODEL, memory))
