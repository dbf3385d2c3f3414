"""The `backup` and `restore` commands."""

import os
import time
from contextlib import suppress
from datetime import datetime
from pathlib import Path

import click

from hearthwatch.api.socket import socket_path
from hearthwatch.app.given_settings import state_dir_in
from hearthwatch.backup.archive import ENVIRONMENT_NAME, Archive, Part, open_archive
from hearthwatch.backup.making import make_backup
from hearthwatch.backup.restoring import MEGABYTE, Destination, restore_backup
from hearthwatch.cli import installation
from hearthwatch.cli.options import FILE, FOLDER, NEW_FILE, config_option
from hearthwatch.core.errors import HearthwatchError
from hearthwatch.core.tables import read_text


@click.command()
@click.argument("target", type=click.Path(path_type=Path), default=".")
@config_option
def backup(target: Path, config: Path) -> None:
    """Save the settings and the state in one file.

    The daemon can keep running. TARGET is a file, or a folder for a file with today's
    date in its name. The default is the current folder.
    """
    settings = installation.load_with_service_environment(config)
    if target.is_dir():
        now = datetime.now().astimezone(settings.time_zone)
        target /= f"hearthwatch-{now:%Y-%m-%d-%H%M%S}.zip"
    elif not target.parent.is_dir():
        raise HearthwatchError(f"there is no folder {target.parent}")
    user = installation.user_to_act_as(config, settings.state_dir)
    manifest = make_backup(target, config, settings, user)
    _give_to_sudo_user(target)

    megabytes = target.stat().st_size / MEGABYTE
    click.echo(f"Saved {len(manifest.members)} files in {target} ({megabytes:.2f} MB).")
    if not any(name.startswith(f"{Part.STATE}/") for name in manifest.members):
        click.echo(
            f"There is no state in {settings.state_dir}, so it has only settings."
        )
    click.echo(
        "It holds your passwords and the resident's history, and is not encrypted. "
        "Keep it private, on another machine."
    )


def _give_to_sudo_user(path: Path) -> None:
    if os.geteuid() == installation.ROOT_UID and "SUDO_UID" in os.environ:
        with suppress(PermissionError):  # a USB stick's file system has no owners
            os.chown(path, int(os.environ["SUDO_UID"]), int(os.environ["SUDO_GID"]))


@click.command()
@click.argument("file", type=FILE)
@click.option(
    "--config",
    type=NEW_FILE,
    help="Where the settings go.  [default: the service's, or else the current folder]",
)
@click.option(
    "--state-dir",
    type=FOLDER,
    help="Where the state goes.  [default: where this machine keeps it]",
)
@click.option("--replace", is_flag=True, help="Set aside the state that is there.")
def restore(
    file: Path, config: Path | None, state_dir: Path | None, replace: bool
) -> None:
    """Put the settings and the state from a backup in place.

    Stop the daemon first.
    """
    with open_archive(file) as archive:
        config = config or _usual_place(Path(archive.manifest.settings_name).name)
        if installation.is_for_service(config):
            if os.geteuid() != installation.ROOT_UID:
                raise HearthwatchError(f"only root can restore {config}: use sudo")
            installation.adopt_state_folder()
        state_dir = _choose_state_dir(config, state_dir)
        user = installation.user_to_act_as(config, state_dir)
        destination = Destination(config, state_dir, user)
        set_aside = restore_backup(archive, destination, replace)

    manifest = archive.manifest
    click.echo(f"Restored the backup of {manifest.made_at:%a %d %b %Y, %H:%M}.")
    click.echo(f"The settings are in {config}, and the state is in {state_dir}.")
    for original, place in manifest.copies.items():
        click.echo(f"{original} is now {config.parent / place}.")
    for folder in set_aside:
        click.echo(f"What was there before is in {folder}.")
    _check_result(archive, destination)
    click.echo("Now start Hearthwatch, and check it with `hearthwatch doctor`.")


def _usual_place(name: str) -> Path:
    installed = installation.SETTINGS_FOLDER / name
    if installation.is_for_service(installed) and not Path(name).exists():
        return installed
    return Path(name)


def _choose_state_dir(config: Path, chosen: Path | None) -> Path:
    """The daemon of the present settings must not be running, wherever its state is."""
    try:
        present = state_dir_in(read_text(config) if config.exists() else "", config)
    except HearthwatchError as error:
        if chosen is None:
            raise HearthwatchError(f"{error}. Give --state-dir") from None
        return chosen
    if config.exists() and present.is_dir():
        _refuse_if_running(present)
    return chosen or present


def _refuse_if_running(state_dir: Path) -> None:
    try:
        with socket_path(state_dir, lock=True):
            pass
    except HearthwatchError:
        raise HearthwatchError(
            "Hearthwatch is running. Stop it first, as with "
            "`sudo systemctl stop hearthwatch`"
        ) from None


def _check_result(archive: Archive, destination: Destination) -> None:
    config = destination.config
    has_variables = ENVIRONMENT_NAME in archive.names(Part.SETTINGS)
    if has_variables and not installation.is_for_service(config):
        environment = config.with_name(ENVIRONMENT_NAME)
        click.echo(
            f"Unless it runs in a container, set the variables in {environment}."
        )
    try:
        settings = installation.load_with_service_environment(config)
    except HearthwatchError as error:
        raise HearthwatchError(f"mend the settings before you start: {error}") from None
    if settings.state_dir.resolve() != destination.state_dir.resolve():
        raise HearthwatchError(
            f"HEARTHWATCH_STATE_DIR names {settings.state_dir}: unset it"
        )
    old_zone = archive.manifest.zone_names
    if settings.time_zone is None and old_zone != time.tzname:
        click.echo(
            f"This machine's time zone is {time.tzname[0]}, and the old one's was "
            f"{old_zone[0]}. Set time_zone, or night will begin at the wrong hour."
        )
