"""Options that several commands share."""

from pathlib import Path

import click

from hearthwatch.cli.installation import SETTINGS_FOLDER

USUAL_SETTINGS = (
    Path("hearthwatch.toml"),
    SETTINGS_FOLDER / "hearthwatch.toml",
    SETTINGS_FOLDER / "satellite.toml",
)
FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
NEW_FILE = click.Path(dir_okay=False, path_type=Path)
FOLDER = click.Path(file_okay=False, path_type=Path)


def find_settings() -> Path:
    existing = [path for path in USUAL_SETTINGS if path.exists()]
    return existing[0] if existing else USUAL_SETTINGS[0]


CONFIG_HELP = (
    f"The settings file.  [default: {USUAL_SETTINGS[0]}, or else the service's]"
)
config_option = click.option(
    "--config", type=FILE, default=find_settings, help=CONFIG_HELP
)
layout_option = click.option(
    "--layout", type=FILE, help="A floor's layout file, if it is not the default floor."
)
sensor_option = click.option(
    "--sensor", help="The sensor's name, if the room has several of that kind."
)
