"""The base classes of a sensor's pipeline: bytes, then samples, then findings.

Everything in a pipeline is synchronous and free of I/O. Its results depend neither on
how the bytes were cut into blocks nor on how fast they arrived.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any, Generic, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from hearthwatch.core.findings import Fall, Finding
from hearthwatch.core.sensors import Sight

Floats = NDArray[np.floating[Any]]

# The end of a recording counts as this much silence, which is enough to finish a walk.
QUIET_S = 5.0


@dataclass(frozen=True)
class Samples:
    """A batch of samples in time order. Each field is an array, one row per sample."""

    # Seconds since the stream's first sample. It never decreases.
    t: NDArray[np.float64]

    def __len__(self) -> int:
        return len(self.t)

    def __getitem__(self, rows: slice | NDArray[Any]) -> Self:
        columns = [column[rows] for column in vars(self).values()]
        return type(self)(*columns)

    @classmethod
    def join(cls, batches: Sequence[Self]) -> Self:
        """Concatenate batches into one."""
        columns_by_batch = [vars(batch).values() for batch in batches]
        parts_by_column = zip(*columns_by_batch, strict=True)
        columns = [np.concatenate(parts) for parts in parts_by_column]
        return cls(*columns)


S = TypeVar("S", bound=Samples)


class Decoder(ABC, Generic[S]):
    """Turns the bytes of a recording format into samples.

    It uses bounded memory. Bad input is dropped and counted, and never raises.
    """

    # How many records have been dropped.
    dropped = 0
    # Why the latest record was dropped, in words for the user.
    problem = ""

    @abstractmethod
    def feed(self, data: bytes) -> S:
        """Return the samples that these bytes complete."""

    @abstractmethod
    def reset(self) -> None:
        """Discard any incomplete record, as its writer has left. Time carries on."""

    def warnings(self) -> list[str]:
        """Return the faults in the input that did not cause a record to be dropped."""
        return []

    def why_unusable(self) -> str:
        """Return why the latest records, though readable, gave no samples, or ""."""
        return ""

    def doubt(self) -> str:
        """Return why the samples may come from the wrong place, or ""."""
        return ""

    def drop(self, problem: str, count: int = 1) -> None:
        """Count records as dropped, and remember why."""
        self.dropped += count
        self.problem = problem


class FallVerdict(Enum):
    """What became of an alert."""

    FALSE_ALARM = auto()  # says a carer
    SAID_OK = auto()  # the resident has, which does not show that they did not fall
    WALKED_AWAY = auto()  # before anybody answered
    EMERGENCY = auto()


class Detector(ABC, Generic[S]):
    """Turns samples into findings, in time order.

    A state is reported when it is first known, and then whenever it changes.
    """

    # The classes of finding that this detector can ever report.
    provides: frozenset[type[Finding]]
    # Why the samples that arrive are of no use, or "" if they are usable.
    blind = ""
    # How much more of the stream can be buffered without making a finding late.
    slack_s = 0.0
    # How much longer it can be buffered, because no finding that may come is urgent.
    spare_s = 0.0
    # How long a silence is a fault now, for a kind of sensor that has no fixed limit.
    max_silence_s: float | None = None

    @abstractmethod
    def feed(self, samples: S) -> list[Finding]:
        """Return the findings that a batch leads to. The batch is never empty."""

    def advance(self, t: float) -> list[Finding]:
        """Return the findings that are due when time reaches `t` with no new sample.

        The next sample's time may still be a little earlier than `t`.
        """
        return []

    def resume(self) -> list[Finding]:
        """Samples come again after an outage, and the room has forgotten every state.

        Report each state anew once data from after the outage shows it. Return those
        that such data has shown already.
        """
        return []

    def warnings(self) -> list[str]:
        """Return what is wrong or missing now, each with its remedy.

        A warning's text stays the same for as long as its fault lasts.
        """
        return []

    def sight(self) -> Sight | None:
        """Return None if this kind of detector does not judge its own sight."""
        return None

    def handle_verdict(self, verdict: FallVerdict, fall: Fall | None) -> None:
        """Learn from a verdict on a fall that this detector reported.

        `fall` is None for an emergency in which it reported none.
        """


def detect(detector: Detector[S], samples: S) -> list[Finding]:
    """Return all the findings in a whole recording."""
    findings = detector.feed(samples)
    final_findings = detector.advance(samples.t[-1] + QUIET_S)
    return findings + final_findings


class Wire:
    """Converts what a live source sends into its recording format.

    One decoder can then read both live data and recordings. This base class passes
    bytes through. Subclasses add timestamps for sources that send none.
    """

    # The bytes that a recording starts with.
    header = b""
    # How many messages have been dropped.
    dropped = 0

    def transcribe(self, data: bytes, now: float) -> bytes:
        """Return bytes that arrived at the time `now`, in the recording format."""
        return data

    def reset(self) -> None:
        """Discard any incomplete message, as the source has disconnected."""
