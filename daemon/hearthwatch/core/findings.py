"""What detectors tell a room.

`t` is the time of the decision, in seconds from the stream's first sample.
"""

from dataclasses import dataclass, field
from enum import StrEnum


class Strength(StrEnum):
    """How much something moves."""

    SLIGHT = "slight"  # as in twitching or fidgeting, and at the start of any movement
    STRONG = "strong"  # as in walking about


@dataclass(frozen=True)
class Motion:
    """Movement has started, stopped, or changed its strength."""

    t: float
    state: bool
    may_be_noise: bool = True  # if so, it counts as movement only once it has lasted
    strength: Strength | None = None  # None if still, or if the sensor cannot tell


@dataclass(frozen=True)
class Presence:
    """Whether somebody is in the room."""

    t: float
    state: bool | None  # None: the sensor cannot tell, which never means empty


@dataclass(frozen=True)
class Activity:
    """What somebody is doing, as one of a model's labels."""

    t: float
    state: str


@dataclass(frozen=True)
class SteadyWalk:
    """Walking since the latest fall, for long enough to show that somebody is up."""

    t: float


@dataclass(frozen=True)
class Fall:
    t: float
    confidence: float


@dataclass(frozen=True)
class Breathing:
    t: float
    per_minute: float | None  # None: no clear breathing


@dataclass(frozen=True)
class Footstep:
    t: float


@dataclass(frozen=True)
class Walk:
    """One finished crossing of a floor."""

    t: float
    person: str | None  # None unless the detector is sure
    best: str | None  # the likeliest resident, however unsure
    confidence: float
    direction: str
    speed: float  # metres a second
    # What enrolment learns from. None unless one person walked cleanly.
    # It is never published.
    gait: tuple[float, ...] | None = field(default=None, repr=False)


@dataclass(frozen=True)
class Lying:
    """Whether a body is lying on the floor."""

    t: float
    state: bool
    is_news: bool = True  # False for a body that was reported before an outage


@dataclass(frozen=True)
class Door:
    """An outside door has opened or closed."""

    t: float
    state: bool  # True when open


@dataclass(frozen=True)
class HelpButton:
    """The resident has pressed a button to call for help."""

    t: float


@dataclass(frozen=True)
class HelpFlagRepeated:
    """A help button still says "pressed": a new press, or only a routine report."""

    t: float
    has_new_readings: bool  # such as the battery's, which may be why it was sent


@dataclass(frozen=True)
class OkButton:
    """The resident has pressed a button to say that all is well."""

    t: float


Finding = (
    Motion
    | Presence
    | Activity
    | SteadyWalk
    | Fall
    | Breathing
    | Footstep
    | Walk
    | Lying
    | Door
    | HelpButton
    | HelpFlagRepeated
    | OkButton
)
FindingTypes = frozenset[type[Finding]]
