"""The `board list` command."""

import asyncio
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import click

from hearthwatch.api.client import NotRunningError, connect, connect_to_running
from hearthwatch.app.status import HomeStatus
from hearthwatch.cli.boards import firmware
from hearthwatch.cli.installation import (
    load_with_service_environment,
    state_dir_as_service,
)
from hearthwatch.cli.options import config_option

LISTEN_S = 8  # a board takes 6 s to find a hub that has just started


@click.command("list")
@config_option
def list_boards(config: Path) -> None:
    """Show how each board is doing, and any other that is heard."""
    status = asyncio.run(_read_status(config))
    click.echo("\n".join(_describe(status)) or "There are no boards.")


async def _read_status(config: Path) -> HomeStatus:
    with suppress(NotRunningError):
        async with connect_to_running(state_dir_as_service(config)) as client:
            return await client.status()
    async with connect(load_with_service_environment(config)) as client:
        await asyncio.sleep(LISTEN_S)
        return await client.status()


def _describe(status: HomeStatus) -> Iterator[str]:
    """A line for each board and each RuView node."""
    checksum = firmware.checksum()
    for board in status.boards:
        facts = [board.problem or "sending"]
        if board.address:
            facts.append(f"at {board.address}")
        if not board.problem:
            facts.append(f"WiFi {board.wifi_dbm} dBm")
            facts.append(f"{board.lost_batches} batches lost")
            facts.append(f"{board.dropped_records} measurements dropped")
        if board.firmware not in (None, checksum):
            facts.append("its firmware is not this release's: see `board update`")
        yield f"{board.name} ({board.room or 'no room'}): {'; '.join(facts)}"
    for node in status.ruview_nodes:
        room = node.room or "no room"
        yield f"RuView node {node.node} ({room}): sending to {node.source}"
