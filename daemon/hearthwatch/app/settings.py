"""The settings: a TOML file, with overrides from the environment."""

import tomllib
from collections import defaultdict
from pathlib import Path
from typing import Annotated, Any, Self
from zoneinfo import ZoneInfo

from pydantic import Field, SecretStr, ValidationError, model_validator
from pydantic_settings import (
    SettingsError,
)

from hearthwatch.app.given_settings import Variables, default_state_dir, read_given
from hearthwatch.app.room_settings import ConfiguredSensor, RoomName, RoomSettings
from hearthwatch.core.errors import HearthwatchError
from hearthwatch.core.sensors import SensorId, SensorInfo
from hearthwatch.core.settings import (
    Duration,
    LocalPath,
    Port,
    Section,
    ShortName,
    WebAddress,
)
from hearthwatch.core.tables import read_text
from hearthwatch.home.settings import AlertSettings, InactivitySettings
from hearthwatch.outputs.carers.settings import Carer, Resident
from hearthwatch.sensors.ble.settings import Beacons
from hearthwatch.sensors.sources import (
    BoardSource,
    EntitySource,
    SatelliteSource,
    Source,
    StreamSource,
    TopicSource,
)
from hearthwatch.transports.boards.settings import BoardSettings
from hearthwatch.transports.home_assistant_settings import HomeAssistantSettings
from hearthwatch.transports.mqtt_settings import MqttSettings

LOOPBACK_HOSTS = ("127.0.0.1", "::1", "localhost")
MIN_PASSWORD_LENGTH = 8


class SatelliteSettings(Section):
    name: ShortName
    beacons: Beacons
    adapter: str | None = None


class WebSettings(Section):
    enabled: bool = True
    host: str = "127.0.0.1"
    port: Port = 8377
    password: Annotated[SecretStr, Field(min_length=MIN_PASSWORD_LENGTH)] | None = None
    url: WebAddress | None = None

    @model_validator(mode="after")
    def _check_password(self) -> Self:
        is_reachable = self.url is not None or self.host not in LOOPBACK_HOSTS
        if is_reachable and not self.password:
            raise ValueError("a page that other machines can reach needs a password")
        return self


class Settings(Section):
    state_dir: LocalPath = Field(default_factory=default_state_dir)
    time_zone: ZoneInfo | None = None
    history_days: Duration = 180
    mqtt: MqttSettings | None = None
    home_assistant: HomeAssistantSettings | None = None
    web: WebSettings = Field(default_factory=WebSettings)
    alerts: AlertSettings = Field(default_factory=AlertSettings)
    inactivity: InactivitySettings = Field(default_factory=InactivitySettings)
    resident: Resident = Field(default_factory=Resident)
    carers: list[Carer] = Field(default_factory=list)
    boards: BoardSettings = Field(default_factory=BoardSettings)
    rooms: dict[RoomName, RoomSettings] = Field(default_factory=dict)
    satellite: SatelliteSettings | None = None

    def sensors(self) -> dict[SensorId, ConfiguredSensor]:
        return {
            SensorId(room_name, name): sensor
            for room_name, room in self.rooms.items()
            for name, sensor in room.sensors.items()
        }

    def sensor_infos(self) -> list[SensorInfo]:
        """Each with the most that it can provide."""
        return [
            SensorInfo(
                sensor_id,
                sensor.type.kind,
                sensor.settings.provides() or sensor.type.provides,
            )
            for sensor_id, sensor in self.sensors().items()
        ]

    @model_validator(mode="after")
    def _check_role(self) -> Self:
        if self.rooms and self.satellite:
            raise ValueError(
                "give either rooms, such as [rooms.bedroom.csi], or [satellite]"
            )
        return self

    @model_validator(mode="after")
    def _check_sources(self) -> Self:
        sources: list[Source] = []
        for sensor in self.sensors().values():
            sources += sensor.settings.sources()
        has_satellites = any(isinstance(each, SatelliteSource) for each in sources)
        if not self.mqtt and (self.satellite or has_satellites):
            raise ValueError("satellites talk through the broker: add [mqtt]")
        for source in sources:
            if isinstance(source, TopicSource) and not self.mqtt:
                raise ValueError(f"{source} is read from the broker: add [mqtt]")
            if isinstance(source, EntitySource) and not self.home_assistant:
                raise ValueError(f"{source} needs [home_assistant], with url and token")
            if isinstance(source, BoardSource) and source.name not in self.boards.keys:
                raise ValueError(f"{source} has no key in [boards.keys]")
        return self

    @model_validator(mode="after")
    def _check_sources_are_not_shared(self) -> Self:
        shares: dict[str, list[int | None]] = defaultdict(list)
        for sensor in self.sensors().values():
            for source in sensor.settings.sources():
                if isinstance(source, StreamSource | BoardSource):
                    shares[str(source)].append(sensor.settings.share_of_source())
        for name, taken in shares.items():
            if len(taken) > 1 and (None in taken or len(set(taken)) < len(taken)):
                raise ValueError(
                    f"two sensors have the source {name}, "
                    "and would take each other's data"
                )
        return self

    @model_validator(mode="after")
    def _check_carers(self) -> Self:
        if len({carer.name for carer in self.carers}) < len(self.carers):
            raise ValueError("two carers have the same name")
        return self


class _AllVariables(Variables, Settings):
    model_config = Variables.model_config
    # Untyped, because a room's sections are not fields that it could look up.
    rooms: dict[str, Any] = Field(default_factory=dict)


def load_settings(path: Path) -> Settings:
    return parse_settings(read_text(path), path)


def parse_settings(text: str, path: Path) -> Settings:
    """The settings that the file at `path` would give if it held this text."""
    try:
        given = read_given(text, _AllVariables)
        return Settings.model_validate(given, context={"folder": path.resolve().parent})
    except tomllib.TOMLDecodeError as error:
        raise HearthwatchError(f"{path} is not valid TOML: {error}") from None
    except SettingsError as error:
        raise HearthwatchError(f"a HEARTHWATCH_ variable is wrong: {error}") from None
    except ValidationError as error:
        raise HearthwatchError(f"{path}: {_explain(error)}") from None


def _explain(error: ValidationError) -> str:
    """The first fault's place and reason. Never its value, which may be a secret."""
    fault = error.errors()[0]
    place = ".".join(str(part) for part in fault["loc"] if part != "[key]")
    reason = fault["msg"].removeprefix("Value error, ")
    reason = reason.replace("Field required", "this setting is missing")
    return f"{place}: {reason}" if place else reason
