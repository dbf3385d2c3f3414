"""What the guide shows of the settings. It holds no secret."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime

from hearthwatch.api.guide import edits
from hearthwatch.api.guide.walk import Visit
from hearthwatch.app.room_settings import ConfiguredSensor
from hearthwatch.app.settings import Settings
from hearthwatch.core.roles import Role
from hearthwatch.home.watch.layout import RoomKind
from hearthwatch.sensors.devices.settings import DeviceSettings
from hearthwatch.sensors.sources import BoardSource


@dataclass(frozen=True)
class SensorSummary:
    name: str
    title: str
    role: Role | None = None
    source: str | None = None  # a topic, an entity or a board. Only these can be moved.
    is_board: bool = False


@dataclass(frozen=True)
class RoomSummary:
    name: str
    kind: RoomKind
    sensors: list[SensorSummary]


@dataclass(frozen=True)
class Connection:
    address: str | None  # None if there is none
    is_fixed: bool  # by the environment


@dataclass(frozen=True)
class Summary:
    time_zone: str | None
    machine_zone: str
    rooms: list[RoomSummary]
    spare_boards: list[str]  # they have a key, but no room
    broker: Connection
    assistant: Connection
    has_heartbeat: bool
    has_password: bool
    is_open: bool  # to the network, by a code
    visits: list[Visit]
    problem: str | None  # why nothing can be saved


def summarise(
    settings: Settings,
    rooms: Mapping[str, RoomKind],
    visits: list[Visit],
    is_open: bool,
    problem: str | None,
) -> Summary:
    mqtt = settings.mqtt
    assistant = settings.home_assistant
    return Summary(
        time_zone=settings.time_zone.key if settings.time_zone else None,
        machine_zone=datetime.now().astimezone().tzname() or "",
        rooms=[_room(settings, name, kind) for name, kind in rooms.items()],
        spare_boards=spare_boards(settings),
        broker=Connection(
            f"{mqtt.host}:{mqtt.port_or_default}" if mqtt else None,
            edits.is_from_environment("mqtt", *edits.BROKER_KEYS),
        ),
        assistant=Connection(
            assistant.url if assistant else None,
            edits.is_from_environment("home_assistant", *edits.ASSISTANT_KEYS),
        ),
        has_heartbeat=settings.alerts.heartbeat_url is not None,
        has_password=settings.web.password is not None,
        is_open=is_open,
        visits=visits,
        problem=problem,
    )


def spare_boards(settings: Settings) -> list[str]:
    placed = {
        source.name
        for sensor in settings.sensors().values()
        for source in sensor.settings.sources()
        if isinstance(source, BoardSource)
    }
    return [name for name in settings.boards.keys if name not in placed]


def _room(settings: Settings, name: str, kind: RoomKind) -> RoomSummary:
    sensors = settings.rooms[name].sensors if name in settings.rooms else {}
    return RoomSummary(name, kind, [_sensor(*each) for each in sensors.items()])


def _sensor(name: str, sensor: ConfiguredSensor) -> SensorSummary:
    title = sensor.type.title
    settings = sensor.settings
    if isinstance(settings, DeviceSettings):
        source = settings.topic or settings.entity
        return SensorSummary(name, title, settings.role, source)
    match settings.sources():
        case [BoardSource(board, beacons=None)]:
            return SensorSummary(name, title, source=board, is_board=True)
        case _:
            return SensorSummary(name, title)
