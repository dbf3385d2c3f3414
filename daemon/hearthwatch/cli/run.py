"""The `run` command."""

from pathlib import Path

import click

from hearthwatch.api.reloading import Reloader
from hearthwatch.api.service import serve
from hearthwatch.app.settings_file import prepare_settings
from hearthwatch.cli.installation import load_as_service
from hearthwatch.cli.options import CONFIG_HELP, NEW_FILE, find_settings
from hearthwatch.cli.stopping import run_until_stopped


@click.command()
@click.option("--config", type=NEW_FILE, default=find_settings, help=CONFIG_HELP)
def run(config: Path) -> None:
    """Watch over the home until stopped. SIGHUP reloads the settings.

    With no settings yet, the web page opens a guide that writes them.
    """
    prepare_settings(config)
    settings = load_as_service(config)
    reloader = Reloader(config)
    run_until_stopped(serve(settings, reloader), on_hangup=reloader.request)
