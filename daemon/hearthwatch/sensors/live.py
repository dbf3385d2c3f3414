"""A running sensor, as the parts that watch it see it."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any, Protocol

from hearthwatch.core.events import WizardPhase
from hearthwatch.core.findings import Finding
from hearthwatch.core.formats import Format
from hearthwatch.core.sensors import SensorId


@dataclass(frozen=True)
class Batch:
    """Some of a sensor's bytes, with the samples and findings that they gave."""

    data: bytes  # in the recording format
    samples: Any  # the format's subclass of Samples
    findings: Sequence[Finding]


Tap = Callable[[Batch], None]


class LiveSensor(Protocol):
    @property
    def id(self) -> SensorId: ...

    @property
    def format(self) -> Format: ...

    @property
    def header(self) -> bytes:
        """What a recording of this sensor starts with."""

    @property
    def problem(self) -> str | None:
        """Why it is offline, or None while it works."""

    def now(self) -> float:
        """The daemon's steady seconds."""

    def tapped(self, tap: Tap, can_wait: bool = False) -> AbstractContextManager[None]:
        """Pass a copy of each batch to `tap`. If it can wait, they come less often."""

    def renew_detector(self) -> None: ...


# A wizard reports its phase, the share that is done, and words for the user.
ReportProgress = Callable[[WizardPhase, float, str], None]
