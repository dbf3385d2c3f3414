"""The `record` command."""

import asyncio
import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import BinaryIO

import click
from tqdm import tqdm

from hearthwatch.api.client import Client, connect
from hearthwatch.app.settings import Settings
from hearthwatch.cli.installation import (
    load_with_service_environment,
    run_in_child,
    user_to_act_as,
)
from hearthwatch.cli.options import NEW_FILE, config_option
from hearthwatch.cli.stopping import run_until_stopped
from hearthwatch.core.errors import HearthwatchError
from hearthwatch.core.formats import Format
from hearthwatch.core.sensors import SensorId, choose_sensor
from hearthwatch.learning.manifest import Entry, add_to_manifest

MAX_LABEL_IN_NAME = 40


@dataclass(frozen=True)
class _Take:
    sensor: SensorId
    file: BinaryIO
    delay: float
    seconds: float


@click.command()
@click.argument("room", required=False)
@click.argument("sensor", required=False)
@config_option
@click.option(
    "--label",
    required=True,
    help="An activity, empty or occupied, or the walker's name.",
)
@click.option("--subject", default="", help="Who is being recorded.")
@click.option(
    "--seconds",
    type=click.FloatRange(0, min_open=True),
    default=20.0,
    show_default=True,
)
@click.option(
    "--delay", type=click.FloatRange(0), default=0.0, help="Seconds to wait first."
)
@click.option(
    "--manifest",
    type=NEW_FILE,
    default="recordings/manifest.csv",
    show_default=True,
    help="The list of recordings to add it to.",
)
def record(
    room: str | None,
    sensor: str | None,
    config: Path,
    label: str,
    subject: str,
    seconds: float,
    delay: float,
    manifest: Path,
) -> None:
    """Save a live sensor's data beside a manifest, and list it there.

    SENSOR is a sensor's name or kind. Ctrl-C ends the recording early.
    """
    # It stays the caller's user, because it writes to the caller's folder.
    settings = load_with_service_environment(config)
    sensor_id = choose_sensor(settings.sensor_infos(), room, sensor)
    configured = settings.sensors()[sensor_id]
    training = configured.type.training
    if training is None:
        raise HearthwatchError(f"a {configured.type.kind} sensor cannot be recorded")
    label = training.read_label(label)
    file_format = configured.type.format_of(configured.settings)

    path = manifest.with_name(_file_name(label, sensor_id.room, file_format))
    manifest.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    path.touch(mode=0o600, exist_ok=False)
    try:
        with path.open("wb") as file:
            _record_safely(config, settings, _Take(sensor_id, file, delay, seconds))
        if path.stat().st_size == 0:
            place = f"the {sensor_id.name} sensor in {sensor_id.room}"
            raise HearthwatchError(f"nothing came from {place}")
        count = sum(len(samples) for samples in file_format.read(path))
    except HearthwatchError:
        path.unlink()
        raise
    add_to_manifest(manifest, Entry(Path(path.name), label, subject, sensor_id.room))
    click.echo(f"Wrote {count} samples to {path}, and listed it in {manifest}.")


def _file_name(label: str, room: str, file_format: Format) -> str:
    now = datetime.now().astimezone()
    words = f"{label[:MAX_LABEL_IN_NAME]} {room} {now:%Y%m%d %H%M%S %f}"
    return re.sub(r"\W+", "_", words) + file_format.suffix


def _record_safely(config: Path, settings: Settings, take: _Take) -> None:
    """The service can change its settings, so root opens nothing that they name."""

    def work() -> None:
        with take.file:  # a child process would not flush it
            run_until_stopped(_record(settings, take))

    user = user_to_act_as(config, settings.state_dir)
    if user is None:
        work()
    else:
        run_in_child(user, work)


async def _record(settings: Settings, take: _Take) -> None:
    async with connect(settings) as client:
        await asyncio.sleep(take.delay)
        await _copy(client, take)


async def _copy(client: Client, take: _Take) -> None:
    query = {"room": take.sensor.room, "sensor": take.sensor.name}
    async with client.request("GET", "recording", params=query) as response:
        click.echo(f"Recording for {take.seconds:g} s.", err=True)
        bar = tqdm(unit="B", unit_scale=True, disable=None)
        with bar, suppress(TimeoutError):
            async with asyncio.timeout(take.seconds):
                async for block in response.content.iter_any():
                    take.file.write(block)
                    bar.update(len(block))
