"""Measures false alarms, and how soon a collapse is noticed, on a real home's log.

    python benchmarks/daily_life.py LOG [--since 2030-01-31] [--runs 4] [--seed 0]

The home starts with nothing learnt, and nobody answers it. So a question is an alert
that became suspected, and an alarm comes as in a home with no way to ask. Every alert
on the untouched log counts as false.

The collapses are simulated. Once a week, a day is cut out of the log, from a moment at
which the resident had been busy. They lie there motionless, or stir now and then. Rows
before --since are played, so that the home learns from them, but nothing is counted.
"""

import argparse
import random
import statistics
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime, time, timedelta
from enum import StrEnum

from shared import add_log_options, parser_for, print_row

from hearthwatch.core.alerts import AlertState
from hearthwatch.core.errors import HearthwatchError
from hearthwatch.core.events import AlertChanged, Event
from hearthwatch.core.home_log import LogRow, read_home_log
from hearthwatch.core.roles import Role
from hearthwatch.home.playback import Playback
from hearthwatch.home.room_kinds import guess_kind
from hearthwatch.home.settings import HomeConfig
from hearthwatch.home.watch.layout import RoomKind
from hearthwatch.simulation.days.habits import prowls
from hearthwatch.simulation.days.person import STIR_S
from hearthwatch.simulation.days.scenarios import STIR_GAP_MINUTES, Collapse

MINUTE = timedelta(minutes=1)
MONTH = timedelta(days=30)
LEARNING_TIME = timedelta(days=14)  # not counted, unless --since says otherwise
COLLAPSE_SPACING = timedelta(days=7)
TIME_DOWN = timedelta(days=1)  # an alarm that has not come by then is missed

# The resident is busy after this much motion in this time, with no door used lately.
MIN_BUSY_MOTION = timedelta(seconds=20)
BUSY_WINDOW = timedelta(minutes=2)
MIN_TIME_SINCE_DOOR = timedelta(minutes=5)

COLUMNS = (
    "Home",
    "False alarms in 30 days",
    "Questions in 30 days",
    "Collapse",
    "Count",
    "Median minutes to question",
    "to alarm",
    "to alarm, in the bathroom",
    "Slowest alarm",
    "Missed",
)


class Variant(StrEnum):
    PLAIN = "plain"
    CAT = "with a simulated cat"
    NO_DOOR = "without the door"


@dataclass
class AlertTimes:
    """When each alert first reached each state, by its id."""

    questions: dict[str, datetime] = field(default_factory=dict)
    alarms: dict[str, datetime] = field(default_factory=dict)


@dataclass(frozen=True)
class Delay:
    """The minutes from one collapse. What never came counts as the whole time down."""

    room: str
    to_question: float  # or to the alarm, if nobody was asked first
    to_alarm: float


def play(rows: Sequence[LogRow]) -> AlertTimes:
    playback = Playback(rows, HomeConfig(sensors=[]))
    times = AlertTimes()

    def note_alert(event: Event) -> None:
        if not isinstance(event, AlertChanged):
            return
        if event.alert.state is AlertState.SUSPECTED:
            times.questions.setdefault(event.alert.id, playback.clock.calendar())
        elif event.alert.state is AlertState.ALARM:
            times.alarms.setdefault(event.alert.id, playback.clock.calendar())

    playback.context.bus.subscribe(note_alert)
    for row in rows:
        playback.play(row)
    return times


def movement(room: str, start: datetime, seconds: float) -> list[LogRow]:
    end = start + timedelta(seconds=seconds)
    return [
        LogRow(start, room, Role.MOTION, True),
        LogRow(end, room, Role.MOTION, False),
    ]


def cat_rows(rows: Sequence[LogRow], rng: random.Random) -> list[LogRow]:
    """The cat of the simulated days, in this log's rooms."""
    rooms = sorted({row.room for row in rows if row.role is Role.MOTION})
    span = rows[-1].time - rows[0].time
    added = []
    for step in prowls(rng, span.total_seconds()):
        start = rows[0].time + timedelta(seconds=step.start)
        added += movement(rng.choice(rooms), start, step.end - step.start)
    return added


def as_variant(
    rows: Sequence[LogRow], variant: Variant, cat: Sequence[LogRow]
) -> list[LogRow]:
    changed = list(rows)
    if variant is Variant.CAT:
        changed += cat
    elif variant is Variant.NO_DOOR:
        changed = [row for row in rows if row.role is not Role.DOOR]
    return sorted(changed, key=lambda row: row.time)


def busy_moments(rows: Sequence[LogRow]) -> Iterator[LogRow]:
    """The rows at which all motion stops, while the resident is surely in and awake.

    A hall is left out, since the log does not say whether they went out from it.
    """
    moving_since: dict[str, datetime] = {}
    recent: deque[tuple[datetime, timedelta]] = deque()  # ends and lengths of motion
    door_used = rows[0].time
    for row in rows:
        if row.role is Role.DOOR:
            door_used = row.time
        if row.role is not Role.MOTION:
            continue
        if row.is_on:
            moving_since.setdefault(row.room, row.time)
            continue
        recent.append((row.time, row.time - moving_since.pop(row.room, row.time)))
        while row.time - recent[0][0] > BUSY_WINDOW:
            recent.popleft()
        is_busy = sum((length for _, length in recent), timedelta()) >= MIN_BUSY_MOTION
        is_settled = row.time - door_used > MIN_TIME_SINCE_DOOR and not moving_since
        if is_busy and is_settled and guess_kind(row.room) is not RoomKind.HALL:
            yield row


def choose_collapses(
    moments: Sequence[LogRow], since: datetime, end: datetime, rng: random.Random
) -> list[LogRow]:
    """One on the same day of each week."""
    chosen = []
    day = since + timedelta(rng.randrange(COLLAPSE_SPACING.days))
    while day + timedelta(1) + TIME_DOWN < end:
        that_day = [row for row in moments if day <= row.time < day + timedelta(1)]
        if that_day:
            chosen.append(rng.choice(that_day))
        day += COLLAPSE_SPACING
    return chosen


def with_collapse(
    rows: Sequence[LogRow], at: LogRow, collapse: Collapse, rng: random.Random
) -> list[LogRow]:
    ends = at.time + TIME_DOWN
    before = [row for row in rows if row.time <= at.time]
    after = [row for row in rows if row.time > ends]

    # All goes quiet, except that presence still finds them where they lie.
    last_rows = {(row.room, row.role): row for row in before}
    down = []
    for row in last_rows.values():
        if row.is_on:
            sees_them = row.role is Role.PRESENCE and row.room == at.room
            down.append(
                LogRow(ends if sees_them else at.time, row.room, row.role, False)
            )

    stirs_at = at.time
    while collapse is Collapse.STIRRING:
        stirs_at += rng.uniform(*STIR_GAP_MINUTES) * MINUTE
        if stirs_at + MINUTE > ends:
            break
        down += movement(at.room, stirs_at, rng.uniform(*STIR_S))
    return before + sorted(down, key=lambda row: row.time) + after


def minutes_to_first(times: Sequence[datetime], start: datetime) -> float:
    waits = [each - start for each in times if each > start]
    return min([TIME_DOWN, *waits]) / MINUTE


class Measurement:
    """Every variant of the home gets the same collapses."""

    def __init__(self, rows: list[LogRow], options: argparse.Namespace) -> None:
        self._rows = rows
        self._seed = options.seed
        self._end = rows[-1].time
        self._since = rows[0].time + LEARNING_TIME
        if options.since:
            midnight = datetime.combine(options.since, time(), rows[0].time.tzinfo)
            self._since = max(midnight, rows[0].time)

        rng = random.Random(options.seed)
        self._cat = cat_rows(rows, rng)
        moments = list(busy_moments(rows))
        self._runs = [
            choose_collapses(moments, self._since, self._end, rng)
            for _ in range(options.runs)
        ]
        if not any(self._runs):
            raise HearthwatchError(f"too little life is logged after {self._since}")

    def print_variant(self, variant: Variant) -> None:
        untouched = play(as_variant(self._rows, variant, self._cat))
        false_alarms = self._monthly(untouched.alarms)
        questions = self._monthly(untouched.questions)
        for collapse in Collapse:
            delays = list(self._delays(variant, collapse))
            to_alarm = [delay.to_alarm for delay in delays]
            in_bathroom = [
                delay.to_alarm
                for delay in delays
                if guess_kind(delay.room) is RoomKind.BATHROOM
            ]
            print_row(
                variant,
                f"{false_alarms:.1f}",
                f"{questions:.1f}",
                collapse,
                len(delays),
                median_text([delay.to_question for delay in delays]),
                median_text(to_alarm),
                median_text(in_bathroom),
                f"{max(to_alarm):.0f}",
                to_alarm.count(TIME_DOWN / MINUTE),
            )

    def _monthly(self, times: dict[str, datetime]) -> float:
        count = sum(self._since <= each <= self._end for each in times.values())
        return count * MONTH / (self._end - self._since)

    def _delays(self, variant: Variant, collapse: Collapse) -> Iterator[Delay]:
        rng = random.Random(self._seed)
        for moments in self._runs:
            rows = self._rows
            for moment in moments:
                rows = with_collapse(rows, moment, collapse, rng)
            times = play(as_variant(rows, variant, self._cat))
            alarms = list(times.alarms.values())
            alerts = [*times.questions.values(), *alarms]
            for moment in moments:
                yield Delay(
                    room=moment.room,
                    to_question=minutes_to_first(alerts, moment.time),
                    to_alarm=minutes_to_first(alarms, moment.time),
                )


def median_text(minutes: Sequence[float]) -> str:
    return f"{statistics.median(minutes):.0f}" if minutes else "none"


def main() -> None:
    parser = parser_for(__doc__)
    add_log_options(parser)
    parser.add_argument("--runs", type=int, default=4, help="sets of collapses")
    options = parser.parse_args()
    try:
        measurement = Measurement(read_home_log(options.log), options)
    except (HearthwatchError, OSError) as error:
        parser.error(str(error))
    print_row(*COLUMNS)
    print_row(*["---"] * len(COLUMNS))
    for variant in Variant:
        measurement.print_variant(variant)


if __name__ == "__main__":
    main()
