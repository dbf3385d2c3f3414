"""The `report` command."""

import sys
from contextlib import closing
from datetime import UTC, date, datetime, timedelta
from pathlib import Path

import click

from hearthwatch.app.settings import Settings
from hearthwatch.app.wellbeing.recorded import RecordedPast
from hearthwatch.cli.history import have_daemon_flush
from hearthwatch.cli.installation import load_as_service, load_with_service_environment
from hearthwatch.cli.options import FILE, find_settings
from hearthwatch.cli.stopping import run_until_stopped
from hearthwatch.core.home_log import MAX_DAYS, read_home_log
from hearthwatch.home.wellbeing.from_log import trace_of_log
from hearthwatch.home.wellbeing.review import (
    DEFAULT_DAYS,
    Review,
    TracedPast,
    check_period,
    review,
)
from hearthwatch.outputs.report.sheet import as_sheet
from hearthwatch.outputs.report.table import as_csv, as_json_lines
from hearthwatch.outputs.report.text import as_text
from hearthwatch.storage.day_cache import DayCache

DAY = click.DateTime(["%Y-%m-%d"])


class Period:
    """The days that the options ask for."""

    def __init__(
        self, first: datetime | None, last: datetime | None, days: int | None
    ) -> None:
        if first and last and days:
            raise click.UsageError("give at most two of --from, --to and --days")
        self._first = first.date() if first else None
        self._last = last.date() if last else None
        self._days = days

    def resolve(self, latest: date, earliest: date | None = None) -> tuple[date, date]:
        """It ends on `latest` and begins on `earliest`, unless the options differ."""
        length = timedelta((self._days or DEFAULT_DAYS) - 1)
        try:
            if self._first and self._days:
                return self._first, self._first + length
            last = self._last or latest
            if earliest and not self._days:
                return self._first or earliest, last
            return self._first or last - length, last
        except OverflowError:
            raise click.UsageError("that period is outside the calendar") from None


@click.command()
@click.argument("home_log", type=FILE, required=False)
@click.option(
    "--config",
    type=FILE,
    help="The settings file. A home log takes only its rooms' kinds.",
)
@click.option("--from", "first", type=DAY, help="The first day.")
@click.option("--to", "last", type=DAY, help="The last day.  [default: the latest]")
@click.option(
    "--days",
    type=click.IntRange(1, MAX_DAYS),
    help=f"How many days.  [default: {DEFAULT_DAYS}, or all of a home log]",
)
@click.option(
    "--html", "output", flag_value="html", help="A printable sheet for a doctor."
)
@click.option(
    "--csv", "output", flag_value="csv", help="A row a day, for a spreadsheet."
)
@click.option(
    "--json", "output", flag_value="json", help="The same, as one JSON object a line."
)
def report(
    home_log: Path | None,
    config: Path | None,
    first: datetime | None,
    last: datetime | None,
    days: int | None,
    output: str | None,
) -> None:
    """Show how the resident has been.

    It reads the history, or else HOME_LOG. To print it, save the sheet and open it in
    a browser:

    hearthwatch report --html > sheet.html
    """
    period = Period(first, last, days)
    name = None
    if home_log:
        result = _review_log(home_log, config, period)
    else:
        settings = load_as_service(config or find_settings())
        name = settings.resident.name
        result = _review_history(settings, period)
    # As bytes, because the sheet and the CSV say that they are UTF-8.
    sys.stdout.buffer.write(_write(result, output, name).encode())


def _review_log(path: Path, config: Path | None, period: Period) -> Review:
    rooms = load_with_service_environment(config).rooms if config else {}
    profiles = {name.lower(): room for name, room in rooms.items()}  # as a log has them
    rows = read_home_log(path)
    first, last = period.resolve(rows[-1].time.date(), rows[0].time.date())
    check_period(first, last)  # before the slow part
    return review(TracedPast(trace_of_log(rows, profiles)), first, last)


def _review_history(settings: Settings, period: Period) -> Review:
    run_until_stopped(have_daemon_flush(settings))
    now = datetime.now(UTC).astimezone(settings.time_zone)
    first, last = period.resolve(now.date())
    with closing(DayCache(settings.state_dir)) as cache:
        return review(RecordedPast(settings, cache, lambda: now), first, last)


def _write(result: Review, output: str | None, name: str | None) -> str:
    if output == "html":
        return as_sheet(result, name)
    if output == "csv":
        return as_csv(result)
    if output == "json":
        return as_json_lines(result)
    return as_text(result)
