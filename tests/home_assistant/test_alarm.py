"""The blueprint that sounds an alarm on a carer's phone."""

import json

import pytest

from home_assistant.assistant import eventually, needs_assistant
from home_assistant.homes import NO_GRACE, fall_in
from home_assistant.phone import Phone
from parts import Subscriber, until

pytestmark = needs_assistant

ALERT = "sensor.bedroom_alert"
FALL_TITLE = "Fall alarm: bedroom"
TEST_TITLE = "Test alarm: home"


@pytest.fixture
def watch(tmp_path, assistant, start_home, phone):
    """Starts a home whose alarms go to the phone."""

    def start(alert_settings="", room="bedroom"):
        # In single quotes, so that the room's name may have double ones.
        sensor = f"[rooms.'{room}'.csi]\nsource = 'fifo://{tmp_path}/bedroom'\n"
        home = start_home(sensor + NO_GRACE + alert_settings)
        home.automation = assistant.automate(
            "fall_alarm", phone=phone.device, base_topic=home.base
        )
        return home

    return start


@pytest.fixture
def final_titles(assistant, phone):
    """Returns the phone's titles, once no more can be on their way.

    A test alarm queues behind whatever came before it, so one is sent as a marker.
    """

    def titles(home):
        tests_before = phone.titles.count(TEST_TITLE)
        home.press("home_test_alarm")
        eventually(lambda: phone.titles.count(TEST_TITLE) > tests_before, TEST_TITLE)
        home.press("home_resolve")
        home.expect("sensor.home_alert", "clear")
        assistant.expect(home.automation, "on", current=0)
        return [title for title in phone.titles if title != TEST_TITLE]

    return titles


def alert_id(notification):
    return notification["data"]["tag"].removeprefix("hearthwatch-")


def test_each_fall_sounds_once_and_its_button_acknowledges_it_alone(
    tmp_path, watch, phone, final_titles
):
    home = watch()
    fall_in(tmp_path / "bedroom")
    first = phone.notification(1)
    assert first["data"]["push"]["sound"]["critical"] == 1
    assert first["data"]["channel"] == "alarm_stream"
    assert first["data"]["priority"] == "high"
    fall_in(tmp_path / "bedroom")
    second = phone.notification(2)
    home.expect(ALERT, "alarm", id=alert_id(second))

    phone.tap(second)
    home.expect(ALERT, "alarm", id=alert_id(first))
    assert final_titles(home) == [FALL_TITLE, FALL_TITLE]

    home.press("bedroom_resolve")
    home.expect(ALERT, "acknowledged", id=alert_id(second))
    home.press("bedroom_resolve")
    home.expect(ALERT, "clear")
    fall_in(tmp_path / "bedroom")
    third = phone.notification(4)  # number 3 was the marker
    phone.tap(first)
    home.daemon.expect_log("no longer open")
    home.expect(ALERT, "alarm", id=alert_id(third))


def test_no_alarm_is_lost_behind_a_newer_one(
    tmp_path, assistant, broker, watch, phone, final_titles, keep
):
    home = watch()
    assistant.stop()
    daemon = keep(Subscriber(broker.port, f"{home.base}/bedroom/alert"))
    daemon.base = home.base
    daemon.publish("bedroom/command", "help")
    help_id = daemon.alert("bedroom", "alarm")["id"]
    fall_in(tmp_path / "bedroom")
    daemon.expect_part("bedroom/alert", '{"state": "alarm", "kind": "fall"')
    assistant.start()
    assert final_titles(home) == [FALL_TITLE, "Call for help: bedroom"]
    assert [each["id"] for each in home.expect(ALERT, "alarm")["others"]] == [help_id]

    home.press("bedroom_false_alarm")
    home.expect(ALERT, "alarm", id=help_id, others=[])
    assert len(final_titles(home)) == 2


def test_an_unresolved_alarm_sounds_again_on_every_phone(
    tmp_path, assistant, watch, phone, keep
):
    home = watch("unresolved_minutes = 0.02")
    other_phone = keep(Phone(assistant))
    assistant.automate("fall_alarm", phone=other_phone.device, base_topic=home.base)
    fall_in(tmp_path / "bedroom")
    first = phone.notification(1)
    other_phone.tap(other_phone.notification(1))
    for repeat in phone.notification(2), other_phone.notification(2):
        assert alert_id(repeat) == alert_id(first)
        assert "still not resolved" in repeat["message"]
    home.expect(ALERT, "alarm", by=other_phone.name)


def test_an_alarm_sounds_once_through_restarts(
    tmp_path, assistant, broker, watch, phone, final_titles, keep
):
    home = watch()
    other_phone = keep(Phone(assistant))
    assistant.stop()
    alerts = keep(Subscriber(broker.port, f"{home.base}/bedroom/alert"))
    fall_in(tmp_path / "bedroom")
    until(lambda: any('"alarm"' in message.text for message in alerts.messages))
    assistant.start()
    assert final_titles(home) == [FALL_TITLE]

    # A power cut: nothing stops cleanly, the broker forgets everything, and Home
    # Assistant is the first to be back.
    assistant.automate(
        "daemon_offline",
        daemon=home["binary_sensor.home_daemon"],
        phone=other_phone.device,
        patience={"seconds": 1},
    )
    for part in assistant, broker, home.daemon:
        part.close()
    assistant.start()
    assert other_phone.notification(1)["title"] == "Hearthwatch is offline"
    broker.start()
    home.daemon.start()
    home.expect(ALERT, "alarm", id=alert_id(phone.notification(1)))
    assert final_titles(home) == [FALL_TITLE]

    broker.close()
    home.expect(ALERT, "unavailable")
    broker.start()
    home.expect(ALERT, "alarm")
    assert final_titles(home) == [FALL_TITLE]
    fall_in(tmp_path / "bedroom")
    assert phone.notification(5)["title"] == FALL_TITLE  # after three markers


def test_a_trial_is_shown_and_sounds_only_tests(tmp_path, watch, final_titles):
    home = watch("trial_until = 2999-01-01")
    home.expect("binary_sensor.home_trial_mode", "on")
    home.expect_part("sensor.home_warnings", "trial mode")
    fall_in(tmp_path / "bedroom")
    home.expect(ALERT, "alarm", trial=True)
    assert final_titles(home) == []


@pytest.mark.parametrize(
    ("room", "slug"), [("1.50", "1_50"), ('明 "{{ 1 }}" é', "ming_1_e")]
)
def test_a_name_stays_text(watch, phone, room, slug):
    home = watch(room=room)
    home.press(f"{slug}_test_alarm")
    notification = phone.notification(1)
    assert notification["title"] == f"Test alarm: {room}"
    phone.tap(notification)
    assert room in home.expect(f"sensor.{slug}_alert", "acknowledged")["friendly_name"]


def test_the_phone_sounds_for_a_home_that_was_never_discovered(assistant, phone):
    assistant.automate("fall_alarm", phone=phone.device, base_topic="not/discovered")
    alarm = {
        "state": "alarm",
        "kind": "inactivity",
        "id": "1e5",  # a template must not take it for a number
        "since": "2027-01-02T03:04:05+00:00",
        "rings": 1,
        "reason": "detected",
        "trial": False,
    }
    topic = "not/discovered/home/alert"
    assistant.call("mqtt.publish", topic=topic, payload=json.dumps(alarm), retain=True)
    notification = phone.notification(1)
    assert notification["title"] == "Inactivity alarm: home"
    assert notification["message"] == (
        "Somebody may need help. It began on Saturday at 03:04."
    )


@pytest.mark.parametrize(
    ("kind", "why", "title", "opening"),
    [
        ("help", None, "Call for help: hall", "Somebody has called for help."),
        (
            "absence",
            "out for 3 hours",
            "Not back home: hall",
            "The resident went out and has not come back. Out for 3 hours.",
        ),
        (
            "inactivity",
            "in the TV {{ 1 }} room for 40 minutes",
            "Inactivity alarm: hall",
            "Somebody may need help. In the TV {{ 1 }} room for 40 minutes.",
        ),
    ],
)
def test_the_phone_says_what_and_why(
    assistant, scripted_home, phone, kind, why, title, opening
):
    home = scripted_home("hall")
    assistant.automate("fall_alarm", phone=phone.device, base_topic=home.base)
    home.suspect("hall", state="alarm", kind=kind, why=why)
    notification = phone.notification(1)
    assert notification["title"] == title
    start = "The alert was raised" if why else "It began"
    assert notification["message"] == f"{opening} {start} on Saturday at 03:04."


def test_phones_see_who_is_going_and_can_close_and_reopen(
    tmp_path, assistant, watch, phone, keep
):
    home = watch()
    annas = keep(Phone(assistant))
    assistant.automate(
        "fall_alarm", phone=annas.device, base_topic=home.base, carer="Anna"
    )
    fall_in(tmp_path / "bedroom")
    alarm = annas.notification(1)
    annas.tap(alarm, "There in 30 min")
    news = phone.expect_news("Anna has answered the alarm, and expects to be there by")
    assert news["title"] == "Anna is on it: bedroom"
    assert alert_id(news) == alert_id(alarm)
    assert "push" not in news["data"]

    phone.tap(news, "False alarm")
    end = annas.expect_news(f"{phone.name} says that it was a false alarm.")
    annas.tap(end, "Reopen")
    assert "has been reopened" in phone.notification(2)["message"]

    phone.tap(news, "Dealt with")
    home.daemon.expect_log("has sounded again")
    home.expect(ALERT, "alarm", id=alert_id(alarm), by="Anna")


def test_a_button_for_another_phone_home_or_command_does_nothing(
    assistant, scripted_home, phone
):
    home = scripted_home("hall")
    assistant.automate("fall_alarm", phone=phone.device, base_topic=home.base)
    for action in (
        f"HEARTHWATCH/another/on_it/1/1e5/{home.base}/hall",
        f"HEARTHWATCH/{phone.device}/on_it/1/1e5/another/hall",
        f"HEARTHWATCH/{phone.device}/away/1/1e5/{home.base}/hall",
        f"HEARTHWATCH/{phone.device}/on_it/1/1e5/{home.base}/hall",
    ):
        phone.tap({"data": {"actions": [{"action": action, "title": "I am on it"}]}})
    home.expect_commands("hall", "acknowledge")
    assert home.commands("hall") == [
        {"command": "acknowledge", "id": "1e5", "rings": 1, "by": phone.name}
    ]
