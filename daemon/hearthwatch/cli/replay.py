"""The `replay` command."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click
import structlog
from tqdm import tqdm

from hearthwatch.app.coverage import Coverage
from hearthwatch.app.replay import TimedEvent, replay_home
from hearthwatch.app.replay import replay as replay_samples
from hearthwatch.cli.format_option import format_option
from hearthwatch.cli.options import FOLDER, NEW_FILE, layout_option
from hearthwatch.core import home_log
from hearthwatch.core.clock import iso
from hearthwatch.core.errors import HearthwatchError
from hearthwatch.core.formats import Format, UnreadableFileError, guess_format
from hearthwatch.core.models import read_card
from hearthwatch.core.pipeline import Detector
from hearthwatch.core.records import Fields, record_type, to_fields
from hearthwatch.outputs.wording import describe
from hearthwatch.sensors.registry import formats, type_that_reads

log = structlog.get_logger()


@dataclass(frozen=True)
class _Choices:
    format_name: str | None
    model: Path | None
    layout: Path | None


@click.command()
@click.argument(
    "files", nargs=-1, required=True, type=click.Path(exists=True, dir_okay=False)
)
@click.option(
    "--json",
    "as_json",
    is_flag=True,
    help="One JSON object a line, in place of the timeline.",
)
@format_option(home_log.FORMAT_NAME)
@click.option(
    "--model", type=FOLDER, help="A model folder, in place of the shipped model."
)
@layout_option
@click.option("--plot", type=NEW_FILE, help="Also draw the timeline in this image.")
def replay(
    files: tuple[str, ...],
    as_json: bool,
    format_name: str | None,
    model: Path | None,
    layout: Path | None,
    plot: Path | None,
) -> None:
    """Show what the daemon would have made of each recording.

    The exit status is 1 if a file is unreadable, or if its sensor was mostly blind.
    """
    if plot:  # now, so that a missing library is reported before the work
        from hearthwatch.cli.timeline import plot_timelines
    if format_name is None and model is not None:
        format_name = read_card(model).radio
    choices = _Choices(format_name, model, layout)
    timelines: dict[str, list[Fields]] = {}
    failed = False
    size = sum(Path(file).stat().st_size for file in files)
    bar = tqdm(
        total=size, unit="B", unit_scale=True, disable=None, delay=2, leave=False
    )
    write = print if bar.disable else bar.write  # the bar's own is slow
    with bar:
        for file in files:
            events = _start_replay(Path(file), choices, bar.update)
            if not as_json:
                write(file)
            try:
                for timed in events:
                    write(_as_json(file, timed) if as_json else _as_text(timed))
                    if plot:
                        timelines.setdefault(file, []).append(_as_record(timed))
            except HearthwatchError as error:
                click.echo(f"Error: {error}", err=True)
                failed = True
    if plot and timelines:
        plot_timelines(timelines, plot)
    if failed:
        raise SystemExit(1)


def _start_replay(
    path: Path, choices: _Choices, progress: Callable[[int], object]
) -> Iterator[TimedEvent]:
    """A wrong choice raises at once. A fault in the file raises while iterating."""
    if _is_home_log(path, choices):
        return _replay_home_log(path, choices)
    known = formats()
    if choices.format_name in known:
        file_format = known[choices.format_name]
    else:
        file_format = guess_format(path, list(known.values()))
    sensor_type = type_that_reads(file_format)
    detector = sensor_type.replay_detector(file_format, choices.model, choices.layout)
    return _replay_recording(path, file_format, detector, progress)


def _replay_recording(
    path: Path,
    file_format: Format,
    detector: Detector[Any],
    progress: Callable[[int], object],
) -> Iterator[TimedEvent]:
    sensor_type = type_that_reads(file_format)
    coverage = Coverage(sensor_type)
    decoder = file_format.decoder()
    batches = file_format.read(path, progress, decoder)
    try:
        yield from replay_samples(sensor_type.kind, detector, batches, coverage)
    except UnreadableFileError:
        _suggest_another_format(path, file_format)
        raise

    if decoder.why_unusable():
        raise HearthwatchError(
            f"{path}: the sensor was blind from {coverage.end_s:.0f} s on: "
            f"{decoder.why_unusable()}"
        )
    if coverage.was_mostly_blind():
        raise HearthwatchError(f"{path}: {coverage.describe()}")
    if coverage.blind_s:
        log.warning(coverage.describe(), file=str(path))
    elif coverage.told_nothing():
        reasons = ["the detector could tell nothing", *detector.warnings()]
        log.warning("; ".join(reasons), file=str(path))


def _suggest_another_format(path: Path, tried: Format) -> None:
    for other in formats().values():
        if other is not tried and other.fits(path):
            raise HearthwatchError(
                f"{path} has no readable {tried.name} record, but has {other.name} "
                f"records: give --format {other.name}"
            )


def _is_home_log(path: Path, choices: _Choices) -> bool:
    if choices.format_name is None:
        return home_log.starts_like_one(path)
    return choices.format_name == home_log.FORMAT_NAME


def _replay_home_log(path: Path, choices: _Choices) -> Iterator[TimedEvent]:
    if choices.model or choices.layout:
        raise HearthwatchError("a home log takes neither --model nor --layout")
    yield from replay_home(home_log.read_home_log(path))


def _as_record(timed: TimedEvent) -> Fields:
    record: Fields = {"type": record_type(timed.event), "t": timed.t}
    if timed.date is not None:
        record |= {"time": iso(timed.date), "room": timed.event.room}
    return record | to_fields(timed.event)


def _as_json(file: str, timed: TimedEvent) -> str:
    return json.dumps({"file": file, **_as_record(timed)})


def _as_text(timed: TimedEvent) -> str:
    if timed.date is not None:
        return f"{timed.date:%Y-%m-%d %H:%M:%S}  {describe(timed.event)}"
    minutes, seconds = divmod(round(timed.t, 1), 60)
    return f"{minutes:5.0f}:{seconds:04.1f}  {describe(timed.event)}"
