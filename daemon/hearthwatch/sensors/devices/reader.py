"""What the readers of topics and of entities have in common."""

from abc import ABC, abstractmethod
from enum import Enum, auto

from pydantic import BaseModel

from hearthwatch.core.roles import Role
from hearthwatch.sensors.devices.reports import Report
from hearthwatch.sensors.devices.settings import DeviceSettings

# Where it is unclear whether one of these is new, it is taken to be.
URGENT_ROLES = (Role.HELP_BUTTON, Role.FALL)


class Signal(Enum):
    OFF = auto()
    ON = auto()  # it has turned on just now
    STILL_ON = auto()  # it is on, but that is no news
    # A help button's flag is still on, in a live message. It may be a new press.
    REPEATED = auto()
    REPEATED_WITH_NEW_READINGS = auto()
    EVENT = auto()  # it has fired just now, and no OFF will follow


class Memory(BaseModel):
    """What is known of a device, which a restart must not forget."""

    was_heard: bool = False  # so its topic or entity is right
    was_understood: bool = False  # it has sent the field for its role
    silent_s: float = 0.0  # since it last sent anything new, while the daemon ran
    flag_is_on: bool = False  # in the last message on its topic


class Reader(ABC):
    """Decides what each report means, given those before it."""

    def __init__(self, settings: DeviceSettings, memory: Memory) -> None:
        self.settings = settings
        self.memory = memory
        self.battery_is_low = False

    @abstractmethod
    def read(self, report: Report, t: float) -> Signal | None: ...

    @property
    @abstractmethod
    def problem(self) -> str | None:
        """Why the device cannot be relied on, and what to do."""

    @property
    @abstractmethod
    def is_supervised(self) -> bool:
        """Whether another program will say if the device goes offline."""

    def warnings(self) -> list[str]:
        return ["its battery is low: change it"] if self.battery_is_low else []
