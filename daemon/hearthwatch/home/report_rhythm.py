"""Learns when a device sends its routine reports, and how many messages each has.

Times are the calendar's, because the device's own timer runs on while Hearthwatch
is down.
"""

from dataclasses import dataclass, replace
from itertools import pairwise
from statistics import mean, median_low
from typing import Self

from hearthwatch.core.clock import HOUR_S, MINUTE_S

BURST_S = MINUTE_S  # messages within this time of the first belong together
BURSTS_KEPT = 6
EQUAL_GAPS = 3  # this many in a row come from a timer, and not from a finger
MAX_PERIOD_S = 25 * HOUR_S
MAX_LOST_REPORTS = 2  # in a row
JITTER = 0.02  # of the period
MAX_JITTER_S = 2 * MINUTE_S


@dataclass(frozen=True)
class Burst:
    at: float
    messages: int = 1
    is_on_time: bool = False


@dataclass(frozen=True)
class Schedule:
    period_s: float
    last_at: float

    def expects(self, now: float) -> bool:
        """Only once for each report, so a press cannot pass for it unnoticed."""
        periods = round((now - self.last_at) / self.period_s)
        if not 1 <= periods <= 1 + MAX_LOST_REPORTS:
            return False
        error_s = now - self.last_at - periods * self.period_s
        return abs(error_s) <= _jitter_s(self.period_s)


@dataclass(frozen=True)
class Rhythm:
    bursts: tuple[Burst, ...] = ()  # the latest is last
    schedule: Schedule | None = None

    @property
    def has_extra_message(self) -> bool:
        """Whether the latest burst is larger than is usual."""
        earlier = [burst.messages for burst in self.bursts[:-1]]
        return self.bursts[-1].messages > median_low(earlier or [1])

    @property
    def is_routine(self) -> bool:
        """Whether the latest message was expected."""
        return self.bursts[-1].is_on_time and not self.has_extra_message

    def with_message(self, now: float) -> Self:
        if self.bursts and 0 <= now - self.bursts[-1].at <= BURST_S:
            *earlier, latest = self.bursts
            latest = replace(latest, messages=latest.messages + 1)
            return replace(self, bursts=(*earlier, latest))
        if self.schedule and self.schedule.expects(now):
            bursts = (*self.bursts, Burst(now, is_on_time=True))
            schedule: Schedule | None = replace(self.schedule, last_at=now)
        else:
            bursts = (*self.bursts, Burst(now))
            schedule = _find_schedule(bursts) or self.schedule
        return replace(self, bursts=bursts[-BURSTS_KEPT:], schedule=schedule)


def _jitter_s(period_s: float) -> float:
    return min(JITTER * period_s, MAX_JITTER_S)


def _find_schedule(bursts: tuple[Burst, ...]) -> Schedule | None:
    gaps = [after.at - before.at for before, after in pairwise(bursts)][-EQUAL_GAPS:]
    if len(gaps) < EQUAL_GAPS:
        return None
    period_s = mean(gaps)
    is_even = max(gaps) - min(gaps) <= _jitter_s(period_s)
    if is_even and BURST_S < period_s <= MAX_PERIOD_S:
        return Schedule(period_s, bursts[-1].at)
    return None
