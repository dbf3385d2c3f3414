"""The `reload` command."""

from pathlib import Path

import click

from hearthwatch.api.reload_socket import ask_for_reload
from hearthwatch.cli.stopping import run_until_stopped

RUNTIME_FOLDER = Path("/run/hearthwatch")  # it matches the files in systemd/


@click.command()
@click.option(
    "--runtime-dir",
    type=click.Path(file_okay=False, path_type=Path),
    envvar="RUNTIME_DIRECTORY",
    default=RUNTIME_FOLDER,
    show_default=True,
    help="The folder that systemd gives the service.",
)
def reload(runtime_dir: Path) -> None:
    """Have the service apply its settings again.

    This is what `systemctl reload` runs. If the settings have a mistake, it says which.
    """
    run_until_stopped(ask_for_reload(runtime_dir))
