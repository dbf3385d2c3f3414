"""Putting a name to a walk."""

from collections import deque
from typing import NamedTuple, Protocol

from hearthwatch.floor.gait import Gait, Measured, pool
from hearthwatch.floor.residents import Residents

SURE = 0.7  # the confidence at which a walk is named
BEYOND_DOUBT = 0.85  # and at which it is learnt from
PLAUSIBLE = 0.4  # what a walk needs on its own before earlier walks may speak for it
CONSECUTIVE_S = 120.0
POOLED_WALKS = 4
LEARNT_STEPS = 4


class Opinion(NamedTuple):
    person: str | None = None
    best: str | None = None
    confidence: float = 0.0


class Namer(Protocol):
    def name(self, t: float, walk: Measured) -> Opinion: ...


class ResidentNamer:
    """Adds up the evidence of consecutive walks, and lets the residents follow their slow change."""

    def __init__(self, residents: Residents, sure: float = SURE) -> None:
        self._residents = residents
        self._sure = sure
        self._streak: deque[Gait] = deque(maxlen=POOLED_WALKS)
        self._streak_name = ""
        self._streak_t = 0.0

    def name(self, t: float, walk: Measured) -> Opinion:
        if walk.gait is None or (alone := self._residents.match(walk.gait)) is None:
            self._streak.clear()
            return Opinion()
        if not (
            self._streak
            and t - self._streak_t <= CONSECUTIVE_S
            and alone.name == self._streak_name
            and alone.confidence >= PLAUSIBLE
            and self._residents.alike(walk.gait, pool(self._streak))
        ):
            self._streak.clear()
        self._streak.append(walk.gait)
        self._streak_name, self._streak_t = alone.name, t
        together = self._residents.match(pool(self._streak))
        name, confidence = together if together and together.name == alone.name else alone
        if min(confidence, alone.confidence) >= BEYOND_DOUBT and walk.gait.steps >= LEARNT_STEPS:
            self._residents.follow(name, walk.gait)
        return Opinion(name if confidence >= self._sure else None, name, confidence)
