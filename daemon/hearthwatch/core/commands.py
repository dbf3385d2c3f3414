"""What people and other programs can tell the home to do."""

from dataclasses import dataclass
from datetime import date
from enum import StrEnum

from hearthwatch.core.errors import HearthwatchError

MAX_NAME_LENGTH = 64
MAX_TRAVEL_MINUTES = 240


class Command(StrEnum):
    ACKNOWLEDGE = "acknowledge"
    FALSE_ALARM = "false_alarm"
    RESOLVE = "resolve"
    REOPEN = "reopen"  # undoes `resolve` or `false_alarm`
    TEST = "test"
    AWAY = "away"
    BACK = "back"
    CALIBRATE = "calibrate"
    ASKED = "asked"  # the question has been put to the resident
    OK = "ok"
    HELP = "help"


class Interface(StrEnum):
    """What a command came through."""

    PAGE = "the page"
    COMMAND_LINE = "the command line"
    MQTT = "MQTT"
    BUTTON = "a button"
    NOTIFICATION = "a notification"


@dataclass(frozen=True)
class Request:
    """A command for one room, or for the whole home."""

    room: str
    command: Command
    alert_id: str | None = None  # without it, an answer is for all the room's alerts
    by: str | None = None  # a person's name, or else the interface that was used
    until: date | None = None  # for `away`: the last day
    via: Interface | None = None
    minutes: int | None = None  # for `acknowledge`: how long the carer takes to arrive
    rings: int | None = None  # with it, an answer to an earlier ring is refused
    only_top: bool = False  # an answer without an id is for the most urgent alert

    def __post_init__(self) -> None:
        if self.until is not None and self.command is not Command.AWAY:
            raise HearthwatchError("only the command away takes an end date")
        if self.minutes is None:
            return
        if self.command is not Command.ACKNOWLEDGE:
            raise HearthwatchError("only the command acknowledge takes minutes")
        if not 1 <= self.minutes <= MAX_TRAVEL_MINUTES:
            raise HearthwatchError(f"minutes must be from 1 to {MAX_TRAVEL_MINUTES}")


def signature(by: str | None, via: Interface | None) -> str:
    """Such as " by Anna, through MQTT", to follow what was done."""
    if via is None:
        return f" by {by}" if by else ""
    if by in (None, via):
        return f" through {via}"
    return f" by {by}, through {via}"


def read_command(text: str, room: str) -> Command:
    try:
        return Command(text)
    except ValueError:
        message = f"there is no command {text[:40]!r} for {room}"
        raise HearthwatchError(message) from None


def read_date(text: str) -> date:
    try:
        return date.fromisoformat(text.strip())
    except ValueError:
        message = f"the date {text[:40]!r} is not like 2030-01-31"
        raise HearthwatchError(message) from None


def tidy_signature(text: str) -> str:
    """Who gave a command, as one short line. An odd name must not stop an answer."""
    printable = "".join(letter if letter.isprintable() else " " for letter in text)
    return " ".join(printable.split())[:MAX_NAME_LENGTH]
