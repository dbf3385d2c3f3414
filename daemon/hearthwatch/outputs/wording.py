"""Events in plain words, the same in the terminal, on the page and in notifications."""

from datetime import date
from typing import assert_never

from hearthwatch.core import events
from hearthwatch.core.alerts import AlertInfo, AlertState, Reason
from hearthwatch.core.commands import signature
from hearthwatch.home.explanations import place_text

# A reason that is not listed needs no words beyond the alert's state.
REASON_TEXTS = {
    Reason.NO_RECOVERY: "nobody has got up and walked",
    Reason.FELL_AND_LYING: "a fall was seen, and the floor feels somebody lying",
    Reason.STILL_AFTER_WALKING: (
        "somebody walked after a fall, and then all movement stopped"
    ),
    Reason.UNRESOLVED: "it was acknowledged, but is still not resolved",
    Reason.WALKED_AWAY: "somebody got up and walked",
    Reason.FALSE_ALARM: "a false alarm",
    Reason.RESOLVED: "resolved",
    Reason.SUPERSEDED: "a newer alert has taken its place",
    Reason.EXPIRED: "the test is over",
    Reason.REQUESTED: "this is only a test",
    Reason.ASKED: "the resident is being asked",
    Reason.NO_ANSWER: "the resident was asked, and did not answer",
    Reason.CALLED_FOR_HELP: "the resident called for help",
    Reason.SAID_OK: "the resident answered that they are OK",
    Reason.UP_AND_ABOUT: "somebody is up and about at home again",
    Reason.RECOVERED: "it was open when Hearthwatch restarted",
    Reason.REOPENED: "it was closed, and has been reopened",
    Reason.AWAY: "the away switch was changed",
}


def capitalised(text: str) -> str:
    """Unlike `str.capitalize`, it leaves names alone."""
    return text[:1].upper() + text[1:]


def state_text(state: AlertState) -> str:
    match state:
        case AlertState.ALARM:
            return "ALARM"
        case AlertState.CLEAR:
            return "cleared"
        case AlertState.SUSPECTED | AlertState.ACKNOWLEDGED:
            return state.value
        case _:
            assert_never(state)


def describe_alert(alert: AlertInfo) -> str:
    text = f"{alert.kind.rules.title}: {state_text(alert.state)}"
    details = []
    if alert.why and alert.state is not AlertState.CLEAR:
        details.append(alert.why)
    if alert.reason in REASON_TEXTS:
        details.append(REASON_TEXTS[alert.reason])
    if alert.reason.is_carers_answer and (alert.by or alert.via):
        details.append(f"answered{signature(alert.by, alert.via)}")
    if alert.arrives_at:
        details.append(f"expected there by {alert.arrives_at:%H:%M}")
    if details:
        text += f" ({'; '.join(details)})"
    return text


def describe_away(until: date | None) -> str:
    ending = f" until {until}" if until else ""
    return f"Away{ending}: inactivity alarms are suspended"


def describe_whereabouts(whereabouts: events.WhereaboutsChanged) -> str:
    match whereabouts.state:
        case events.Location.HOME:
            return f"In {place_text(whereabouts.in_room)}"
        case events.Location.OUT:
            return "Out"
        case events.Location.UNKNOWN:
            return "Whereabouts not known"
        case _:
            assert_never(whereabouts.state)


def describe(event: events.Event) -> str:
    """Empty for the events that only programs care about."""
    if isinstance(event, events.State):
        return _describe_state(event)
    return _describe_happening(event)


def _describe_state(state: events.State) -> str:  # noqa: C901
    match state:
        case events.PresenceChanged():
            unknown = "Cannot tell whether anybody is there"
            return _choose(state.state, "Occupied", "Empty", unknown)
        case events.MotionChanged():
            unknown = "Cannot tell whether anything moves"
            return _choose(state.state, "Moving", "No movement", unknown)
        case events.StrengthChanged():
            return f"Movement is {state.state}" if state.state else ""
        case events.AwayChanged():
            return describe_away(state.until) if state.state else "At home"
        case events.WhereaboutsChanged():
            return describe_whereabouts(state)
        case events.AvailabilityChanged():
            condition = "works" if state.state else "is offline"
            return f"The {state.sensor} sensor {condition}"
        case events.ActivityChanged():
            activity = state.state or "not known"
            return f"Activity: {activity.replace('_', ' ')}"
        case events.BreathingChanged():
            if state.per_minute:
                return f"Breathing {state.per_minute:.0f} a minute"
            return "No clear breathing"
        case (
            events.EvidenceChanged()
            | events.PersonChanged()
            | events.HealthChanged()
            | events.TopAlertChanged()
            | events.WarningsChanged()
            | events.WizardChanged()
        ):
            return ""
        case _:
            assert_never(state)


def _describe_happening(event: events.Happening) -> str:
    match event:
        case events.AlertChanged():
            return describe_alert(event.alert)
        case events.FallDetected():
            return f"Fall detected, confidence {event.confidence:.0%}"
        case events.WalkFinished():
            person = event.person or "Somebody unknown"
            return f"{person} walked, {event.direction}, at {event.speed:.2f} m/s"
        case events.Notice():
            return event.text
        case events.CarerNotified():
            verb = "Trial: would have told" if event.trial else "Told"
            return f"{verb} {event.carer}: {event.title}"
        case events.SensorLogged():
            return f"{event.sensor}: {'on' if event.state else 'off'}"
        case events.GaitMeasured() | events.CarersCalled():
            return ""
        case _:
            assert_never(event)


def _choose(state: bool | None, on: str, off: str, unknown: str) -> str:
    if state is None:
        return unknown
    return on if state else off
