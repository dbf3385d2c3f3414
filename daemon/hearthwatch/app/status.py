"""How things stand: the one answer that the page, `doctor` and the commands share."""

from dataclasses import dataclass
from datetime import date, datetime
from typing import Annotated

from pydantic import PlainSerializer

from hearthwatch.core.alerts import AlertInfo
from hearthwatch.core.clock import iso
from hearthwatch.core.events import Location, WizardKind, WizardPhase
from hearthwatch.core.notices import Interest
from hearthwatch.core.sensors import Sight
from hearthwatch.home.watch.layout import RoomKind
from hearthwatch.home.watch.outlook import StillnessLimit
from hearthwatch.outputs.carers.deliveries import Delivery
from hearthwatch.transports.boards.receiver import BoardState

NO_CARER = (
    "no carer is set up, so an alarm notifies nobody by itself: "
    "add [[carers]] to the settings"
)
NO_ROOMS = "no room has a sensor, so nobody is watched over"

Time = Annotated[datetime, PlainSerializer(iso)]


@dataclass(frozen=True, kw_only=True)
class AlertStatus(AlertInfo):
    since: Time
    room: str
    text: str
    arrives_at: Time | None
    # While acknowledged, when it sounds again. Once closed, the last time to reopen it.
    until: Time | None
    carers: list[Delivery]  # those who have been sent it


@dataclass(frozen=True)
class CarerStatus:
    name: str
    service: str  # such as "ntfy"
    has_buttons: bool  # whether they can answer from the notification
    notices: list[Interest]
    problem: str | None  # why their latest message failed, or their buttons do


@dataclass(frozen=True)
class LatestTest:
    id: str
    room: str
    since: Time
    is_open: bool  # so that it can still be answered
    carers: list[Delivery]


@dataclass(frozen=True)
class ResidentStatus:
    name: str | None
    address: str | None
    phone: str | None


@dataclass(frozen=True)
class SensorStatus:
    name: str
    kind: str
    title: str
    format: str
    problem: str | None  # None while it works
    warnings: list[str]
    samples: int  # since the start, as is `dropped`
    dropped: int
    fixed_model: bool
    sight: Sight | None  # None while it is offline, or if its kind does not judge that


@dataclass(frozen=True, kw_only=True)
class BoardStatus(BoardState):
    # Both are None for a board that is heard, but is not in the settings.
    room: str | None
    sensor: str | None


@dataclass(frozen=True)
class NodeStatus:
    """A RuView node that has been heard lately."""

    source: str
    node: int
    room: str | None  # None if it is not in the settings


@dataclass(frozen=True)
class WizardStatus:
    kind: WizardKind
    phase: WizardPhase
    share: float  # how much is done, from 0 to 1
    message: str


@dataclass(frozen=True)
class RoomStatus:
    name: str
    presence: bool | None
    motion: bool | None
    activity: str | None
    person: str | None
    evidence: tuple[str, ...]
    breathing: float | None
    last_movement: Time | None
    guide: WizardStatus | None
    sensors: list[SensorStatus]


@dataclass(frozen=True)
class WalkStatus:
    id: str
    room: str
    person: str | None
    time: Time


@dataclass(frozen=True)
class WhereaboutsStatus:
    state: Location
    room: str | None
    since: Time
    last_movement: Time | None
    text: str


@dataclass(frozen=True)
class RoomRoutine:
    name: str
    kind: RoomKind
    limits: list[StillnessLimit]  # one for each of the routine's hours


@dataclass(frozen=True)
class RoutineStatus:
    days: int  # of ordinary life
    hours: list[int]
    rooms: list[RoomRoutine]


@dataclass(frozen=True)
class HomeStatus:
    time: Time
    started: Time
    has_seen_movement: bool  # since then
    has_fault: bool  # of its own, which is among the warnings
    simulated: bool
    away: bool
    away_until: date | None
    whereabouts: WhereaboutsStatus
    warnings: tuple[str, ...]
    trial_until: date | None
    alerts: list[AlertStatus]  # the most urgent first
    closed_alerts: list[AlertStatus]  # those that can be reopened, the latest first
    unchecked_fall: AlertStatus | None  # a recent one, which ended without a carer
    carers: list[CarerStatus]  # in the order in which they are called
    latest_test: LatestTest | None
    resident: ResidentStatus
    rooms: list[RoomStatus]
    boards: list[BoardStatus]
    ruview_nodes: list[NodeStatus]
    residents: list[str]
    walks: list[WalkStatus]  # the latest first

    def room(self, name: str) -> RoomStatus | None:
        return next((room for room in self.rooms if room.name == name), None)
