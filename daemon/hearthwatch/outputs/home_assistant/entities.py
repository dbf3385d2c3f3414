"""The entities that Home Assistant gets, and how each reads our topics."""

from hearthwatch.core.alerts import AlertState
from hearthwatch.core.commands import Command
from hearthwatch.core.findings import Activity, Breathing, Fall, Finding, Walk
from hearthwatch.home.room import Room
from hearthwatch.outputs.home_assistant.options import (
    Entity,
    Options,
    Topics,
    choice_of,
    diagnostic,
    icon,
)
from hearthwatch.outputs.mqtt_payloads import to_json
from hearthwatch.sensors.ble.sensor import BLE
from hearthwatch.sensors.registry import SENSOR_TYPES

PULSE_S = 10  # how often the daemon says that it is online
MAX_STATE_LENGTH = 255  # Home Assistant's limit
MAX_REMEMBERED_ALARMS = 100
LAST_MOVEMENT_STEP_S = 600  # Home Assistant records every change

Entities = dict[str, Entity]  # by a key that is part of the entity's unique id


def home_entities(topics: Topics) -> Entities:
    return {
        **_alert_entities(topics),
        "daemon": _daemon(topics),
        "whereabouts": _whereabouts(topics),
        "last_movement": _last_movement(topics),
        "ok": _button(topics, Command.OK, "I am OK", "thumb-up-outline"),
        "help": _button(topics, Command.HELP, "Call for help", "lifebuoy"),
        "away": _away(topics),
        "warnings": _warnings(topics),
        "trial": _trial(topics),
        "notified": _alarm_memory(topics),
    }


def room_entities(topics: Topics, room: Room) -> Entities:
    has_beacons = any(sensor.kind == BLE.kind for sensor in room.sensors)
    # Events are always available, because to an automation a return from unavailable
    # looks like a new event.
    fall = topics.events("fall") | icon("account-alert")
    walk = topics.events("walk") | icon("shoe-print")
    return {
        **_alert_entities(topics),
        "occupancy": _occupancy(topics),
        "motion": _motion(topics, room),
        "activity": _activity(topics, room),
        "breathing": _breathing(topics, room),
        "person": _person(topics, room),
        "fall": Entity("event", "Fall", fall, room.can_tell(Fall)),
        "walk": Entity("event", "Walk", walk, room.can_tell(Walk)),
        "calibrate": _calibrate_button(topics, has_beacons),
        "calibration": _calibration(topics, has_beacons),
        **_health_entities(topics, room),
    }


def _alert_entities(topics: Topics) -> Entities:
    # The blueprints that ask the resident send the answers there. As a JSON string, a
    # room's name stays text in the template.
    command_topic = to_json(topics.topic("command"))
    attributes = f"dict(value_json, command_topic={command_topic}) | to_json"
    # It is always available: neither a dead sensor nor a dead daemon may hide an alert.
    alert = (
        topics.state("alert", "value_json.state")
        | topics.attributes("alert", attributes)
        | choice_of(*AlertState)
        | icon("alarm-light")
    )
    return {
        "alert": Entity("sensor", "Alert", alert),
        "acknowledge": _answer(topics, Command.ACKNOWLEDGE, "hand-back-right"),
        "false_alarm": _answer(topics, Command.FALSE_ALARM, "close-circle-outline"),
        "resolve": _answer(topics, Command.RESOLVE, "check-circle-outline"),
        "test": _button(topics, Command.TEST, "Test alarm", "bell-ring-outline"),
    }


def _answer(topics: Topics, command: Command, icon_name: str) -> Entity:
    """It answers only what Alert shows, so that no alarm is closed unseen."""
    payload = to_json({"command": command, "only_top": True})
    name = command.replace("_", " ").capitalize()
    return _button(topics, payload, name, icon_name)


def _button(topics: Topics, payload: str, name: str, icon_name: str) -> Entity:
    options = topics.command() | {"payload_press": payload} | icon(icon_name)
    return Entity("button", name, options)


def _whereabouts(topics: Topics) -> Entity:
    """The resident's room, or else `home`, `out` or unknown."""
    place = (
        "(value_json.room or 'home') if value_json.state == 'home' "
        "else 'out' if value_json.state == 'out' else None"
    )
    attributes = "dict(room=value_json.room, since=value_json.since) | to_json"
    options = (
        topics.state("whereabouts", place)
        | topics.attributes("whereabouts", attributes)
        | topics.available_with()
        | icon("map-marker-account")
    )
    return Entity("sensor", "Whereabouts", options)


def _last_movement(topics: Topics) -> Entity:
    """Rounded down, so that it never looks more recent than it was."""
    step = LAST_MOVEMENT_STEP_S
    rounded = f"as_timestamp(value_json.last_movement) // {step} * {step}"
    time = f"({rounded}) | timestamp_utc if value_json.last_movement else None"
    options = (
        topics.state("whereabouts", time)
        | topics.available_with()
        | {"device_class": "timestamp"}
        | icon("motion-sensor")
    )
    return Entity("sensor", "Last movement", options)


def _daemon(topics: Topics) -> Entity:
    options = {
        "state_topic": topics.status,
        "payload_on": "online",
        "payload_off": "offline",
        "device_class": "connectivity",
        "expire_after": 3 * PULSE_S,
    }
    return Entity("binary_sensor", "Daemon", options)


def _away(topics: Topics) -> Entity:
    payloads = {
        "payload_on": Command.AWAY,
        "payload_off": Command.BACK,
        "state_on": "ON",
        "state_off": "OFF",
    }
    options = (
        topics.state("away")
        | topics.attributes("away/details")
        | topics.command()
        | payloads
        | icon("home-export-outline")
    )
    return Entity("switch", "Away", options)


def _warnings(topics: Topics) -> Entity:
    text = f"(value_json.warnings | join('; '))[:{MAX_STATE_LENGTH}] or 'OK'"
    options = (
        topics.state("warnings", text)
        | topics.attributes("warnings")
        | topics.available_with()
        | icon("alert-outline")
    )
    return Entity("sensor", "Warnings", options)


def _trial(topics: Topics) -> Entity:
    options = (
        topics.state("warnings", "'ON' if value_json.trial_until else 'OFF'")
        | topics.available_with()
        | icon("bell-off-outline")
    )
    return Entity("binary_sensor", "Trial mode", options)


def _alarm_memory(topics: Topics) -> Entity:
    """Where the alarm blueprint notes what it has sent.

    Home Assistant keeps an event's attributes on its own disk, so they outlast both its
    restart and the broker's. The event's type is its topic, which lets the blueprint
    find it under any name.
    """
    alarms = f"(this.attributes.get('alarms', []) + [value])[-{MAX_REMEMBERED_ALARMS}:]"
    event = (
        f"dict(event_type=this.attributes.event_types[0], alarms={alarms}) | to_json"
    )
    options = (
        topics.state("notified", event)
        | {"event_types": [topics.topic("notified")]}
        | diagnostic("cellphone")
    )
    return Entity("event", "Phone notified", options)


def _occupancy(topics: Topics) -> Entity:
    options = (
        topics.state("presence")
        | topics.attributes("evidence")
        | topics.available_with("presence/known")
        | {"device_class": "occupancy"}
    )
    return Entity("binary_sensor", "Occupancy", options)


def _motion(topics: Topics, room: Room) -> Entity:
    options = (
        topics.state("motion")
        | topics.attributes("motion/details")
        | topics.available_with("motion/known")
        | {"device_class": "motion"}
    )
    return Entity("binary_sensor", "Motion", options, room.senses_movement)


def _activity(topics: Topics, room: Room) -> Entity:
    options = (
        topics.state("activity") | _availability(topics, room, Activity) | icon("walk")
    )
    return Entity("sensor", "Activity", options, room.can_tell(Activity))


def _breathing(topics: Topics, room: Room) -> Entity:
    rate = "value_json.per_minute and value_json.per_minute | round | int"
    options = (
        topics.state("breathing", rate)
        | _availability(topics, room, Breathing)
        | {"unit_of_measurement": "breaths/min"}
        | icon("lungs")
    )
    return Entity("sensor", "Breathing", options, room.can_tell(Breathing))


def _person(topics: Topics, room: Room) -> Entity:
    options = (
        topics.state("person") | _availability(topics, room, Walk) | icon("account")
    )
    return Entity("sensor", "Last person", options, room.can_tell(Walk))


def _availability(topics: Topics, room: Room, finding_type: type[Finding]) -> Options:
    """With several sensors, it stays available, and is unknown when none can tell."""
    sensors = [sensor for sensor in room.sensors if finding_type in sensor.provides]
    if len(sensors) == 1:
        return topics.available_with(f"{sensors[0].id.name}/availability")
    return topics.available_with()


def _calibrate_button(topics: Topics, supported: bool) -> Entity:
    options = (
        topics.command()
        | {"payload_press": Command.CALIBRATE, "entity_category": "config"}
        | icon("tune")
    )
    return Entity("button", "Calibrate", options, supported)


def _calibration(topics: Topics, supported: bool) -> Entity:
    options = (
        topics.state("guide", f"value_json.message[:{MAX_STATE_LENGTH}]")
        | topics.attributes("guide")
        | topics.available_with()
        | diagnostic("tune")
    )
    return Entity("sensor", "Calibration", options, supported)


def _health_entities(topics: Topics, room: Room) -> Entities:
    entities = {
        kind: Entity("sensor", "", {}, supported=False) for kind in SENSOR_TYPES
    }
    for sensor in room.sensors:
        name = sensor.id.name
        title = SENSOR_TYPES[sensor.kind].technical_name
        if name == sensor.kind:
            entities[name] = _health(topics, name, title)
        else:
            entities[f"{name}_health"] = _health(topics, name, f"{title} {name}")
    return entities


def _health(topics: Topics, sensor: str, title: str) -> Entity:
    topic = f"{sensor}/health"
    grade = (
        "'offline' if value_json.problem "
        "else 'warning' if value_json.warnings else 'ok'"
    )
    options = (
        topics.state(topic, grade)
        | topics.attributes(topic)
        | topics.available_with()
        | choice_of("ok", "warning", "offline")
        | diagnostic("stethoscope")
    )
    return Entity("sensor", f"{title} health", options)
