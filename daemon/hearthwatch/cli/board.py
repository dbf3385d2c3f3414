"""The `board` commands that set up ESP32 boards with our firmware."""

import asyncio
import secrets
from ipaddress import IPv4Address
from pathlib import Path

import click

from hearthwatch.api.client import request_reload
from hearthwatch.app.board_ports import is_source
from hearthwatch.app.settings import Settings
from hearthwatch.app.settings_file import SettingsFile
from hearthwatch.cli.boards import editing, watching
from hearthwatch.cli.boards.editing import Placement
from hearthwatch.cli.boards.firmware import BoardFile, board_files
from hearthwatch.cli.installation import load_as_service, load_with_service_environment
from hearthwatch.cli.options import FILE, config_option
from hearthwatch.core.errors import HearthwatchError
from hearthwatch.transports.boards.settings import KEY_BYTES
from hearthwatch.transports.usb_ports import find_serial_ports

MAX_WIFI_NAME_BYTES = 32
MIN_PASSWORD_BYTES = 8
MAX_PASSWORD_BYTES = 64

port_option = click.option(
    "--port", help="The board's serial port, if it is not the only one."
)
hub_option = click.option(
    "--hub",
    type=IPv4Address,
    metavar="ADDRESS",
    help="This machine's IP address, if the board's broadcasts cannot reach it.",
)
wait_option = click.option(
    "--wait",
    type=click.FloatRange(0),
    default=60.0,
    show_default=True,
    help="Seconds to wait for the board's data.",
)


@click.command()
@click.argument("room")
@config_option
@port_option
@click.option("--wifi", prompt="The WiFi's name", help="The 2.4 GHz network to join.")
@click.option("--name", help="The board's name. Give one that exists to replace it.")
@click.option("--beacons", is_flag=True, help="Scan for the room's beacons instead.")
@click.option(
    "--beacon", multiple=True, help="A beacon to add to the room. It implies --beacons."
)
@click.option("--micropython", type=FILE, help="A .bin to flash, with no download.")
@click.option("--no-flash", is_flag=True, help="The board has MicroPython already.")
@hub_option
@wait_option
def add(
    room: str,
    config: Path,
    port: str | None,
    wifi: str,
    name: str | None,
    beacons: bool,
    beacon: tuple[str, ...],
    micropython: Path | None,
    no_flash: bool,
    hub: IPv4Address | None,
    wait: float,
) -> None:
    """Erase a board that is plugged in, and make it a sensor of ROOM."""
    from hearthwatch.cli.boards.console import open_console
    from hearthwatch.cli.boards.flashing import flash_micropython

    settings = load_with_service_environment(config)
    place = Placement(room, scans_beacons=beacons or bool(beacon))
    name = name or editing.free_name(settings, place)
    key = secrets.token_hex(KEY_BYTES)
    earlier_place = editing.placements(settings).get(name)
    if earlier_place not in (None, place):
        raise HearthwatchError(f"{name} has another room or job: remove it first")

    def draft_with_board() -> SettingsFile:
        draft = SettingsFile(config)
        editing.set_key(draft, name, key)
        if earlier_place is None and place.scans_beacons:
            editing.add_scanner(draft, room, name, beacon)
        elif earlier_place is None:
            editing.add_radio(draft, room, name)
        return draft

    draft_with_board().check()

    if port is None:
        port = _find_port(settings)
        click.confirm(f"Replace everything on the board at {port}?", abort=True)
    board_file = BoardFile(
        name=name,
        key=key,
        scans_beacons=place.scans_beacons,
        wifi=wifi,
        password=_ask_password(wifi),
        hub=str(hub) if hub else None,
        port=settings.boards.port,
    )
    # A board's own USB port gets another name in /dev/serial/by-id once it is flashed.
    port = str(Path(port).resolve())
    if not no_flash:
        flash_micropython(port, micropython)
    with open_console(port) as console:
        if not place.scans_beacons and not console.can_measure():
            raise HearthwatchError("this MicroPython cannot measure CSI: flash 1.29")
        click.echo("Copying the firmware.")
        console.install(board_files(board_file))
    draft_with_board().save()  # the guide may have changed the file meanwhile
    click.echo(f"Added {name} to {config}.")
    _reload_daemon(config)
    _wait_for_data(config, name, wait)


@click.command()
@config_option
@port_option
@click.option("--wifi", help="A network to join from now on. It asks for the password.")
@hub_option
@wait_option
def update(
    config: Path,
    port: str | None,
    wifi: str | None,
    hub: IPv4Address | None,
    wait: float,
) -> None:
    """Give a plugged-in board new firmware, or a new WiFi."""
    from hearthwatch.cli.boards.console import open_console

    settings = load_with_service_environment(config)
    password = _ask_password(wifi) if wifi else ""
    with open_console(port or _find_port(settings)) as console:
        board_file = console.read_settings()
        name = board_file.name
        key = settings.boards.keys.get(name)
        is_placed = name in editing.placements(settings)
        if not (is_placed and key and key.get_secret_value() == board_file.key):
            raise HearthwatchError(f"this {name} is not in {config}: add it again")
        board_file.port = settings.boards.port
        if wifi:
            board_file.wifi = wifi
            board_file.password = password
        if hub:
            board_file.hub = str(hub)
        click.echo(f"Copying the firmware to {name}.")
        console.install(board_files(board_file))
    _wait_for_data(config, name, wait)


@click.command()
@click.argument("name")
@config_option
def remove(name: str, config: Path) -> None:
    """Take a board out of the settings, so that its data is refused."""
    settings = load_with_service_environment(config)
    if name not in settings.boards.keys:
        names = ", ".join(settings.boards.keys) or "none"
        raise HearthwatchError(f"there is no board {name}. The boards are: {names}")
    place = editing.placements(settings).get(name)
    draft = SettingsFile(config)
    editing.remove_board(draft, name, place)
    settings = draft.save()
    click.echo(f"Removed {name}. The board itself still holds the WiFi's password.")
    if place and place.room not in settings.rooms:
        click.echo(f"{place.room} has no other sensor, and is no longer watched.")
    _reload_daemon(config)


def _reload_daemon(config: Path) -> None:
    """As the service's user, because the service controls the folder of its socket."""
    asyncio.run(request_reload(load_as_service(config)))


def _find_port(settings: Settings) -> str:
    found = [port.path for port in find_serial_ports() if port.may_be_esp32]
    if not found:
        raise HearthwatchError(
            "no board is plugged in: use a cable that carries data, or give --port"
        )
    ports = [path for path in found if not is_source(path, settings)]
    if not ports:
        raise HearthwatchError(
            f"the only board, {found[0]}, is a sensor's source in the settings: "
            "if it is the one to use, remove that sensor first"
        )
    if len(ports) > 1:
        raise HearthwatchError(f"choose a board with --port: {', '.join(ports)}")
    return ports[0]


def _ask_password(wifi: str) -> str:
    """It is never an option, which every user of this machine could read."""
    if not 0 < len(wifi.encode()) <= MAX_WIFI_NAME_BYTES:
        raise HearthwatchError("a WiFi's name has 1 to 32 bytes")
    password: str = click.prompt(
        f"The password of {wifi}", hide_input=True, default="", show_default=False
    )
    is_open = not password
    if is_open or MIN_PASSWORD_BYTES <= len(password.encode()) <= MAX_PASSWORD_BYTES:
        return password
    raise HearthwatchError("a WiFi's password has 8 to 64 characters")


def _wait_for_data(config: Path, name: str, seconds: float) -> None:
    click.echo("Waiting for its data ...")
    settings = load_as_service(config)
    is_watching = asyncio.run(watching.wait_for_data(settings, name, seconds))
    click.echo(f"{name} works. Unplug it, and power it in its room.")
    if not is_watching:
        click.echo("The daemon is not running: start it to watch the room.")
