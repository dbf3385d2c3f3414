"""The `history` command."""

import csv
import json
import sys
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

import click

from hearthwatch.api.client import NotRunningError, connect_to_running
from hearthwatch.app.past import read_log
from hearthwatch.app.settings import Settings
from hearthwatch.cli.installation import load_as_service
from hearthwatch.cli.options import config_option
from hearthwatch.cli.stopping import run_until_stopped
from hearthwatch.core.clock import iso
from hearthwatch.core.home_log import write_home_log
from hearthwatch.core.records import Fields, RecordType, record_type, to_fields
from hearthwatch.core.tables import BYTE_ORDER_MARK, spreadsheet_safe
from hearthwatch.outputs.wording import describe
from hearthwatch.storage.history import LISTED_TYPES, RECORDED_TYPES
from hearthwatch.storage.history_reader import Entry, HistoryReader


@dataclass(frozen=True)
class _Table:
    csv_columns: list[str]
    text_line: str


EVENTS = _Table(
    ["time", "room", "type", "text", "state", "kind", "id", "person", "speed"],
    "{time:.19}  {room}: {text}",
)
SPEEDS = _Table(
    ["person", "week", "speed", "walks"],
    "{person}: week of {week}, {speed:.2f} m/s over {walks} walks",
)


@click.command()
@config_option
@click.option(
    "--days",
    type=click.FloatRange(0, 36_500),
    default=7.0,
    show_default=True,
    help="How far back to go.",
)
@click.option("--room", help="Only this room's events.")
@click.option(
    "--type",
    "type_names",
    type=click.Choice([each.value for each in RECORDED_TYPES]),
    multiple=True,
    help="Only events of this type. It can be repeated.",
)
@click.option(
    "--speeds",
    is_flag=True,
    help="Each resident's weekly walking speed, in place of the events.",
)
@click.option(
    "--json", "output", flag_value="json", help="Export as one JSON object a line."
)
@click.option("--csv", "output", flag_value="csv", help="Export for a spreadsheet.")
@click.option(
    "--home-log",
    "output",
    flag_value="home-log",
    help="Export the sensors' changes, for `replay --format home`.",
)
def history(
    config: Path,
    days: float,
    room: str | None,
    type_names: tuple[str, ...],
    speeds: bool,
    output: str | None,
) -> None:
    """List or export what has happened."""
    settings = load_as_service(config)
    run_until_stopped(have_daemon_flush(settings))
    reader = HistoryReader(settings.state_dir, settings.time_zone)
    if speeds:
        _write(map(to_fields, reader.weekly_speeds()), SPEEDS, output)
        return
    since = datetime.now(UTC) - timedelta(days)
    if output == "home-log":
        rows = [row for row in read_log(reader, since) if room in (None, row.room)]
        write_home_log(rows, sys.stdout)
        return
    types = [RecordType(name) for name in type_names] or LISTED_TYPES
    _write(map(_event_row, reader.entries(since, types, room)), EVENTS, output)


async def have_daemon_flush(settings: Settings) -> None:
    with suppress(NotRunningError):
        async with connect_to_running(settings.state_dir) as client:
            await client.act("flush_history")


def _event_row(entry: Entry) -> Fields:
    return {
        "time": iso(entry.time),
        "room": entry.event.room,
        "type": record_type(entry.event),
        **entry.fields,
        "text": describe(entry.event),
    }


def _write(rows: Iterable[Fields], table: _Table, output: str | None) -> None:
    if output == "csv":
        sys.stdout.write(BYTE_ORDER_MARK)
        writer = csv.writer(sys.stdout)
        writer.writerow(table.csv_columns)
        for row in rows:
            writer.writerow(_cell(row.get(column)) for column in table.csv_columns)
    elif output == "json":
        for row in rows:
            sys.stdout.write(json.dumps(row) + "\n")
    else:
        for row in rows:
            sys.stdout.write(table.text_line.format_map(row) + "\n")


def _cell(value: object) -> str:
    return "" if value is None else spreadsheet_safe(str(value))
