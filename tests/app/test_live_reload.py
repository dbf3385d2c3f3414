"""Reloading the real daemon, by SIGHUP and as systemd does."""

import asyncio
import json
import signal
import tempfile
import time
from datetime import datetime
from pathlib import Path
from urllib.request import urlopen

import pytest

from hearthwatch.api.reload_socket import ask_for_reload
from hearthwatch.core.errors import HearthwatchError
from parts import Mosquitto, Subscriber, free_port, listening, pour, until
from scenes import csi, csi_room, fall

SUCCESS = "reloaded the settings"


@pytest.fixture
def runtime_dir(cleanup):
    """A folder whose path is short enough for a socket."""
    return Path(cleanup.enter_context(tempfile.TemporaryDirectory()))


def reload(daemon, text):
    count = daemon.log.count(SUCCESS)
    daemon.config.write_text(text)
    daemon.process.send_signal(signal.SIGHUP)
    until(lambda: daemon.log.count(SUCCESS) > count, what=SUCCESS)


def status(port):
    until(lambda: listening(port))
    with urlopen(f"http://127.0.0.1:{port}/api/state") as response:
        return json.load(response)


def test_an_open_alert_its_timer_and_its_sensor_carry_on(
    start, broker, mqtt, inbox, tmp_path
):
    alerts = "[alerts]\ngrace_seconds = 6\nrepeat_seconds = 1\n"
    daemon = start(alerts + csi_room(tmp_path), broker)
    with (tmp_path / "bedroom").open("wb") as radio:
        pour(radio, fall())
        suspected = mqtt.alert("bedroom", "suspected")
        availability = mqtt.texts("bedroom/csi/availability")
        time.sleep(3)  # so that a timer which started again would show
        settings = daemon.config.read_text()
        reload(daemon, settings + inbox.carer("new") + csi_room(tmp_path, "den"))
        pour(radio, csi(("lying", 1)))  # a FIFO that had been closed would raise
        alarm = mqtt.alert("bedroom", "alarm")
        assert mqtt.texts("bedroom/csi/availability") == availability

    assert alarm["id"] == suspected["id"]
    until(lambda: len(mqtt.events("bedroom", "alert")) == 2)
    raised, sounded = (
        datetime.fromisoformat(event["time"])
        for event in mqtt.events("bedroom", "alert")
    )
    assert 5.9 < (sounded - raised).total_seconds() < 8.9
    assert until(inbox.titles)[0] == "ALARM: fall in bedroom"
    assert "offline" not in mqtt.texts("status")
    # The new room is watched, and takes commands.
    mqtt.expect("den/csi/availability", "offline")
    mqtt.publish("den/command", "test")
    mqtt.alert("den", "alarm")


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("source", "sorce", "did you mean 'source'"),
        ("source", 'model = "nowhere"\nsource', "has no card.json"),
        ('"state"', '"elsewhere"', "a new state_dir needs a restart"),
    ],
)
def test_bad_settings_leave_the_old_ones_running_and_say_why(
    start, broker, mqtt, tmp_path, runtime_dir, old, new, cause
):
    systemd = {"RUNTIME_DIRECTORY": str(runtime_dir)}
    daemon = start(csi_room(tmp_path), broker, systemd)
    settings = daemon.config.read_text()
    daemon.config.write_text(settings.replace(old, new, 1))
    with pytest.raises(HearthwatchError, match=cause):
        asyncio.run(ask_for_reload(runtime_dir))
    assert cause in daemon.log
    until(lambda: cause in (mqtt.latest("home/warnings") or ""))
    (tmp_path / "bedroom").write_bytes(fall())
    mqtt.alert("bedroom", "suspected")

    daemon.config.write_text(settings)
    asyncio.run(ask_for_reload(runtime_dir))
    until(lambda: cause not in mqtt.latest("home/warnings"))


def test_what_is_removed_is_cleared_and_a_second_radio_gets_its_own_topics(
    start, broker, mqtt, tmp_path
):
    rooms = csi_room(tmp_path) + csi_room(tmp_path, "den")
    daemon = start(rooms, broker)
    mqtt.expect("den/csi/availability", "offline")
    two_radios = (
        f'[[rooms.bedroom.csi]]\nsource = "fifo://{tmp_path}/bedroom"\n'
        f'[[rooms.bedroom.csi]]\nsource = "fifo://{tmp_path}/bed"\nname = "bed"\n'
    )
    reload(daemon, daemon.config.read_text().replace(rooms, two_radios))
    mqtt.expect("den/csi/availability", "")
    mqtt.expect("den/alert", "")

    with (tmp_path / "bedroom").open("wb") as one, (tmp_path / "bed").open("wb") as two:
        pour(one, fall())
        pour(two, fall())
        mqtt.expect("bedroom/bed/availability", "online")

        def both_have_read_it():
            [room] = status(daemon.web_port)["rooms"]
            return all(sensor["samples"] > 340 for sensor in room["sensors"])

        until(both_have_read_it)
        assert len(status(daemon.web_port)["alerts"]) == 1
        until(lambda: len(list(daemon.state.glob("falls/*.dat"))) == 2)


def test_the_broker_and_the_page_can_move(start, broker, mqtt, keep, tmp_path):
    daemon = start(csi_room(tmp_path), broker)
    mqtt.expect("status", "online")
    mqtt.publish("bedroom/command", "test")
    alarm = mqtt.alert("bedroom", "alarm")

    new_broker = keep(Mosquitto(tmp_path))
    new_mqtt = keep(Subscriber(new_broker.port))
    new_port = free_port()
    settings = daemon.config.read_text()
    settings = settings.replace(
        f"port = {broker.port}\n", f"port = {new_broker.port}\n"
    )
    reload(
        daemon, settings.replace(f"port = {daemon.web_port}\n", f"port = {new_port}\n")
    )

    mqtt.expect("status", "offline")
    assert new_mqtt.alert("bedroom", "alarm") == alarm
    assert status(new_port)["alerts"][0]["id"] == alarm["id"]
    assert not listening(daemon.web_port)
    new_mqtt.publish("bedroom/command", "resolve")
    new_mqtt.alert("bedroom", "clear")
