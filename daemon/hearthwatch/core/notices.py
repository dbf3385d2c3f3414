"""The kinds of notice: who gets each, how loudly, and which replaces which."""

from dataclasses import dataclass
from enum import Enum, StrEnum, auto
from typing import Self


class Loudness(StrEnum):
    QUIET = "quiet"  # the phone shows it without a sound
    NORMAL = "normal"
    ALARM = "alarm"


class Interest(StrEnum):
    """The notices that each carer can switch on or off, by this name in the settings.

    Technical notices and changes go to the first carer by default. Any other is off.
    """

    TECHNICAL = "technical"
    MORNING = "morning"
    WEEKLY = "weekly"
    CHANGES = "changes"


class Matter(Enum):
    """Something whose state notices report. Only the latest of them is still true."""

    SENSOR = auto()
    PART = auto()  # of the daemon itself
    BUTTON = auto()
    AWAY = auto()
    MORNING = auto()


@dataclass(frozen=True)
class NoticeRules:
    """How the notices of one kind reach carers."""

    title: str  # {room} stands for the room's name
    interest: Interest | None = None  # None: every carer gets it
    # It replaces an unsent notice with the same matter, room and subject.
    matter: Matter | None = None
    ends_fault: bool = False
    # Its subject is an alert's id, and it is not sent once that alert is cleared.
    ends_with_alert: bool = False
    loudness: Loudness = Loudness.QUIET
    # It is sent in trial mode too, as the news that a trial has begun must be.
    ignores_trial: bool = False

    @property
    def is_technical(self) -> bool:
        """Technical notices that come close together are sent as one message."""
        return self.interest is Interest.TECHNICAL


def _technical(
    title: str, matter: Matter | None = None, ends_fault: bool = False
) -> NoticeRules:
    return NoticeRules(title, Interest.TECHNICAL, matter, ends_fault)


class NoticeKind(StrEnum):
    """The table of notice kinds. A new kind is one row."""

    UNWATCHED = "unwatched", _technical("{room} is unwatched", Matter.SENSOR)
    STILL_UNWATCHED = (
        "still_unwatched",
        _technical("{room} is still unwatched", Matter.SENSOR),
    )
    WATCHED = "watched", _technical("{room} is watched", Matter.SENSOR, ends_fault=True)
    FAILING = "failing", _technical("something is not working", Matter.PART)
    WORKING = "working", _technical("working again", Matter.PART, ends_fault=True)
    WAS_DOWN = "was_down", _technical("the home was not watched for a while")
    HISTORY_LOST = "history_lost", _technical("the history was damaged")
    AWAY = "away", NoticeRules("away is on", matter=Matter.AWAY)
    BACK = "back", NoticeRules("away has ended", matter=Matter.AWAY)
    # During an alarm that only a person can end.
    SIGN_OF_LIFE = (
        "sign_of_life",
        NoticeRules(
            "news about the alarm", ends_with_alert=True, loudness=Loudness.NORMAL
        ),
    )
    ALARM_LOST = (
        "alarm_lost",
        NoticeRules("an alarm may have been lost", loudness=Loudness.NORMAL),
    )
    RESTORED = (
        "restored",
        NoticeRules("restored from a backup", loudness=Loudness.NORMAL),
    )
    SILENCED = (
        "silenced",
        NoticeRules("an alert was switched off", loudness=Loudness.NORMAL),
    )
    MUTED = (
        "muted",
        NoticeRules(
            "some alarms were switched off",
            loudness=Loudness.NORMAL,
            ignores_trial=True,
        ),
    )
    REMOVED = (
        "removed",
        NoticeRules("you no longer get the alarms", loudness=Loudness.NORMAL),
    )
    UNSURE_PRESS = (
        "unsure_press",
        NoticeRules(
            "a help button may be pressed", matter=Matter.BUTTON, ignores_trial=True
        ),
    )
    UP_AND_ABOUT = (
        "up_and_about",
        NoticeRules("up and about", Interest.MORNING, Matter.MORNING),
    )
    WEEK = "week", NoticeRules("how the week went", Interest.WEEKLY)
    CHANGE = "change", NoticeRules("a change in the routine", Interest.CHANGES)

    rules: NoticeRules

    def __new__(cls, value: str, rules: NoticeRules) -> Self:
        kind = str.__new__(cls, value)
        kind._value_ = value
        kind.rules = rules
        return kind
