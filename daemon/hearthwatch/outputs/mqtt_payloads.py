"""The payloads of our MQTT topics, in both directions."""

import json
from datetime import datetime
from typing import assert_never

from hearthwatch.core import events
from hearthwatch.core.alerts import AlertState
from hearthwatch.core.clock import iso
from hearthwatch.core.commands import (
    Interface,
    Request,
    read_command,
    read_date,
    tidy_signature,
)
from hearthwatch.core.errors import HearthwatchError
from hearthwatch.core.records import record_type, to_fields

MAX_COMMAND_BYTES = 1024
KEY_TYPES = {
    "command": str,
    "id": str,
    "by": str,
    "until": str,
    "minutes": int,
    "rings": int,
    "only_top": bool,
}
CLEARED = ""  # an empty payload removes the retained one
NO_ALERT = {"state": AlertState.CLEAR, "kind": None, "id": None, "since": None}


def to_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def event_payload(event: events.Happening, event_id: str, time: datetime) -> str:
    """For `ROOM/event`."""
    payload = {"event_type": record_type(event), "id": event_id, "time": iso(time)}
    for name, value in to_fields(event).items():
        # `id` is unique to this message, so an alert's own id needs another name.
        payload["alert_id" if name == "id" else name] = value
    return to_json(payload)


def state_payloads(state: events.State) -> dict[str, str]:  # noqa: C901
    """By the topic's levels below the room."""
    match state:
        case events.PresenceChanged():
            return _switch_and_known("presence", state.state)
        case events.MotionChanged():
            return _switch_and_known("motion", state.state)
        case events.StrengthChanged():
            return {"motion/details": to_json({"strength": state.state})}
        case events.AwayChanged():
            details = {"until": to_fields(state)["until"]}
            return {"away": _switch(state.state), "away/details": to_json(details)}
        case events.WhereaboutsChanged():
            whereabouts = to_fields(state)
            whereabouts["room"] = whereabouts.pop("in_room")
            return {"whereabouts": to_json(whereabouts)}
        case events.ActivityChanged():
            return {"activity": state.state or CLEARED}
        case events.PersonChanged():
            return {"person": state.person or "unknown"}
        case events.AvailabilityChanged():
            return {f"{state.sensor}/availability": _availability(state.state)}
        case events.HealthChanged():
            health = {"problem": state.problem, "warnings": state.warnings}
            return {f"{state.sensor}/health": to_json(health)}
        case events.TopAlertChanged():
            return {"alert": _alert_payload(state)}
        case events.BreathingChanged():
            return {"breathing": to_json(to_fields(state))}
        case events.EvidenceChanged():
            return {"evidence": to_json(to_fields(state))}
        case events.WarningsChanged():
            return {"warnings": to_json(to_fields(state))}
        case events.WizardChanged():
            return {"guide": to_json(to_fields(state))}
        case _:
            assert_never(state)


def _alert_payload(state: events.TopAlertChanged) -> str:
    if state.alert is None:
        return to_json(NO_ALERT)
    others = [to_fields(alert) for alert in state.others]
    return to_json(to_fields(state.alert) | {"others": others})


def _switch(state: bool | None) -> str:
    if state is None:
        return CLEARED
    return "ON" if state else "OFF"


def _availability(online: bool) -> str:
    return "online" if online else "offline"


def _switch_and_known(name: str, state: bool | None) -> dict[str, str]:
    return {name: _switch(state), f"{name}/known": _availability(state is not None)}


def parse_request(room: str, payload: bytes) -> Request:
    """What was published to `ROOM/command`: a word, or a JSON object."""
    if len(payload) > MAX_COMMAND_BYTES:
        raise HearthwatchError(f"a command has at most {MAX_COMMAND_BYTES} bytes")
    text = payload.decode(errors="replace").strip()
    if not text.startswith("{"):
        command = read_command(text.lower(), room)
        return Request(room, command, by=Interface.MQTT, via=Interface.MQTT)
    try:
        fields = json.loads(text)
    except (ValueError, RecursionError):
        raise HearthwatchError("the command is not valid JSON") from None
    # A null or misspelt id must not turn a command for one alert into one for all.
    is_valid = all(type(value) is KEY_TYPES.get(key) for key, value in fields.items())
    if not is_valid or "command" not in fields:
        raise HearthwatchError(
            'a JSON command is {"command": TEXT, "id": TEXT}, and may have the texts '
            '"by" and "until", the whole numbers "minutes" and "rings", and '
            '"only_top": true'
        )
    return Request(
        room=room,
        command=read_command(fields["command"].strip().lower(), room),
        alert_id=fields.get("id"),
        by=tidy_signature(fields.get("by", "")) or Interface.MQTT,
        via=Interface.MQTT,
        until=read_date(fields["until"]) if "until" in fields else None,
        minutes=fields.get("minutes"),
        rings=fields.get("rings"),
        only_top=fields.get("only_top", False),
    )
