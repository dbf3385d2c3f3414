"""What the page asks for every second: the status, and a carer's words for it."""

from dataclasses import dataclass

from hearthwatch.api.routes import Caller
from hearthwatch.api.web.alert_words import latest_step, sentence, title_of
from hearthwatch.api.web.verdict import Note, notes_of, verdict_of
from hearthwatch.app.status import AlertStatus, HomeStatus, Time
from hearthwatch.core.alerts import AlertKind, AlertState


@dataclass(frozen=True)
class AlertCard:
    id: str
    room: str
    state: AlertState  # if it is clear, it can still be reopened
    is_test: bool
    title: str
    why: str
    since: Time
    progress: str
    by: str | None
    arrives_at: Time | None


@dataclass(frozen=True)
class Overview:
    home: HomeStatus
    zone: str  # the home's, such as CET
    carer: str | None  # who is signed in
    can_sign_out: bool
    verdict: Note
    notes: list[Note]
    cards: list[AlertCard]


def overview_of(status: HomeStatus, caller: Caller) -> Overview:
    notes = notes_of(status)
    return Overview(
        home=status,
        zone=status.time.tzname() or "",
        carer=caller.name,
        can_sign_out=caller.can_sign_out,
        verdict=verdict_of(status, notes),
        notes=notes,
        cards=[_card(alert) for alert in status.alerts + status.closed_alerts],
    )


def _card(alert: AlertStatus) -> AlertCard:
    return AlertCard(
        id=alert.id,
        room=alert.room,
        state=alert.state,
        is_test=alert.kind is AlertKind.TEST,
        title=title_of(alert.room, alert),
        why=sentence(alert.why) if alert.why else "",
        since=alert.since,
        progress=_progress(alert),
        by=alert.by,
        arrives_at=alert.arrives_at,
    )


def _progress(alert: AlertStatus) -> str:
    if alert.state is not AlertState.SUSPECTED:
        return latest_step(alert)
    if alert.kind.rules.is_fall:
        return "It becomes an alarm unless they answer, or get up and walk."
    if alert.kind is AlertKind.POSSIBLE_HELP:
        return "It becomes an alarm unless they answer."
    return "It becomes an alarm unless they answer or move about."
