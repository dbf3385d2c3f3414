from functools import cache

import numpy as np
from hypothesis import given, settings

from csi_findings import findings_in, scene, states
from cutting import cuts, pieces
from hearthwatch.core.findings import Fall, Presence
from hearthwatch.sensors.csi.detector import CsiDetector, shipped_model
from hearthwatch.sensors.csi.sensor import CSI


def test_too_few_packets_are_never_an_empty_room():
    detector = CsiDetector("intel5300", None)
    findings = detector.feed(scene(("still", 200), rate=2))
    assert states(Presence, findings) == []
    assert "too few packets" in detector.blind


def test_without_a_model_no_fall_is_offered_and_nobody_is_nagged():
    detector = CsiDetector("esp32", None)
    assert Fall not in detector.provides
    assert detector.warnings() == []


def test_with_the_shipped_model_it_provides_all_that_wifi_can():
    """If the room cannot count on a steady walk, movement next door clears a fall."""
    detector = CsiDetector("intel5300", shipped_model("intel5300"))
    assert detector.provides == CSI.provides


@cache
def walk_and_fall():
    return scene(("walk", 6), ("fall", 50))


@settings(max_examples=10)
@given(cuts)
def test_batch_sizes_change_nothing(shares):
    detector = CsiDetector("intel5300", None)
    findings = []
    for piece in pieces(walk_and_fall(), shares):
        if len(piece):
            findings += detector.feed(piece)
    assert findings == findings_in(walk_and_fall())


def test_a_link_too_damaged_to_tell_a_fall_says_so():
    packets = scene(("still", 12))
    detector = CsiDetector("intel5300", shipped_model("intel5300"))
    detector.feed(packets)
    assert detector.warnings() == []

    damaged = packets.csi[::2]
    damaged *= np.random.default_rng(0).uniform(0, 2, damaged.shape)
    detector = CsiDetector("intel5300", shipped_model("intel5300"))
    detector.feed(packets)
    assert "damaged to tell a fall" in detector.warnings()[-1]
