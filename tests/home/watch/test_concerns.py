"""What is noticed, and what ends a concern."""

import pytest

from hearthwatch.core.clock import HOUR_S
from hearthwatch.home.watch.concerns import Cause
from household import FLAT, Household


@pytest.mark.parametrize(
    ("room", "minutes"),
    [("bathroom", 45), ("kitchen", 120), ("bedroom", 180), ("lounge", 210)],
)
def test_safe_limits_from_the_first_hour(room, minutes):
    home = Household()
    home.potter(room)
    assert home.minutes_to_alarm() == minutes
    assert home.questions[0] < home.alarms[0].alarm_at
    assert home.alarms[0].cause is Cause.STILL
    assert home.alarms[0].usual_s is None


@pytest.mark.parametrize("hold_s", [0, 90])
@pytest.mark.parametrize("stirs_in", ["bathroom", "kitchen", "lounge"])
def test_a_twitch_or_a_blip_is_no_proof(stirs_in, hold_s):
    home = Household()
    home.hold_s = hold_s
    home.potter(stirs_in, 12)
    home.potter("bathroom", 12)
    for _ in range(48):
        home.wait(minutes=10)
        home.stir(stirs_in)
    assert len(home.alarms) == 1
    assert home.watch.concern is not None


def test_a_cat_is_no_proof():
    home = Household()
    home.potter("bathroom")
    for _ in range(6):
        home.wait(minutes=10)
        for room in ("lounge", "bathroom", "kitchen"):
            home.stir(room, 6)
            home.wait(20)
    assert home.alarms[0].cause is Cause.ONLY_STIRRING


def test_a_fan_that_starts_elsewhere_is_no_proof():
    home = Household()
    home.potter("bathroom")
    home.wait(minutes=5)
    home.stir("lounge", 3 * HOUR_S)
    assert home.alarms[0].alarm_at < HOUR_S
    assert home.watch.concern is not None


def test_a_fan_in_the_same_room_is_no_proof():
    home = Household()
    home.potter("kitchen")
    home.watch.motion("kitchen", True, home.now)
    assert home.minutes_to_alarm() <= 210
    assert home.watch.is_stuck("kitchen")
    assert not home.watch.is_stuck("hall")


def test_struggling_in_one_place():
    home = Household()
    home.potter("bathroom", 180)
    assert [alarm.cause for alarm in home.alarms] == [Cause.LONG_STAY]
    home.potter("lounge", 1)
    assert home.watch.concern is None


def test_a_dog_that_passes_for_a_person_is_found_out_within_a_day():
    home = Household()
    home.live(7)
    home.potter("bathroom")
    for _ in range(24):
        for room in ("lounge", "bedroom"):
            home.wait(minutes=28)
            home.potter(room, 2)
    assert [alarm.cause for alarm in home.alarms] == [Cause.NO_DAILY_LIFE]


def test_a_sleeper_is_not_asked_but_must_get_up():
    home = Household(hour=23)
    home.potter("bedroom")
    for _ in range(14):
        home.wait(hours=1)
        home.stir("bedroom")
    assert not home.questions
    assert [alarm.cause for alarm in home.alarms] == [Cause.NOT_UP]


def test_somebody_in_the_bathroom_at_night_is_asked():
    home = Household(hour=3)
    home.potter("bedroom", 1)
    home.stir("bathroom")
    assert home.minutes_to_alarm() == 45
    assert home.questions


@pytest.mark.parametrize(
    ("hour", "cause", "hours"), [(2, Cause.OUT_AT_NIGHT, 2), (10, Cause.NOT_BACK, 10)]
)
def test_not_coming_back(hour, cause, hours):
    home = Household(hour=hour)
    home.go_out()
    assert home.minutes_to_alarm() == pytest.approx(hours * 60, abs=1)
    assert home.alarms[0].cause is cause
    assert not home.questions
    home.use_door()
    assert home.watch.concern is None


@pytest.mark.parametrize(("minutes", "seconds_up"), [(30, 40), (70, 130)])
def test_getting_up_ends_a_concern_and_a_twitch_does_not(minutes, seconds_up):
    home = Household()
    home.potter("bathroom")
    home.wait(minutes=minutes)
    home.stir("bathroom")
    assert home.watch.concern is not None
    home.wait(minutes=4)
    home.stir("bathroom", seconds_up)
    assert home.watch.concern is None
    assert home.watch.is_up_since(home.now - 15)


def test_movement_before_a_fall_is_not_getting_up():
    home = Household()
    home.potter("kitchen")
    fell_at = home.now
    home.watch.note_fall(fell_at)
    home.wait(20)
    home.stir("kitchen")
    assert not home.watch.is_up_since(fell_at)


def test_an_answer_restarts_the_timers():
    home = Household()
    home.potter("bathroom")
    home.wait(minutes=30)
    home.watch.confirmed_well(home.now)
    answered_at = home.now
    assert home.watch.concern is None
    assert home.minutes_to_alarm() == 45
    assert home.questions[1] - answered_at >= 1800


def test_no_answer_brings_the_alarm_forward():
    home = Household()
    home.potter("bathroom")
    home.wait(minutes=30)
    home.watch.escalate(home.now)
    assert home.minutes_to_alarm() == 0


@pytest.mark.parametrize("dead", [["bathroom"], list(FLAT)])
def test_timers_go_on_when_the_sensor_dies_in_mid_movement(dead):
    home = Household()
    home.potter("bathroom")
    home.watch.motion("bathroom", True, home.now)
    for room in dead:
        home.watch.watched(room, False, home.now)
    assert home.minutes_to_alarm() == 45


@pytest.mark.parametrize(("dies_first", "minutes"), [(True, 210), (False, 45)])
def test_a_blind_room_counts_only_if_they_could_have_gone_there(dies_first, minutes):
    home = Household()
    home.watch.watched("lounge", not dies_first, home.now)
    home.potter("bathroom")
    home.wait(minutes=5)
    home.watch.watched("lounge", False, home.now)
    assert home.minutes_to_alarm() == minutes - 5


@pytest.mark.parametrize("step_s", [-HOUR_S, HOUR_S, 13 * HOUR_S])
def test_a_step_of_the_calendar_changes_no_duration(step_s):
    home = Household()
    home.potter("kitchen")
    home.wait(minutes=10)
    home.calendar_offset_s += step_s
    assert home.minutes_to_alarm() == 110


def test_a_restart_loses_no_time_and_no_concern():
    home = Household()
    home.potter("bathroom")
    for _ in range(6):
        home.wait(minutes=10)
        home.restart()
    assert home.watch.whereabouts.room == "bathroom"
    assert [alarm.alarm_at - alarm.since for alarm in home.alarms] == [45 * 60]
    home.potter("lounge")
    assert home.watch.concern is None


def test_a_restart_without_the_room_that_they_were_in():
    home = Household()
    home.potter("kitchen")
    home.rooms = {name: FLAT[name] for name in FLAT if name != "kitchen"}
    home.restart()
    assert home.minutes_to_alarm() <= 480
