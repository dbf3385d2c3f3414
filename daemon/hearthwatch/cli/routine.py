"""The `routine` command."""

from pathlib import Path

import click

from hearthwatch.api.client import connect_to_running
from hearthwatch.app.status import RoutineStatus
from hearthwatch.cli.installation import state_dir_as_service
from hearthwatch.cli.options import config_option
from hearthwatch.cli.stopping import run_until_stopped

COLUMN_WIDTH = 13


@click.command()
@config_option
@click.option(
    "--seed",
    is_flag=True,
    help="First learn it afresh from the history, and from Home Assistant's.",
)
def routine(config: Path, seed: bool) -> None:
    """Show how long the resident may keep still in each room."""
    run_until_stopped(_run(state_dir_as_service(config), seed))


async def _run(state_dir: Path, seed: bool) -> None:
    async with connect_to_running(state_dir) as client:
        if seed:
            await client.act("seed")
        _show(await client.routine())


def _show(status: RoutineStatus) -> None:
    click.echo(f"Days of ordinary life seen: {status.days}")
    click.echo("Minutes until the question / the alarm, for stillness that begins at:")
    names = [f"{room.name} ({room.kind.replace('_', ' ')})" for room in status.rooms]
    width = max(map(len, names), default=0)
    hours = [f"{hour:02}:00".rjust(COLUMN_WIDTH) for hour in status.hours]
    click.echo(" " * width + "".join(hours))
    for name, room in zip(names, status.rooms, strict=True):
        cells = []
        for limit in room.limits:
            question = "-" if limit.ask_s is None else round(limit.ask_s / 60)
            cells.append(f"{question} / {limit.alarm_s / 60:.0f}".rjust(COLUMN_WIDTH))
        click.echo(name.ljust(width) + "".join(cells))
    click.echo("A dash means that the resident is likely asleep, and is not asked.")
