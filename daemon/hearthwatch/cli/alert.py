"""The `alert` command."""

import asyncio
import time
from collections.abc import Mapping
from pathlib import Path

import click

from hearthwatch.api.client import Client, connect_to_running
from hearthwatch.app.status import AlertStatus, HomeStatus
from hearthwatch.cli.installation import state_dir_as_service
from hearthwatch.cli.options import config_option
from hearthwatch.cli.stopping import run_until_stopped
from hearthwatch.core.commands import Command
from hearthwatch.core.errors import HearthwatchError
from hearthwatch.core.sensors import HOME
from hearthwatch.outputs.carers.deliveries import DeliveryState
from hearthwatch.outputs.wording import describe_away

COMMANDS = [command.value for command in Command if command is not Command.CALIBRATE]
ANSWERS = (Command.ACKNOWLEDGE, Command.FALSE_ALARM, Command.RESOLVE, Command.ASKED)
MAX_TEST_WAIT_S = 10
POLL_S = 0.2


@click.command()
@click.argument("command", type=click.Choice(COMMANDS), required=False)
@click.argument("room", required=False)
@click.option("--id", "alert_id", help="Act on this alert alone.")
@click.option("--until", metavar="DATE", help="The last day away, such as 2030-01-31.")
@click.option("--by", metavar="NAME", default="", help="Who answers.")
@click.option(
    "--minutes", type=int, help="With acknowledge: how long you take to get there."
)
@config_option
def alert(
    command: str | None,
    room: str | None,
    alert_id: str | None,
    until: str | None,
    by: str,
    minutes: int | None,
    config: Path,
) -> None:
    """List or answer alerts, test the alarm, or set away.

    An answer needs ROOM only if alerts are open in several rooms.
    """
    details = {"until": until, "by": by, "minutes": minutes}
    run_until_stopped(
        _run(state_dir_as_service(config), command, room, alert_id, details)
    )


async def _run(
    state_dir: Path,
    command: str | None,
    room: str | None,
    alert_id: str | None,
    details: Mapping[str, object],
) -> None:
    async with connect_to_running(state_dir) as client:
        if command:
            status = await client.status()
            alerts = (
                status.closed_alerts if command == Command.REOPEN else status.alerts
            )
            room = choose_room(Command(command), room, alert_id, alerts)
            await client.act(
                "command",
                room=room,
                command=command,
                alert_id=alert_id,
                **details,
            )
        if command == Command.TEST:
            await _wait_for_deliveries(client)
        _show(await client.status())


async def _wait_for_deliveries(client: Client) -> None:
    deadline = time.monotonic() + MAX_TEST_WAIT_S
    while time.monotonic() < deadline:
        test = (await client.status()).latest_test
        states = [delivery.state for delivery in test.carers] if test else []
        if DeliveryState.WAITING not in states:
            return
        await asyncio.sleep(POLL_S)


def choose_room(
    command: Command, room: str | None, alert_id: str | None, alerts: list[AlertStatus]
) -> str:
    """Where the command goes. An answer that would miss every open alert is refused."""
    for each in alerts:
        if each.id == alert_id:
            return each.room
    if command is Command.REOPEN and alerts:
        return room or alerts[0].room
    if command not in ANSWERS or not alerts:
        return room or HOME

    rooms = list(dict.fromkeys(each.room for each in alerts))
    still_open = f"alerts are still open in {', '.join(rooms)}"
    if alert_id is not None:
        raise HearthwatchError(f"no open alert has that id, and {still_open}")
    if room is None:
        if len(rooms) > 1:
            raise HearthwatchError(f"say which room: {still_open}")
        return rooms[0]
    if room not in rooms:
        raise HearthwatchError(f"no alert is open in {room}, and {still_open}")
    return room


def _show(status: HomeStatus) -> None:
    for each in status.alerts:
        since = f"{each.since:%Y-%m-%dT%H:%M:%S}"
        click.echo(f"{each.id}  {since}  {each.room}: {each.text}")
    if not status.alerts:
        click.echo("No alert is open.")
    for each in status.closed_alerts:
        click.echo(
            f"{each.room}: {each.text}. "
            f"`hearthwatch alert reopen` undoes that until {each.until:%H:%M}."
        )
    test = status.latest_test
    if test and test.carers:
        click.echo(f"The test of {test.since:%a %d %b, %H:%M}:")
        for delivery in test.carers:
            click.echo(f"  {delivery.carer}: {delivery.text}")
    for warning in status.warnings:
        click.echo(f"Warning: {warning}")
    if status.away:
        click.echo(f"{describe_away(status.away_until)}.")
    whereabouts = status.whereabouts
    click.echo(f"{whereabouts.text}, since {whereabouts.since:%a %H:%M}.")
