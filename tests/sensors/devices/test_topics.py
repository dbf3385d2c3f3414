"""What MQTT messages mean. The JSON payloads are those that Zigbee2MQTT documents."""

import asyncio
import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from hearthwatch.core.clock import DAY_S, HOUR_S, MINUTE_S
from hearthwatch.core.roles import Role

ROUTINE = {"battery": 90, "linkquality": 120}
# The role, the field, its values for off and on, and the finding.
STATES = [
    ("motion", "occupancy", False, True, "Motion True"),
    ("motion", "motion", False, True, "Motion True"),
    ("motion", "motion_state", "static", "large", "Motion True"),
    ("door", "contact", True, False, "Door True"),
    ("help_button", "sos", False, True, "HelpButton"),
    ("help_button", "emergency", False, True, "HelpButton"),
    ("help_button", "alarm", False, True, "HelpButton"),
    ("fall", "fall_down_status", "maybe_fall", "fall", "Fall"),
    ("fall", "fall_status", "normal", "fall_alarm", "Fall"),
    ("fall", "status", "on_the_bed", "falling", "Fall"),
]
each_state = pytest.mark.parametrize(("role", "field", "off", "on", "finding"), STATES)
reusing_fixtures = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])


def repeat(role):
    """What a live message gives whose "on" is no change."""
    return ["HelpFlagRepeated"] if role == "help_button" else []


@each_state
def test_a_change_counts_and_a_repeat_does_not(device, role, field, off, on, finding):
    sensor = device(role)
    assert sensor.publish(ROUTINE | {field: on}) == [finding]
    assert sensor.publish(ROUTINE | {field: on, "battery": 89}) == repeat(role)
    assert sensor.publish(ROUTINE | {field: on, "illuminance": 3}) == repeat(role)
    assert finding not in sensor.publish(ROUTINE | {field: off})
    assert sensor.publish(ROUTINE | {field: on}) == [finding]
    assert sensor.problem is None


@each_state
def test_a_retained_on_is_no_news(device, role, field, off, on, finding):
    sensor = device(role)
    assert sensor.publish(ROUTINE | {field: on}, retained=True) == []
    assert sensor.publish(ROUTINE | {field: on, "battery": 89}) == repeat(role)
    assert sensor.runner.warnings() == []
    sensor.publish(ROUTINE | {field: off})
    assert sensor.publish(ROUTINE | {field: on}) == [finding]


@each_state
def test_the_cache_at_start_up_is_no_news(device, role, field, off, on, finding):
    sensor = device(role)
    sensor.bridge({"state": "offline"}, retained=True)
    for _ in range(2):  # the second time, it comes back without having left
        sensor.bridge({"state": "online"})
        assert sensor.publish(ROUTINE | {field: on}) == []

    sensor.publish(ROUTINE | {field: off})
    sensor.bridge({"state": "online"})
    assert sensor.publish(ROUTINE | {field: on}) == [finding]


@pytest.mark.parametrize(
    ("off", "on"),
    [("OFF", "ON"), ("false", "true"), ("0", "1"), ("closed", "open\n")],
)
def test_plain_payloads(device, off, on):
    door = device("door")
    assert door.publish(off) == []
    assert door.publish(on) == ["Door True"]
    assert door.publish(off) == ["Door False"]


def test_each_plain_on_is_a_press_unless_retained(device):
    button = device("ok_button")
    assert button.publish("ON", retained=True) == []
    assert button.publish("ON") == ["OkButton"]
    assert button.publish("ON") == ["OkButton"]


@pytest.mark.parametrize("action", ["single", "emergency", "sos", "short_release"])
def test_each_action_is_one_press(device, action):
    button = device("help_button")
    assert button.publish(ROUTINE | {"action": action}, retained=True) == []
    for _ in range(2):
        assert button.publish(ROUTINE | {"action": action}) == ["HelpButton"]
    for after in {"action": ""}, {"action": None}, {}, {"action": "release"}:
        assert button.publish(ROUTINE | after) == []
        assert button.problem is None


def test_a_call_for_help_is_never_an_ok_and_nor_is_a_cached_flag(device):
    assert device("ok_button").publish({"action": "emergency"}) == []
    assert device("ok_button", field="ok").publish(ROUTINE | {"ok": True}) == []


def test_a_help_flag_that_never_clears_is_passed_on_and_shown(device):
    report = ROUTINE | {"sos": True}
    button = device("help_button")
    assert button.publish(report) == ["HelpButton"]
    assert button.publish(report) == ["HelpFlagRepeated"]
    button.wait(HOUR_S)
    assert "keeps saying that it is on" in button.runner.warnings()[0]

    asyncio.run(button.runner.save_state())
    button = device("help_button")
    assert button.publish(report) == ["HelpFlagRepeated"]
    button.publish(ROUTINE | {"sos": False})
    assert button.publish(report) == ["HelpButton"]


def test_a_help_flag_that_reports_leave_out_is_a_press_each_time(device):
    button = device("help_button")
    for _ in range(3):
        assert button.publish(ROUTINE | {"sos": True}) == ["HelpButton"]
        assert button.publish(ROUTINE) == []
        button.wait(HOUR_S)
    assert button.runner.warnings() == []


def test_retained_presence_counts_and_is_unknown_after_an_outage(device):
    radar = device("presence")
    assert radar.publish({"presence": True}, retained=True) == ["Presence True"]
    assert radar.publish({"presence": False}) == ["Presence False"]
    assert radar.availability("offline") == ["Presence None"]


def test_the_settings_choose_a_field_its_values_and_its_sense(device):
    door = device("door", field="inputs.front", invert=True)
    assert door.publish({"inputs": {"front": 0}}) == ["Door True"]
    assert device("door", invert=True).publish({"contact": True}) == ["Door True"]
    remote = device("ok_button", on_values=["Double"])
    assert remote.publish({"action": "single"}) == []
    assert remote.publish({"action": "double"}) == ["OkButton"]
    field_alone = device("door", topic="zigbee2mqtt/door/contact")
    assert field_alone.publish("false") == ["Door True"]


@pytest.mark.parametrize(
    ("payload", "cause"),
    [
        ("banana", "'banana'"),
        ('{"occupancy": tr', "not valid JSON"),
        ({"occupancy": "maybe"}, "'maybe'"),
        (ROUTINE | {"temperature": 20}, "but 'temperature'"),
        (b"\xff\xfe", "neither on nor off"),
        pytest.param("x" * 100_000, "too large", id="large"),
        pytest.param("\0" * 3000, "too large", id="large when escaped"),
        pytest.param("[" * 5000, "neither on nor off", id="deep"),
    ],
)
def test_what_cannot_be_understood_is_a_problem(device, payload, cause):
    sensor = device("motion")
    assert sensor.publish(payload) == []
    assert cause in sensor.problem
    assert sensor.publish({"occupancy": True}) == ["Motion True"]
    assert sensor.problem is None


def test_a_button_with_only_strange_fields_is_shown_until_it_is_pressed(device):
    button = device("help_button")
    button.publish(ROUTINE | {"mode": "event"})
    assert button.problem is None
    assert "'mode'" in button.runner.warnings()[0]
    button.publish(ROUTINE | {"mode": "event", "action": "single"})
    assert button.runner.warnings() == []


@pytest.mark.parametrize("form", [str, lambda word: {"state": word}])
@pytest.mark.parametrize("channel", ["availability", "bridge"])
def test_offline_is_a_problem_that_does_not_stop_a_call_for_help(device, form, channel):
    button = device("help_button")
    announce = getattr(button, channel)
    announce(form("offline"), retained=True)
    assert "is offline" in button.problem
    assert button.publish(ROUTINE | {"sos": True}) == ["HelpButton"]
    announce(form("online"))
    assert button.problem is None


def test_motion_is_off_when_idle_and_ends_if_the_sensor_dies(device):
    sensor = device("motion")
    assert sensor.first_findings == ["Motion False"]
    assert sensor.problem is None
    sensor.publish(ROUTINE | {"occupancy": True})
    assert sensor.wait(29 * MINUTE_S) == []
    assert sensor.wait(2 * MINUTE_S) == ["Motion False"]
    assert sensor.publish(ROUTINE | {"occupancy": True}) == []


def test_a_topic_that_is_never_heard_warns_and_then_goes_offline(device):
    button = device("help_button")
    button.bridge("online", retained=True)
    assert "nothing has ever been heard" in button.runner.warnings()[0]
    button.wait(26 * HOUR_S)
    assert "nothing has ever been heard" in button.problem
    assert button.publish({"action": "single"}) == ["HelpButton"]
    assert button.problem is None
    assert button.runner.warnings() == []


@pytest.mark.parametrize(
    ("role", "options", "is_supervised", "hours"),
    [
        ("motion", {}, False, 48),
        ("motion", {}, True, 14 * 24),
        ("help_button", {}, False, 7 * 24),
        ("help_button", {"max_silence_hours": 2}, True, 2),
    ],
)
def test_silence_has_a_limit(device, role, options, is_supervised, hours):
    sensor = device(role, **options)
    if is_supervised:
        sensor.availability("online", retained=True)
    sensor.publish(ROUTINE)
    sensor.wait(hours * HOUR_S - 10)
    sensor.publish(ROUTINE, retained=True)
    assert sensor.problem is None
    sensor.wait(20)
    assert f"silent for over {hours} hours" in sensor.problem
    sensor.publish(ROUTINE)
    assert sensor.problem is None


async def test_a_restart_forgets_neither_a_device_nor_its_silence(device):
    before = device("motion")
    before.publish({"occupancy": False})
    before.wait(1.5 * DAY_S)
    await before.runner.save_state()

    after = device("motion")
    assert after.runner.warnings() == []
    after.wait(0.6 * DAY_S)
    assert "silent" in after.problem
    assert device("motion", topic="mistyped").runner.warnings()


@pytest.mark.parametrize(
    "low", [{"battery": 9}, {"battery_low": True}, {"battery_state": "low"}]
)
def test_a_low_battery_is_a_warning(device, low):
    door = device("door")
    door.publish({"contact": True} | low)
    assert door.problem is None
    assert door.runner.warnings() == ["its battery is low: change it"]
    door.publish({"contact": True, "battery": 100, "battery_low": False})
    assert door.runner.warnings() == []


KEYS = st.sampled_from(["occupancy", "contact", "action", "sos", "state", "battery"])
VALUES = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | st.text(),
    lambda inner: st.lists(inner) | st.dictionaries(KEYS | st.text(), inner),
    max_leaves=5,
)
PAYLOADS = st.binary() | st.dictionaries(KEYS, VALUES).map(json.dumps)


@reusing_fixtures
@given(role=st.sampled_from(Role), payloads=st.lists(PAYLOADS, max_size=6))
def test_no_retained_payload_is_news_and_none_breaks_the_sensor(device, role, payloads):
    sensor = device(role.value)
    for payload in payloads:
        findings = sensor.publish(payload, retained=True)
        findings += sensor.availability(payload, retained=True)
        assert all(each.startswith(("Presence", "Door False")) for each in findings)
        assert "detector failed" not in (sensor.problem or "")
    assert sensor.runner.dropped == 0


@reusing_fixtures
@given(flags=st.lists(st.booleans(), max_size=12))
def test_falls_are_the_rising_edges_however_often_the_state_repeats(device, flags):
    radar = device("fall")
    was_on = False
    for is_on in flags:
        findings = radar.publish(ROUTINE | {"fall": is_on})
        assert findings == (["Fall"] if is_on and not was_on else [])
        was_on = is_on
