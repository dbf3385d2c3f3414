"""The `init` command, which looks for hardware and writes a first settings file."""

import asyncio
import json
from collections import defaultdict
from pathlib import Path
from statistics import median
from string import Template

import click

from hearthwatch.core.errors import HearthwatchError
from hearthwatch.transports.adapters import USUAL_ADAPTER, adapter_names
from hearthwatch.transports.bluetooth import scanning
from hearthwatch.transports.link import reason_for
from hearthwatch.transports.usb_ports import (
    ESP32_VENDOR_IDS,
    SerialPort,
    find_serial_ports,
)

TEMPLATE_PATH = Path(__file__).with_name("settings.toml")
MIN_ADVERTS_PER_DEVICE = 3
MAX_BEACONS = 20
BEACON_NAME_PREFIXES = ("ibeacon:", "eddystone:")

# What the settings file shows where nothing was found.
EXAMPLE_CSI_SOURCE = "fifo:///run/hearthwatch/csi"
EXAMPLE_FLOOR_PORT = "/dev/serial/by-id/YOUR-BOARD"
EXAMPLE_BEACONS = ["AA:BB:CC:00:00:01", "AA:BB:CC:00:00:02"]


@click.command()
@click.option(
    "--config",
    type=click.Path(dir_okay=False, path_type=Path),
    default="hearthwatch.toml",
    show_default=True,
)
@click.option(
    "--seconds",
    type=click.FloatRange(0),
    default=10.0,
    show_default=True,
    help="How long to listen for beacons.",
)
def init(config: Path, seconds: float) -> None:
    """Look for hardware, and write a settings file to edit.

    It lists serial ports, Bluetooth adapters and beacons. The guide on the web page
    needs no such file.
    """
    if config.exists():
        raise HearthwatchError(
            f"{config} exists already: move it, or name another file with --config"
        )

    ports = find_serial_ports()
    _print_list("Serial ports", [f"{port.path} ({port.description})" for port in ports])
    csi_port = _choose_csi_port(ports)
    if csi_port:
        click.echo(f"  Taking {csi_port.path} for an ESP32. Change that if it is not.")
    adapters = adapter_names()
    _print_list("Bluetooth adapters", adapters)
    beacons = _find_beacons(seconds)

    config.parent.mkdir(parents=True, exist_ok=True)
    # The user will add passwords to it.
    config.touch(mode=0o600)
    config.write_text(settings_text(ports, adapters, beacons), encoding="utf-8")
    click.echo(
        f"Wrote {config}. Edit it, then run `hearthwatch doctor --config {config}`."
    )


def _print_list(title: str, items: list[str]) -> None:
    text = ", ".join(items) or "none"
    click.echo(f"{title}: {text}")


def _choose_csi_port(ports: list[SerialPort]) -> SerialPort | None:
    for vendor_id in ESP32_VENDOR_IDS:
        for port in ports:
            if port.may_be_esp32 and port.vendor_id == vendor_id:
                return port
    return None


def _find_beacons(seconds: float) -> list[str]:
    """Print the Bluetooth devices in range, and return the beacons, strongest first.

    Only iBeacon and Eddystone devices count. Any other may belong to a passer-by.
    """
    levels_by_name = asyncio.run(_scan(seconds))
    median_dbm_by_name = {}
    for name, levels in levels_by_name.items():
        if len(levels) >= MIN_ADVERTS_PER_DEVICE:
            median_dbm_by_name[name] = median(levels)
    strongest_first = sorted(
        median_dbm_by_name, key=lambda name: median_dbm_by_name[name], reverse=True
    )

    beacons = []
    for name in strongest_first:
        median_dbm = median_dbm_by_name[name]
        adverts_per_s = len(levels_by_name[name]) / seconds
        click.echo(f"  {name}  {median_dbm:.0f} dBm, {adverts_per_s:.1f} a second")
        if name.startswith(BEACON_NAME_PREFIXES):
            beacons.append(name)
    return beacons[:MAX_BEACONS]


async def _scan(seconds: float) -> dict[str, list[int]]:
    """Return the signal strength of every advert received, by its device's name."""
    levels_by_name: dict[str, list[int]] = defaultdict(list)

    def on_advert(names: list[str], rssi: int) -> None:
        levels_by_name[names[0]].append(rssi)

    try:
        async with scanning(None, on_advert):
            click.echo(f"Listening for beacons for {seconds:g} s ...")
            await asyncio.sleep(seconds)
    except Exception as error:  # bleak passes on whatever D-Bus raises
        click.echo(f"Bluetooth cannot be used: {reason_for(error)}")
    return levels_by_name


def settings_text(
    ports: list[SerialPort], adapters: list[str], beacons: list[str]
) -> str:
    """Fill in the settings template with the hardware that was found."""
    csi_port = _choose_csi_port(ports)
    if csi_port is None:
        csi_source = EXAMPLE_CSI_SOURCE
        csi_format = "intel5300"
    else:
        csi_source = f"serial://{csi_port.path}"
        csi_format = "esp32"
    floor_ports = [port.path for port in ports if port.may_be_floor]
    floor_port = floor_ports[0] if floor_ports else EXAMPLE_FLOOR_PORT
    adapter = adapters[0] if adapters else USUAL_ADAPTER
    # Without beacons, their section is commented out.
    ble_line_prefix = "" if beacons else "# "

    template = Template(TEMPLATE_PATH.read_text(encoding="utf-8"))
    # JSON's strings and lists are also valid TOML.
    return template.substitute(
        csi_source=json.dumps(csi_source),
        csi_format=csi_format,
        ble=ble_line_prefix,
        beacons=json.dumps(beacons or EXAMPLE_BEACONS),
        adapter=adapter,
        floor_source=json.dumps(f"serial://{floor_port}"),
    )
