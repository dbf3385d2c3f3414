"""What the home tells its outputs.

A state is sent when it changes. Every other event is sent when it happens. Field names
are those of the MQTT payloads and of the history, so they are a released format.
"""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, datetime
from enum import StrEnum

from hearthwatch.core.alerts import AlertInfo
from hearthwatch.core.findings import Strength
from hearthwatch.core.notices import NoticeKind
from hearthwatch.core.roles import Role


@dataclass(frozen=True)
class PresenceChanged:
    room: str
    state: bool | None


@dataclass(frozen=True)
class EvidenceChanged:
    """What shows that somebody is in the room."""

    room: str
    evidence: tuple[str, ...]


@dataclass(frozen=True)
class MotionChanged:
    room: str
    state: bool | None


@dataclass(frozen=True)
class StrengthChanged:
    room: str
    state: Strength | None  # None unless a sensor that can tell sees movement


@dataclass(frozen=True)
class ActivityChanged:
    room: str
    state: str | None


@dataclass(frozen=True)
class BreathingChanged:
    room: str
    per_minute: float | None


@dataclass(frozen=True)
class PersonChanged:
    """Who last walked in the room. None is somebody unknown."""

    room: str
    person: str | None


@dataclass(frozen=True)
class AvailabilityChanged:
    room: str
    sensor: str
    state: bool


@dataclass(frozen=True)
class HealthChanged:
    room: str
    sensor: str
    problem: str | None  # None while the sensor works
    warnings: tuple[str, ...]


@dataclass(frozen=True)
class TopAlertChanged:
    """The room's most urgent open alert."""

    room: str
    alert: AlertInfo | None
    others: tuple[AlertInfo, ...] = ()  # that are open there, the most urgent first


@dataclass(frozen=True)
class AwayChanged:
    room: str
    state: bool
    until: date | None = None  # the last day


class Location(StrEnum):
    HOME = "home"
    OUT = "out"
    UNKNOWN = "unknown"


@dataclass(frozen=True)
class WhereaboutsChanged:
    """Where the resident is."""

    room: str
    state: Location
    in_room: str | None  # only while at home
    since: datetime
    last_movement: datetime | None


@dataclass(frozen=True)
class WarningsChanged:
    """The faults of the daemon itself."""

    room: str
    warnings: tuple[str, ...]
    trial_until: date | None


class WizardKind(StrEnum):
    CALIBRATION = "calibration"
    ENROLMENT = "enrolment"


class WizardPhase(StrEnum):
    STARTING = "starting"
    LEAVING = "leaving"
    LISTENING = "listening"
    WALKING = "walking"
    DONE = "done"
    FAILED = "failed"


@dataclass(frozen=True)
class WizardChanged:
    """The progress of a calibration or an enrolment."""

    room: str
    kind: WizardKind
    phase: WizardPhase
    message: str


@dataclass(frozen=True)
class FallDetected:
    room: str
    confidence: float


@dataclass(frozen=True)
class WalkFinished:
    room: str
    person: str | None
    best: str | None
    confidence: float
    direction: str
    speed: float


@dataclass(frozen=True)
class GaitMeasured:
    """A clean walk that a user may later put a name to. It is never published."""

    room: str
    gait: tuple[float, ...]
    person: str | None


@dataclass(frozen=True)
class AlertChanged:
    room: str
    alert: AlertInfo


@dataclass(frozen=True)
class SensorLogged:
    """One row of the home log: what the home has been told, whatever the sensor."""

    room: str
    sensor: Role
    state: bool


@dataclass(frozen=True)
class Notice:
    """News for carers that is not an alert."""

    room: str
    kind: NoticeKind
    text: str
    subject: str = ""  # which sensor, part or alert it is about


@dataclass(frozen=True)
class CarersCalled:
    """These carers are to be told of an alert or a notice."""

    room: str
    carers: tuple[str, ...]
    about: AlertInfo | Notice
    trial: bool  # if so, it is only recorded
    is_quiet: bool = False  # for carers whom the alarm had not reached yet


@dataclass(frozen=True)
class CarerNotified:
    """A carer's service has accepted a notification."""

    room: str
    carer: str
    title: str
    trial: bool


SensorState = AvailabilityChanged | HealthChanged
State = (
    PresenceChanged
    | EvidenceChanged
    | MotionChanged
    | StrengthChanged
    | ActivityChanged
    | BreathingChanged
    | PersonChanged
    | SensorState
    | TopAlertChanged
    | AwayChanged
    | WhereaboutsChanged
    | WarningsChanged
    | WizardChanged
)
Happening = (
    FallDetected
    | WalkFinished
    | GaitMeasured
    | SensorLogged
    | AlertChanged
    | Notice
    | CarersCalled
    | CarerNotified
)
Event = State | Happening

Listener = Callable[[Event], None]
