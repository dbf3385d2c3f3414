"""The `calibrate` and `enroll` commands."""

import asyncio
import sys
from pathlib import Path

import click
from tqdm import tqdm

from hearthwatch.api.client import Client, connect
from hearthwatch.app.settings import Settings
from hearthwatch.app.status import WizardStatus
from hearthwatch.app.wizards import STOPPED
from hearthwatch.cli.installation import load_as_service
from hearthwatch.cli.options import config_option, sensor_option
from hearthwatch.cli.stopping import run_until_stopped
from hearthwatch.core.errors import HearthwatchError
from hearthwatch.core.events import WizardPhase
from hearthwatch.core.sensors import SensorId, choose_sensor
from hearthwatch.sensors.ble.calibration import DEFAULT_CALIBRATION_S
from hearthwatch.sensors.ble.sensor import BLE
from hearthwatch.sensors.ble.wizard import DEFAULT_DELAY_S
from hearthwatch.sensors.floor.residents import tidy_name
from hearthwatch.sensors.floor.sensor import FLOOR
from hearthwatch.sensors.floor.wizard import DEFAULT_WALKS

POLL_S = 0.2
BAR_FORMAT = "{desc}|{bar}|{percentage:4.0f}%"


@click.command()
@click.argument("room", required=False)
@config_option
@sensor_option
@click.option(
    "--delay",
    default=float(DEFAULT_DELAY_S),
    show_default=True,
    help="Seconds in which to leave the room.",
)
@click.option(
    "--seconds",
    default=float(DEFAULT_CALIBRATION_S),
    show_default=True,
    help="How long to listen.",
)
def calibrate(
    room: str | None, config: Path, sensor: str | None, delay: float, seconds: float
) -> None:
    """Learn what a room's beacons look like while it is empty."""
    settings = load_as_service(config)
    chosen = choose_sensor(settings.sensor_infos(), room, sensor, BLE.kind)
    wizard = _run_wizard(settings, "calibrate", chosen, delay=delay, seconds=seconds)
    run_until_stopped(wizard)


@click.command()
@click.argument("name", required=False)
@config_option
@click.option("--room", help="Where, if there are several floors.")
@sensor_option
@click.option(
    "--walks", default=DEFAULT_WALKS, show_default=True, help="How many walks to learn."
)
@click.option("--remove", is_flag=True, help="Remove this resident and all their data.")
def enroll(
    name: str | None,
    config: Path,
    room: str | None,
    sensor: str | None,
    walks: int,
    remove: bool,
) -> None:
    """Teach the floor a resident's walk. Without a name, list the residents."""
    settings = load_as_service(config)
    if name is None or remove:
        run_until_stopped(_list_residents(settings, removing=name))
        return
    chosen = choose_sensor(settings.sensor_infos(), room, sensor, FLOOR.kind)
    if sys.stdin.isatty() and tidy_name(name) in asyncio.run(_residents(settings)):
        click.confirm(f"Replace all that is known of how {name} walks?", abort=True)
    run_until_stopped(
        _run_wizard(settings, "enroll", chosen, name=name, walks=walks, replace=True)
    )


async def _residents(settings: Settings) -> list[str]:
    async with connect(settings) as client:
        status = await client.status()
    return status.residents


async def _list_residents(settings: Settings, removing: str | None) -> None:
    async with connect(settings) as client:
        if removing:
            await client.act("remove_resident", name=removing)
        status = await client.status()
    click.echo(f"Residents: {', '.join(status.residents) or 'none'}")


async def _run_wizard(
    settings: Settings, action: str, sensor: SensorId, **arguments: object
) -> None:
    async with connect(settings) as client:
        await client.act(action, room=sensor.room, sensor=sensor.name, **arguments)
        try:
            await _show_progress(client, sensor.room)
        except asyncio.CancelledError:
            await client.act("cancel", room=sensor.room)
            raise HearthwatchError(STOPPED) from None


async def _show_progress(client: Client, room: str) -> None:
    last_message = None
    with tqdm(total=1, bar_format=BAR_FORMAT, disable=None, leave=False) as bar:
        while True:
            progress = await _progress(client, room)
            if progress.phase is WizardPhase.FAILED:
                raise HearthwatchError(progress.message)
            if progress.message != last_message:
                bar.write(progress.message)
                last_message = progress.message
            if progress.phase is WizardPhase.DONE:
                return
            bar.n = progress.share
            bar.set_description(progress.phase)
            await asyncio.sleep(POLL_S)


async def _progress(client: Client, room_name: str) -> WizardStatus:
    status = await client.status()
    room = status.room(room_name)
    if room is None or room.guide is None:
        raise HearthwatchError(STOPPED)
    return room.guide
