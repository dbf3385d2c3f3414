"""Measures the notes of a lasting change, on a real home's log.

    python benchmarks/changes.py LOG [--since 2030-01-31] [--seed 0]

Every note on the untouched log counts as false. The changes are simulated. Each is made
to the whole log, which is played once. Then every day is tried as the change's first:
the untouched days before it are joined to the changed days from it on. A change is
noted in time if the note's date is at most four days after that first day.

Days before --since show what is usual, but nothing in them is counted.
"""

import random
import statistics
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta

from daily_life import cat_rows, movement
from shared import add_log_options, parser_for, print_row

from hearthwatch.core.errors import HearthwatchError
from hearthwatch.core.home_log import LogRow, read_home_log
from hearthwatch.core.roles import Role
from hearthwatch.home.room_kinds import guess_kind
from hearthwatch.home.watch.layout import RoomKind
from hearthwatch.home.wellbeing.changes import LOOK_BACK_DAYS, find_changes
from hearthwatch.home.wellbeing.day import Day, summarise
from hearthwatch.home.wellbeing.from_log import trace_of_log
from hearthwatch.home.wellbeing.measures import Measure
from hearthwatch.home.wellbeing.spans import dates

LEARNING_DAYS = 14  # not counted, unless --since says otherwise
IN_TIME_DAYS = 4
FOLLOWED_DAYS = 7

# One trip begins in each of these ranges of hours.
TRIP_HOURS = ((0.5, 1.75), (2, 3.25), (3.5, 5))
TRIP_MINUTES = (1, 5)
BURST_S = (3, 10)
PAUSE_S = (10, 30)

Rows = list[LogRow]


def room_of_kind(rows: Rows, kind: RoomKind) -> str:
    for room in sorted({row.room for row in rows}):
        if guess_kind(room) is kind:
            return room
    raise HearthwatchError(f"the log has no {kind}")


def with_night_trips(rows: Rows, rng: random.Random) -> Rows:
    """They are added whether or not the resident is in bed at that hour."""
    bedroom = room_of_kind(rows, RoomKind.BEDROOM)
    bathroom = room_of_kind(rows, RoomKind.BATHROOM)
    added = []
    for day in dates(rows[0].time.date(), rows[-1].time.date()):
        for hours in TRIP_HOURS:
            at = datetime.combine(day, time(), rows[0].time.tzinfo)
            at += timedelta(hours=rng.uniform(*hours))
            added += movement(bedroom, at, rng.uniform(*BURST_S))
            ends = at + timedelta(minutes=rng.uniform(*TRIP_MINUTES))
            while (at := at + timedelta(seconds=rng.uniform(*PAUSE_S))) < ends:
                added += movement(bathroom, at, rng.uniform(*BURST_S))
            added += movement(bedroom, at, rng.uniform(*BURST_S))
    return rows + added


def keep_movements(rows: Rows, is_kept: Callable[[LogRow], bool]) -> Rows:
    kept = []
    dropping = set()
    for row in rows:
        if row.role is Role.MOTION and row.is_on and not is_kept(row):
            dropping.add(row.room)
        elif row.role is Role.MOTION and not row.is_on and row.room in dropping:
            dropping.remove(row.room)
        else:
            kept.append(row)
    return kept


def with_half_the_movements(rows: Rows, rng: random.Random) -> Rows:
    return keep_movements(rows, lambda _: rng.random() < 0.5)


def with_half_the_time_still(rows: Rows, _: random.Random) -> Rows:
    return keep_movements(rows, lambda row: row.time.minute < 30)


@dataclass(frozen=True)
class Trial:
    name: str
    measure: Measure
    change: Callable[[Rows, random.Random], Rows]


TRIALS = (
    Trial("three more night trips", Measure.NIGHT_TRIPS, with_night_trips),
    Trial("half the movements, at random", Measure.ACTIVE, with_half_the_movements),
    Trial("still for half of each hour", Measure.ACTIVE, with_half_the_time_still),
)


def days_of(rows: Rows, calendar: Sequence[date]) -> list[Day]:
    trace = trace_of_log(sorted(rows, key=lambda row: row.time))
    return [summarise(trace, day, trace.span.end) for day in calendar]


def delays(
    untouched: list[Day], changed: list[Day], measure: Measure, since: date
) -> list[int | None]:
    """For each first day, the days until the note. None if there was none in a week."""
    found = []
    for start in range(len(untouched) - FOLLOWED_DAYS):
        first = untouched[start].date
        if first < since:
            continue
        before = untouched[max(start - LOOK_BACK_DAYS, 0) : start]
        changes = find_changes(before + changed[start : start + FOLLOWED_DAYS + 1])
        waits = [
            (change.noted - first).days
            for change in changes
            if change.measure is measure and change.noted >= first
        ]
        found.append(min(waits, default=None))
    return found


def print_home(name: str, rows: Rows, extra: Rows, since: date, seed: int) -> None:
    """The extra rows are not the resident's, so no change is made to them."""
    calendar = dates(rows[0].time.date(), rows[-1].time.date())
    untouched = days_of(rows + extra, calendar)
    notes = {each.noted for each in find_changes(untouched) if each.noted >= since}
    false_notes = f"{len(notes)} in {(calendar[-1] - since).days} days"
    for trial in TRIALS:
        changed = days_of(trial.change(rows, random.Random(seed)) + extra, calendar)
        waits = delays(untouched, changed, trial.measure, since)
        noted = [wait for wait in waits if wait is not None]
        print_row(
            name,
            false_notes,
            trial.name,
            len(waits),
            sum(wait <= IN_TIME_DAYS for wait in noted),
            len(noted),
            statistics.median(noted) if noted else "none",
        )


def main() -> None:
    parser = parser_for(__doc__)
    add_log_options(parser)
    options = parser.parse_args()
    try:
        rows = read_home_log(options.log)
        since = options.since or rows[0].time.date() + timedelta(LEARNING_DAYS)
        columns = ["Home", "False notes", "Change", "First days tried"]
        columns += ["Noted in 4 days", "in 7", "Median days"]
        print_row(*columns)
        print_row(*["---"] * len(columns))
        print_home("plain", rows, [], since, options.seed)
        cat = cat_rows(rows, random.Random(options.seed))
        print_home("with a simulated cat", rows, cat, since, options.seed)
    except (HearthwatchError, OSError) as error:
        parser.error(str(error))


if __name__ == "__main__":
    main()
