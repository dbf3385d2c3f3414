"""A help button whose flag never clears, from its MQTT messages to the carers."""

import json
import random

import pytest

from hearthwatch.core.events import AlertChanged, Notice
from hearthwatch.core.sensors import SensorId
from hearthwatch.sensors.devices.detector import DeviceDetector
from hearthwatch.sensors.devices.reader import Memory
from hearthwatch.sensors.devices.reports import Channel, TopicMessage
from hearthwatch.sensors.devices.settings import DeviceSettings
from house import HOUR, Flat


class StuckButton(Flat):
    """Its first press has been dealt with, and has left the flag on."""

    def __init__(self, **options):
        self.memory = Memory()
        super().__init__(inactivity={"enabled": False}, **options)
        self.battery = 90
        self.send()
        self.close_alarms("resolve")

    def restart(self, after=0):
        super().restart(after)
        settings = DeviceSettings(role="help_button", topic="zigbee2mqtt/button")
        self.detector = DeviceDetector(settings, self.memory)

    def send(self):
        """A press and a routine report are the same message."""
        payload = json.dumps({"sos": True, "battery": self.battery, "linkquality": 9})
        message = TopicMessage(Channel.STATE, payload)
        for finding in self.detector.handle_report(message, self.clock.now):
            self.home.handle_finding(SensorId("bathroom", "help_button"), finding)

    def close_alarms(self, answer="false_alarm"):
        """Wait a minute. Gives whether there was an alarm to close."""
        self.wait(60)
        has_alarm = self.alert_state("bathroom") == "alarm"
        if has_alarm:
            self.command(answer, room="bathroom")
        return has_alarm

    def report_after(self, gaps_s, answer="false_alarm"):
        """Gives the number of alarms."""
        alarms = 0
        for gap_s in gaps_s:
            self.wait(gap_s - 60)
            self.send()
            alarms += self.close_alarms(answer)
        return alarms

    def notices(self):
        return [each for each in self.events_of(Notice) if each.kind == "unsure_press"]


def irregular(count):
    rng = random.Random(1)
    return [rng.uniform(600, HOUR) for _ in range(count)]


def in_bed_beside_a_noisy_button():
    flat = StuckButton(hour=22)
    flat.move_about("bedroom", minutes=3)
    assert flat.report_after(irregular(10)) == 2
    return flat


@pytest.mark.parametrize("answer", ["resolve", "false_alarm"])
def test_every_press_of_a_day_raises_an_alarm(answer):
    flat = StuckButton(hour=8)
    assert flat.report_after([HOUR, 3 * HOUR, 900, 2 * HOUR, 1500], answer) == 5


def test_the_resident_is_asked_first():
    flat = StuckButton()
    flat.told()
    flat.send()
    assert flat.alert("bathroom").kind == "possible_help"
    flat.command("asked", room="bathroom")
    flat.move_about("lounge", minutes=1)
    assert flat.alert_state("bathroom") == "suspected"
    flat.switch("lounge", "ok_button", True)
    flat.wait(600)
    assert flat.told() == []


def test_it_reaches_carers_in_a_trial():
    flat = StuckButton(alerts={"trial_until": "2031-01-01"})
    flat.told()
    flat.send()
    flat.wait(20)
    assert flat.told() == [("first", "ALARM: possible call for help in bathroom")]


@pytest.mark.parametrize("answer", ["resolve", "false_alarm"])
def test_regular_reports_are_learnt_and_a_press_between_them_counts(answer):
    rng = random.Random(2)
    flat = StuckButton(hour=8)
    assert flat.report_after([HOUR] * 4, answer) == 4
    week = [rng.choice([1, 1, 1, 2]) * HOUR + rng.uniform(-15, 15) for _ in range(140)]
    assert flat.report_after(week) == 0
    flat.restart()
    assert flat.report_after([HOUR] * 3) == 0
    assert flat.notices() == []
    assert flat.report_after([1000]) == 1
    assert flat.report_after([HOUR - 1000, HOUR]) == 0


@pytest.mark.parametrize("press_s", [-65, -30, -1, 0, 1, 30, 65])
def test_a_press_counts_however_near_to_a_report_even_in_bed(press_s):
    flat = StuckButton(hour=20)
    flat.move_about("bedroom", minutes=3)
    flat.report_after([HOUR] * 6)
    flat.wait(HOUR - 60 + min(press_s, 0))
    flat.send()
    flat.wait(abs(press_s))
    flat.send()
    assert flat.close_alarms()


def test_a_report_may_be_several_messages():
    flat = StuckButton(hour=8)
    alarms = []
    for _ in range(12):
        for _ in range(3):
            flat.send()
            flat.wait(4)
        alarms.append(flat.close_alarms())
        flat.wait(HOUR - 72)
    assert not any(alarms[4:])


def test_irregular_reports_wake_carers_twice_and_are_then_told_quietly():
    flat = in_bed_beside_a_noisy_button()
    assert len(flat.notices()) == 8
    assert flat.notices()[0].kind.rules.loudness == "quiet"
    assert ("second", "Hearthwatch: a help button may be pressed") in flat.told()


def test_a_second_press_gets_through_in_the_night():
    flat = in_bed_beside_a_noisy_button()
    flat.wait(600)
    flat.send()
    flat.wait(3)
    flat.send()
    assert flat.close_alarms()


@pytest.mark.parametrize("room", ["bedroom", "bathroom"])
def test_one_press_gets_through_in_the_night_if_they_have_just_moved(room):
    flat = in_bed_beside_a_noisy_button()
    flat.wait(600)
    flat.stir(room)
    flat.send()
    assert flat.close_alarms()


def test_reports_with_new_readings_stop_sounding_by_day_too():
    flat = StuckButton(hour=8)
    alarms = 0
    for gap_s in irregular(10):
        flat.battery -= 1
        alarms += flat.report_after([gap_s])
    assert alarms == 2
    assert len(flat.notices()) == 8
    assert flat.report_after([700]) == 1


def test_false_alarms_are_forgotten_after_a_day_without_a_message():
    flat = in_bed_beside_a_noisy_button()
    assert flat.report_after([47 * HOUR]) == 1


def test_one_press_is_one_alert():
    flat = StuckButton()
    for _ in range(30):
        flat.send()
        flat.wait(5)
    assert len({each.alert.id for each in flat.events_of(AlertChanged)}) == 2
