"""A group of commands that imports only the one that is run, to start quickly."""

import gc
import pkgutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import click


class LazyGroup(click.Group):
    def __init__(self, *args: Any, places: Mapping[str, str], **kwargs: Any) -> None:
        """`places` has each command's `module:function` within hearthwatch.cli.

        `--help` lists them in that order. A command that is added in the usual way
        takes the place of one with the same name.
        """
        super().__init__(*args, **kwargs)
        self._places = places

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self._places)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in self.commands or cmd_name not in self._places:
            return self.commands.get(cmd_name)
        place = f"hearthwatch.cli.{self._places[cmd_name]}"
        with _kept_for_good():
            command: click.Command = pkgutil.resolve_name(place)
        return command


@contextmanager
def _kept_for_good() -> Iterator[None]:
    """Modules never become garbage, so the collector need not search through them.

    That shortens the start, the exit, and the daemon's pauses for a full collection.
    """
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
