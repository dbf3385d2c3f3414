"""The `hearthwatch` command of the container. It starts in the settings' folder."""

import asyncio
import os
import sys
from dataclasses import dataclass
from pathlib import Path

import click
import structlog
from yarl import URL

from hearthwatch.api.reloading import Reloader
from hearthwatch.app.settings_file import prepare_settings
from hearthwatch.backup.archive import ENVIRONMENT_NAME
from hearthwatch.cli.installation import adopt_variables
from hearthwatch.cli.logs import log_to
from hearthwatch.cli.main import COMMANDS, MainGroup
from hearthwatch.cli.options import FOLDER
from hearthwatch.cli.stopping import run_until_stopped
from hearthwatch.container import settings_folder
from hearthwatch.container.connections import Connections
from hearthwatch.container.running import AddOn, run_alone, run_as_add_on
from hearthwatch.container.snapshots import Snapshots
from hearthwatch.container.supervisor import SUPERVISOR_URL, Supervisor
from hearthwatch.core.errors import HearthwatchError

CONFIG = Path("hearthwatch.toml")

log = structlog.get_logger()


@dataclass(frozen=True)
class Container:
    config: Path
    state_dir: Path
    supervisor: Supervisor | None

    def adopt_variables(self) -> None:
        adopt_variables(self.config.with_name(ENVIRONMENT_NAME))


# The usual commands, with those below added or put in their place.
@click.group(cls=MainGroup, places=COMMANDS)
@click.version_option(package_name="hearthwatch")
@click.option("--supervisor", default=SUPERVISOR_URL, hidden=True)
@click.pass_context
def main(context: click.Context, supervisor: str) -> None:
    """Watch over a home with no camera and nothing to wear."""
    log_to(sys.stderr)
    token = os.environ.get("SUPERVISOR_TOKEN")  # only an add-on has it
    container = Container(
        config=CONFIG.absolute(),
        state_dir=Path(os.environ["HEARTHWATCH_STATE_DIR"]),
        supervisor=Supervisor(URL(supervisor), token) if token else None,
    )
    context.obj = container
    if context.invoked_subcommand in COMMANDS.keys() - main.commands.keys():
        # They see the settings that the daemon sees.
        container.adopt_variables()
        if container.supervisor:
            asyncio.run(Connections(container.supervisor, container.config).start())


@main.command()
@click.option("--blueprints", type=FOLDER, default="/opt/hearthwatch/blueprints")
@click.option("--home-assistant", type=FOLDER, default="/homeassistant")
@click.pass_obj
def run(container: Container, blueprints: Path, home_assistant: Path) -> None:
    """Watch over the home until stopped. Saving the settings reloads them."""
    config = container.config
    if container.supervisor:
        try:
            Snapshots(container.state_dir).adopt_if_restored()
        except (HearthwatchError, OSError) as error:  # no reason to stop watching
            log.error("a restore could not be checked for", reason=str(error))
    settings_folder.restore_if_asked(config, container.state_dir)
    prepare_settings(config)
    container.adopt_variables()

    reloader = Reloader(config)
    if container.supervisor:
        data = container.state_dir.parent
        add_on = AddOn(container.supervisor, blueprints, home_assistant, data)
        work = run_as_add_on(config, reloader, add_on)
    else:
        work = run_alone(config, reloader)
    run_until_stopped(work, on_hangup=reloader.request)


@main.command("before-backup")
@click.pass_obj
def before_backup(container: Container) -> None:
    """The Supervisor runs this before it backs up the add-on."""
    Snapshots(container.state_dir).take()


@main.command("after-backup")
@click.pass_obj
def after_backup(container: Container) -> None:
    """The Supervisor runs this afterwards."""
    Snapshots(container.state_dir).discard()
