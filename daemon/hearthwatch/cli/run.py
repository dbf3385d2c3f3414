"""The `run` and `reload` commands."""

from pathlib import Path

import click

from hearthwatch.api.reloading import Reloader, ask_for_reload
from hearthwatch.cli.installation import RUNTIME_FOLDER, load_as_service
from hearthwatch.cli.options import CONFIG_HELP, FOLDER, NEW_FILE, find_settings
from hearthwatch.cli.stopping import run_until_stopped


@click.command()
@click.option("--config", type=NEW_FILE, default=find_settings, help=CONFIG_HELP)
def run(config: Path) -> None:
    """Watch over the home until stopped. SIGHUP reloads the settings.

    With no settings yet, the web page opens a guide that writes them.
    """
    # `reload` needs none of this.
    from hearthwatch.api.service import serve
    from hearthwatch.app.settings_file import prepare_settings

    prepare_settings(config)
    settings = load_as_service(config)
    reloader = Reloader(config)
    run_until_stopped(serve(settings, reloader), on_hangup=reloader.request)


@click.command()
@click.option(
    "--runtime-dir",
    type=FOLDER,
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
