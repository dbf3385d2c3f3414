"""How the rest of the program knows a sensor, whatever its kind."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from hearthwatch.core.errors import HearthwatchError
from hearthwatch.core.findings import FindingTypes

HOME = "home"  # the room name for whatever concerns the whole home


class SensorId(NamedTuple):
    room: str
    name: str  # the sensor's kind, unless the settings give it a name

    def __str__(self) -> str:
        return f"{self.room}/{self.name}"


@dataclass(frozen=True)
class SensorInfo:
    """A sensor and the types of finding that it can give."""

    id: SensorId
    kind: str
    provides: FindingTypes = frozenset()
    holds_motion: bool = False  # its motion may stay on for minutes after a movement
    plain_kind: str | None = None  # a word that a carer knows, where `kind` is not

    @property
    def plain_name(self) -> str:
        """Such as "WiFi" or "WiFi-2". A name that the user chose stays as it is."""
        if self.plain_kind and self.id.name.partition("-")[0] == self.kind:
            return self.plain_kind + self.id.name.removeprefix(self.kind)
        return self.id.name


@dataclass(frozen=True)
class Sight:
    """Whether a sensor, where it stands, can see a person at all."""

    can_see: bool | None  # None until that is known
    text: str  # for the installer, with what to do about it


def choose_sensor(
    sensors: Iterable[SensorInfo],
    room: str | None = None,
    name: str | None = None,
    kind: str | None = None,
) -> SensorId:
    """The one sensor that fits what a user has said. `name` may also be a kind."""
    sensors = list(sensors)
    candidates = [
        sensor
        for sensor in sensors
        if room in (None, sensor.id.room) and kind in (None, sensor.kind)
    ]
    if name is not None:
        named = [sensor for sensor in candidates if sensor.id.name == name]
        candidates = named or [sensor for sensor in candidates if sensor.kind == name]
    if len(candidates) > 1:
        raise HearthwatchError(f"say which sensor: {_listing(candidates)}")
    if not candidates:
        wanted = f"{name or kind} sensor" if name or kind else "sensor"
        if room is not None:
            wanted += f" in {room}"
        raise HearthwatchError(f"there is no {wanted}; there are: {_listing(sensors)}")
    return candidates[0].id


def _listing(sensors: Iterable[SensorInfo]) -> str:
    return ", ".join(f"{sensor.id.room} {sensor.id.name}" for sensor in sensors)
