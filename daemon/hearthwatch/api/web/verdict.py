"""How things are, in a carer's words. Nothing that is amiss hides anything else."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from enum import StrEnum

from hearthwatch.api.web.alert_words import answerer_of, latest_step, sentence
from hearthwatch.app.status import AlertStatus, HomeStatus
from hearthwatch.core.alerts import AlertKind, AlertState
from hearthwatch.core.clock import HOUR_S, MINUTE_S
from hearthwatch.core.events import Location
from hearthwatch.home.explanations import duration_text, place_text

MAX_ROOMS_NAMED = 3


class Tone(StrEnum):
    """The style sheet has a colour for each."""

    GOOD = "good"
    NEUTRAL = "neutral"
    WARNING = "warning"
    ALARM = "alarm"


class Remedy(StrEnum):
    """What the page offers beside a note."""

    END_AWAY = "end_away"
    SIGNALS = "signals"
    SETUP = "setup"
    GUIDE = "guide"


@dataclass(frozen=True)
class Note:
    tone: Tone
    headline: str
    detail: str = ""
    remedy: Remedy | None = None


def verdict_of(status: HomeStatus, notes: Sequence[Note]) -> Note:
    """The one thing to say first."""
    real_alerts = [each for each in status.alerts if each.kind is not AlertKind.TEST]
    if real_alerts:
        return _alert_verdict(real_alerts[0], status.resident.name)
    if notes and notes[0].tone is Tone.WARNING:
        return notes[0]
    if status.alerts:
        return Note(Tone.NEUTRAL, "A test alarm is running")
    if notes:
        return notes[0]
    name = status.resident.name
    headline = f"All seems well with {name}" if name else "All seems well"
    return Note(Tone.GOOD, headline, "Every sensor works, and nothing is unusual.")


def notes_of(status: HomeStatus) -> list[Note]:
    """All that a carer should know, apart from open alerts. The gravest first."""
    return [
        *_no_rooms(status),
        *_unchecked_fall(status),
        *_dead_sensors(status),
        *_unreachable_carers(status),
        *_trial(status),
        *_fault(status),
        *_away(status),
        *_nobody_seen(status),
        *_doubtful_sensors(status),
    ]


def _alert_verdict(alert: AlertStatus, name: str | None) -> Note:
    if alert.state is AlertState.ACKNOWLEDGED:
        doing = "is on the way" if alert.arrives_at else "is on it"
        return Note(Tone.WARNING, f"{answerer_of(alert)} {doing}")
    if alert.state is AlertState.ALARM or alert.kind is AlertKind.POSSIBLE_HELP:
        headline = f"{name} may need help" if name else "Help may be needed"
        return Note(Tone.ALARM, headline)
    if alert.kind.rules.is_fall:
        return Note(Tone.ALARM, f"{name or 'Somebody'} may have fallen")
    if alert.kind is AlertKind.ABSENCE:
        return Note(Tone.WARNING, "Out for longer than usual")
    return Note(Tone.WARNING, "It is unusually quiet")


def _no_rooms(status: HomeStatus) -> Iterator[Note]:
    if not status.rooms:
        detail = "No room has a sensor yet."
        yield Note(Tone.WARNING, "Nobody is watched over", detail, Remedy.GUIDE)


def _unchecked_fall(status: HomeStatus) -> Iterator[Note]:
    fall = status.unchecked_fall
    if fall:
        who = status.resident.name or "Somebody"
        headline = f"{who} may have had a fall {_ago(fall.since, status.time)}"
        where = f"It was in {place_text(fall.room)}."
        advice = "Please check on them all the same."
        yield Note(Tone.WARNING, headline, f"{where} {latest_step(fall)} {advice}")


def _dead_sensors(status: HomeStatus) -> Iterator[Note]:
    rooms = [
        room.name
        for room in status.rooms
        if any(sensor.problem for sensor in room.sensors)
    ]
    if rooms:
        headline = f"Not fully watching {_places(rooms)}"
        detail = "A sensor is not working, so trouble there could be missed."
        yield Note(Tone.WARNING, headline, detail, Remedy.SIGNALS)


def _unreachable_carers(status: HomeStatus) -> Iterator[Note]:
    failing = [carer.name for carer in status.carers if carer.problem]
    if status.simulated:
        return
    if not status.carers:
        detail = "No carer is set up, so Hearthwatch sends an alarm to no phone."
        yield Note(Tone.WARNING, "No carer would be called", detail, Remedy.SETUP)
    elif len(failing) == len(status.carers):
        detail = "Messages are failing, so an alarm may go unheard."
        yield Note(Tone.WARNING, "No carer can be reached", detail, Remedy.SETUP)
    elif failing:
        headline = f"{join_words(failing)} cannot be reached"
        detail = "An alarm would go to the other carers."
        yield Note(Tone.WARNING, headline, detail, Remedy.SETUP)


def _trial(status: HomeStatus) -> Iterator[Note]:
    if status.trial_until:
        detail = f"Until {_day(status.trial_until)}, only a call for help is sent on."
        yield Note(Tone.WARNING, "Trial mode: carers are not called", detail)


def _fault(status: HomeStatus) -> Iterator[Note]:
    if status.has_fault:
        detail = "Tell whoever set it up."
        yield Note(Tone.WARNING, "Hearthwatch has a fault", detail, Remedy.SETUP)


def _away(status: HomeStatus) -> Iterator[Note]:
    if status.away:
        name = status.resident.name
        headline = f"{name} is away" if name else "Away"
        if status.away_until:
            headline += f" until {_day(status.away_until)}"
        detail = "An empty home raises no alarm."
        yield Note(Tone.NEUTRAL, headline, detail, Remedy.END_AWAY)


def _nobody_seen(status: HomeStatus) -> Iterator[Note]:
    if status.away or not status.rooms:
        return
    if not status.has_seen_movement:
        detail = f"Hearthwatch started {_ago(status.started, status.time)}."
        times = [room.last_movement for room in status.rooms if room.last_movement]
        if times:
            ago = _ago(max(times), status.time)
            detail += f" The last movement before that was {ago}."
        yield Note(Tone.NEUTRAL, "Waiting for a sign of life", detail)
    elif status.whereabouts.state is Location.UNKNOWN:
        headline = f"It is not known where {status.resident.name or 'the resident'} is"
        yield Note(Tone.NEUTRAL, headline, "Their next movement should tell.")


def _doubtful_sensors(status: HomeStatus) -> Iterator[Note]:
    rooms = [
        room.name
        for room in status.rooms
        if any(sensor.warnings and not sensor.problem for sensor in room.sensors)
    ]
    if rooms:
        detail = sentence(f"it may miss things in {_places(rooms)}")
        yield Note(Tone.NEUTRAL, "A sensor needs a look", detail, Remedy.SIGNALS)


def join_words(words: Sequence[str]) -> str:
    *others, last = words
    return f"{', '.join(others)} and {last}" if others else last


def _places(rooms: Sequence[str]) -> str:
    if len(rooms) > MAX_ROOMS_NAMED:
        return f"{len(rooms)} rooms"
    return join_words([place_text(room) for room in rooms])


def _day(day: date) -> str:
    return f"{day:%A} {day.day} {day:%B}"


def _ago(then: datetime, now: datetime) -> str:
    seconds = now.timestamp() - then.timestamp()
    if seconds < 2 * MINUTE_S:
        return "just now"
    step = MINUTE_S if seconds < 2 * HOUR_S else HOUR_S
    return f"{duration_text(seconds // step * step)} ago"
