"""What an entity's states mean, in orders that are hard to get from the real thing."""

from datetime import UTC, datetime

import pytest


def stamp(t):
    return datetime.fromtimestamp(t, UTC).isoformat()


@pytest.mark.parametrize("role", ["motion", "door", "fall", "help_button", "ok_button"])
@pytest.mark.parametrize("outage", ["unavailable", "unknown"])
def test_a_state_that_is_found_or_restored_is_no_news(device, role, outage):
    sensor = device(role, entity="binary_sensor.it")
    assert sensor.set_state("on", initial=True) == []
    assert sensor.set_state(outage) == []
    assert f"binary_sensor.it is {outage}" in sensor.problem
    assert sensor.set_state("on") == []
    assert sensor.problem is None
    sensor.set_state("off")
    assert len(sensor.set_state("on")) == 1


@pytest.mark.parametrize(
    ("role", "findings"),
    [
        ("help_button", ["HelpButton"]),
        ("fall", ["Fall"]),
        ("ok_button", []),
        ("motion", []),
    ],
)
def test_only_an_emergency_counts_if_it_began_in_an_outage(device, role, findings):
    flag = device(role, entity="binary_sensor.it")
    flag.set_state("off", initial=True)
    flag.set_state("unavailable")
    assert flag.set_state("on") == findings

    event = device(role, entity="event.it")
    event.set_state(stamp(100), "detected", changed_at=100, initial=True)
    event.link.lost("it is restarting")
    found = event.set_state(stamp(200), "detected", 200, initial=True)
    assert found == (["Motion False"] if role == "motion" else findings)


def test_a_help_button_that_stays_on_is_offline(device):
    button = device("help_button", entity="binary_sensor.it")
    button.set_state("off", initial=True)
    assert button.set_state("on") == ["HelpButton"]
    button.wait(1800)
    assert "until it turns off" in button.problem
    button.set_state("off")
    assert button.problem is None


def test_the_press_that_wakes_an_unavailable_button_counts(device):
    button = device("help_button", entity="event.it")
    button.set_state("unavailable", initial=True)
    assert button.set_state(stamp(100), "single", changed_at=100) == ["HelpButton"]
    button.set_state("unavailable")
    assert button.set_state(stamp(100), "single", changed_at=101) == []
    # After a crash, Home Assistant may restore a still earlier press.
    assert button.set_state(stamp(50), "single", changed_at=200) == []


def test_a_motion_event_ends_by_itself(device):
    camera = device("motion", entity="event.it")
    camera.set_state("unknown", initial=True)
    assert camera.set_state(stamp(100), "motion", changed_at=100) == ["Motion True"]
    assert camera.wait(30) == ["Motion False"]


def test_a_sensor_of_actions_and_one_that_does_not_fit(device):
    button = device("ok_button", entity="sensor.it")
    button.set_state("", initial=True)
    assert button.set_state("single") == ["OkButton"]
    assert button.set_state("") == []
    assert button.set_state("21.5") == []
    assert "'21.5'" in button.problem
