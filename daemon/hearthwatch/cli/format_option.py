"""The `--format` option. Listing the formats loads every kind of sensor."""

from collections.abc import Callable
from typing import Any

import click

from hearthwatch.sensors.registry import formats


def format_option(*further_names: str) -> Callable[[Any], Any]:
    return click.option(
        "--format",
        "format_name",
        type=click.Choice([*formats(), *further_names], case_sensitive=False),
        help="The recordings' format, if their names do not show it.",
    )
