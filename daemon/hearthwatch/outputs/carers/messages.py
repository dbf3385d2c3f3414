"""A message for a carer, as it waits and as it is sent."""

from dataclasses import dataclass

from hearthwatch.core.alerts import AlertInfo, AlertState
from hearthwatch.core.events import Notice
from hearthwatch.core.notices import Loudness, NoticeKind


@dataclass(frozen=True)
class Letter:
    """A message that the first release left in the journal."""

    room: str
    title: str
    body: str
    alarm_id: str | None = None


@dataclass(frozen=True)
class Waiting:
    """What a carer is to be told. It is put into words when it is sent."""

    carer: str
    room: str
    about: AlertInfo | Notice | Letter
    queued: float  # on the home's clock
    is_quiet: bool = False

    @property
    def alert_id(self) -> str | None:
        if isinstance(self.about, AlertInfo):
            return self.about.id
        if isinstance(self.about, Letter):
            return self.about.alarm_id
        return None

    @property
    def is_alarm(self) -> bool:
        if isinstance(self.about, AlertInfo):
            return self.about.state is AlertState.ALARM
        return self.alert_id is not None

    @property
    def is_technical(self) -> bool:
        return isinstance(self.about, Notice) and self.about.kind.rules.is_technical

    @property
    def is_farewell(self) -> bool:
        return isinstance(self.about, Notice) and self.about.kind is NoticeKind.REMOVED


@dataclass(frozen=True)
class Button:
    label: str
    token: str  # what the service hands back when it is pressed


@dataclass(frozen=True)
class Message:
    title: str
    body: str
    loudness: Loudness = Loudness.NORMAL
    buttons: tuple[Button, ...] = ()
