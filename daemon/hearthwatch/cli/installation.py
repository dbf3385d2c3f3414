"""Lets a command see what the installed service sees: its variables and its user."""

import multiprocessing
import os
import pwd
import signal
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from hearthwatch.app.given_settings import state_dir_in
from hearthwatch.cli.environment_file import parse_environment_file
from hearthwatch.core.errors import HearthwatchError
from hearthwatch.core.tables import read_text

if TYPE_CHECKING:
    from hearthwatch.app.settings import Settings

# These match the files in systemd/.
SERVICE_USER = "hearthwatch"
SETTINGS_FOLDER = Path("/etc/hearthwatch")
ENVIRONMENT_FILE = SETTINGS_FOLDER / "environment"
STATE_FOLDER = Path("/var/lib/hearthwatch")

ROOT_UID = 0


def is_for_service(config: Path) -> bool:
    """Whether the service is installed, and this is one of its settings files."""
    in_its_folder = config.parent.resolve() == SETTINGS_FOLDER.resolve()
    return in_its_folder and _service_user() is not None


def load_with_service_environment(config: Path) -> "Settings":
    """Load the settings. If they are the service's, use its variables too."""
    # It loads every kind of sensor, which commands that only ask the daemon never do.
    from hearthwatch.app.settings import load_settings

    _adopt_service_environment(config)
    return load_settings(config)


def load_as_service(config: Path) -> "Settings":
    """Load the settings. If they use the service's files, root then becomes its user.

    So the command can open only what the service can, and all that it creates is the
    service's own. There is no way back to root.
    """
    settings = load_with_service_environment(config)
    _act_as_service(config, settings.state_dir)
    return settings


def state_dir_as_service(config: Path) -> Path:
    """Like `load_as_service(config).state_dir`, but quick, as it checks nothing."""
    _adopt_service_environment(config)
    state_dir = state_dir_in(read_text(config), config)
    _act_as_service(config, state_dir)
    return state_dir


def _adopt_service_environment(config: Path) -> None:
    if is_for_service(config):
        adopt_variables(ENVIRONMENT_FILE)
        adopt_state_folder()


def _act_as_service(config: Path, state_dir: Path) -> None:
    user = user_to_act_as(config, state_dir)
    if user is not None:
        _become(user)


def user_to_act_as(config: Path, state_dir: Path) -> pwd.struct_passwd | None:
    """The service's user, if this is root and these are the service's files."""
    shares_state = state_dir.resolve() == STATE_FOLDER.resolve()
    if os.geteuid() == ROOT_UID and (is_for_service(config) or shares_state):
        return _service_user()
    return None


def run_in_child(user: pwd.struct_passwd, work: Callable[[], None]) -> None:
    """Do the work as this user, with no way back to root. It prints its own errors."""

    def run() -> None:
        _become(user)
        try:
            work()
        except (HearthwatchError, OSError) as error:
            sys.exit(f"Error: {error}")

    child = multiprocessing.get_context("fork").Process(target=run)
    child.start()
    for number in signal.SIGINT, signal.SIGTERM, signal.SIGHUP:
        signal.signal(number, lambda *_: child.terminate())
    child.join()


def adopt_state_folder() -> None:
    """Make the service's state folder the default."""
    os.environ.setdefault("STATE_DIRECTORY", str(STATE_FOLDER))


def _service_user() -> pwd.struct_passwd | None:
    """None if the service is not installed."""
    try:
        user = pwd.getpwnam(SERVICE_USER)
        if STATE_FOLDER.exists():
            # systemd gives this folder to the unit's user, which a drop-in may change.
            user = pwd.getpwuid(STATE_FOLDER.stat().st_uid)
    except KeyError:
        return None
    return user


def adopt_variables(file: Path) -> None:
    """Add the variables in a file. One that the caller has set keeps its value."""
    # The service's own user cannot read the file, and gets the variables from systemd.
    if os.access(file, os.R_OK):
        text = file.read_text(encoding="utf-8", errors="replace")
        for name, value in parse_environment_file(text).items():
            os.environ.setdefault(name, value)
        time.tzset()  # the file may set TZ


def _become(user: pwd.struct_passwd) -> None:
    os.initgroups(user.pw_name, user.pw_gid)
    os.setgid(user.pw_gid)
    os.setuid(user.pw_uid)
    os.environ["HOME"] = user.pw_dir
