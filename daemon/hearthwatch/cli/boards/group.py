"""The `board` command."""

import click

from hearthwatch.cli.lazy_group import LazyGroup

COMMANDS = {
    "add": "board:add",
    "list": "boards.listing:list_boards",
    "remove": "board:remove",
    "update": "board:update",
}


@click.group(cls=LazyGroup, places=COMMANDS)
def board() -> None:
    """Set up ESP32 boards, which report over the WiFi."""
