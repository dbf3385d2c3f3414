"""The kinds of alert, the states that an alert goes through, and why."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import Self

from hearthwatch.core.commands import Interface


@dataclass(frozen=True)
class KindRules:
    """How the alerts of one kind behave."""

    title: str
    # It is suspected for the grace time first, and steady walking clears it then.
    is_fall: bool = False
    expires_after_s: float | None = None
    max_open: int = 20  # in one room


class AlertKind(StrEnum):
    """The table of alert kinds. A new kind is one row."""

    FALL = "fall", KindRules("Fall", is_fall=True)
    LYING = "lying_on_floor", KindRules("Somebody lying on the floor", is_fall=True)
    INACTIVITY = "inactivity", KindRules("No movement for too long")
    ABSENCE = "absence", KindRules("Out for too long")
    HELP = "help", KindRules("Call for help")
    POSSIBLE_HELP = "possible_help", KindRules("Possible call for help")
    TEST = "test", KindRules("Test", expires_after_s=1800, max_open=1)

    rules: KindRules

    def __new__(cls, value: str, rules: KindRules) -> Self:
        kind = str.__new__(cls, value)
        kind._value_ = value
        kind.rules = rules
        return kind


class AlertState(StrEnum):
    """In order of urgency."""

    CLEAR = "clear"
    ACKNOWLEDGED = "acknowledged"
    SUSPECTED = "suspected"
    ALARM = "alarm"

    @property
    def urgency(self) -> int:
        return list(AlertState).index(self)


class Reason(StrEnum):
    """Why an alert last changed."""

    DETECTED = "detected"
    REQUESTED = "requested"
    NO_RECOVERY = "no_recovery"
    FELL_AND_LYING = "fell_and_lying"
    STILL_AFTER_WALKING = "still_after_walking"
    ACKNOWLEDGED = "acknowledged"
    UNRESOLVED = "unresolved"
    WALKED_AWAY = "walked_away"
    FALSE_ALARM = "false_alarm"
    RESOLVED = "resolved"
    SUPERSEDED = "superseded"
    EXPIRED = "expired"
    ASKED = "asked"
    NO_ANSWER = "no_answer"
    LIMIT_REACHED = "limit_reached"
    CALLED_FOR_HELP = "called_for_help"
    SAID_OK = "said_ok"
    UP_AND_ABOUT = "up_and_about"
    AWAY = "away"
    RECOVERED = "recovered"
    REOPENED = "reopened"

    @property
    def is_carers_answer(self) -> bool:
        return self in (Reason.ACKNOWLEDGED, Reason.RESOLVED, Reason.FALSE_ALARM)


@dataclass(frozen=True)
class AlertInfo:
    """An alert as carers and other programs see it."""

    state: AlertState
    kind: AlertKind
    id: str
    since: datetime
    reason: Reason
    rings: int  # how often it has become an alarm
    trial: bool  # True in trial mode, when nobody is notified
    by: str | None = None  # who last answered it
    why: str | None = None  # what was unusual, in words
    asked: int = 0  # how often the resident has been asked about it
    via: Interface | None = None  # what the last answer came through
    arrives_at: datetime | None = None  # when the carer who is on the way expects to

    @property
    def person(self) -> str | None:
        """Who last answered it, unless the answer gave no name."""
        return None if self.by in list(Interface) else self.by
