import numpy as np
import pytest

from hearthwatch.app.sensor_runner import SensorRunner
from hearthwatch.core.findings import Fall, Motion
from hearthwatch.core.pipeline import Detector, Wire
from hearthwatch.core.sensors import SensorId
from hearthwatch.sensors.csi.formats import ESP32, INTEL5300, NEXMON
from hearthwatch.sensors.csi.sensor import CSI
from hearthwatch.sensors.sensor_type import SensorSetup
from scenes import CSI_RECORD_BYTES, csi, esp32_lines

PACKET_INTERVAL_S = 0.05


class Fragile(Detector):
    provides = frozenset({Fall})
    broken = True

    def feed(self, samples):
        if self.broken:
            raise RuntimeError
        return [Fall(samples.t[-1], 1)]


def test_a_detector_that_raises_shows_as_offline_and_heals_and_so_does_silence():
    now = 0.0
    found = []
    detector = Fragile()
    setup = SensorSetup(INTEL5300, lambda _: Wire(), lambda: detector)
    runner = SensorRunner(SensorId("den", "csi"), CSI, setup, ["test"], lambda: now)
    [inlet] = runner.inlets
    inlet.opened()
    inlet.receive(csi(("empty", 1)))
    assert runner.problem == "its detector failed: RuntimeError"

    detector.broken = False
    with runner.tapped(lambda batch: found.extend(batch.findings)):
        inlet.receive(csi(("empty", 2))[20 * CSI_RECORD_BYTES :])
    assert len(found) == 1
    now = 6
    runner.tick()
    assert runner.problem is None
    now = 11
    runner.tick()
    assert runner.problem == "no intel5300 data is arriving"


class Radio:
    """A running sensor, on a clock that the test turns."""

    def __init__(self, radio):
        self.now = 0.0
        setup = SensorSetup(radio, lambda _: Wire(), lambda: CSI.replay_detector(radio))
        sensor_id = SensorId("den", "csi")
        self.runner = SensorRunner(sensor_id, CSI, setup, ["test"], lambda: self.now)
        self.runner.inlets[0].opened()

    def problem_after(self, messages, interval_s):
        for message in messages:
            self.now += interval_s
            self.runner.inlets[0].receive(message)
            self.runner.tick()
        return self.runner.problem


def text_lines():
    return [line + b"\n" for line in esp32_lines(csi(("empty", 12)))]


def noise():
    """What a serial port gives at the wrong baud rate."""
    return [np.random.default_rng(seed).bytes(100) for seed in range(60)]


@pytest.mark.parametrize(
    ("radio", "make_messages"),
    [
        (INTEL5300, text_lines),
        (NEXMON, text_lines),
        (INTEL5300, noise),
        (ESP32, noise),
        (ESP32, lambda: [csi(("empty", 12))]),
    ],
)
def test_unreadable_data_is_not_called_silence(radio, make_messages):
    problem = Radio(radio).problem_after(make_messages(), 0.05)
    assert f"not readable as {radio.name}" in problem


def test_half_a_record_is_not_called_unreadable():
    problem = Radio(INTEL5300).problem_after([csi(("empty", 1))[:100], b"", b""], 2)
    assert problem == "no intel5300 data is arriving"


def test_a_radio_that_repeats_one_packet_is_offline_until_it_measures_again():
    lines = [line + b"\n" for line in esp32_lines(csi(("empty", 20)))]
    _, bracket, frozen_values = lines[59].partition(b"[")
    frozen = [line.partition(b"[")[0] + bracket + frozen_values for line in lines]
    radio = Radio(ESP32)
    assert radio.problem_after(lines[:60], 0.05) is None
    assert "repeats one packet" in radio.problem_after(frozen[60:300], 0.05)
    radio.problem_after(lines[300:], 0.05)
    assert "repeats" not in str(radio.runner.problem)
    radio.problem_after([b""], 1.5)  # the last packets may be held for so long
    assert radio.runner.sample_count > 155


def play(radio, log, can_wait=True):
    """Send it in real time. Returns each batch, with the time when it was processed."""
    batches = []
    packets = [
        log[start : start + CSI_RECORD_BYTES]
        for start in range(0, len(log), CSI_RECORD_BYTES)
    ]
    radio.now = -PACKET_INTERVAL_S
    with radio.runner.tapped(lambda each: batches.append((radio.now, each)), can_wait):
        radio.problem_after(packets, PACKET_INTERVAL_S)
    return batches


def delays_of(finding_type, batches):
    return [
        now - finding.t
        for now, batch in batches
        for finding in batch.findings
        if isinstance(finding, finding_type)
    ]


def test_a_quiet_room_is_processed_once_a_second_unless_somebody_watches_it():
    log = csi(("empty", 60))
    assert len(play(Radio(INTEL5300), log)) < 66
    assert len(play(Radio(INTEL5300), log, can_wait=False)) >= 120


@pytest.mark.parametrize("quiet_s", [20, 20.25, 20.5, 20.75])
def test_a_fall_in_a_quiet_room_is_not_held_back_and_motion_only_briefly(quiet_s):
    batches = play(Radio(INTEL5300), csi(("still", quiet_s), ("fall", 9), seed=1))
    [fall_delay_s] = delays_of(Fall, batches)
    assert fall_delay_s < PACKET_INTERVAL_S
    assert max(delays_of(Motion, batches)) < 0.7


def test_bytes_that_are_stamped_on_arrival_are_never_left_unread():
    class StampingWire(Wire):
        pass

    radio = Radio(INTEL5300)
    play(radio, csi(("empty", 1)))
    [inlet] = radio.runner.inlets
    radio.now = radio.runner.last_sample_at
    assert inlet.slack_s() > 0.5
    inlet.wire = StampingWire()
    assert inlet.slack_s() == 0
