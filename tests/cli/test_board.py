"""The `board` commands, with the real esptool and mpremote on a pty."""

import asyncio
import hashlib
import os
import threading
from dataclasses import replace
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from aiohttp import web
from click.testing import CliRunner

from boards import HEARD_BEACONS, KEY, PASSWORD, WIFI
from hearthwatch.api.socket import open_socket, serving, socket_path
from hearthwatch.app.settings import load_settings
from hearthwatch.app.settings_file import SettingsFile
from hearthwatch.cli import board as commands
from hearthwatch.cli.boards import editing, images
from hearthwatch.cli.boards.editing import Placement
from hearthwatch.cli.boards.flashing import flash_micropython
from hearthwatch.core.errors import HearthwatchError
from hearthwatch.transports.usb_ports import SerialPort
from parts import LOOPBACK, free_port, hearthwatch
from usb_board import UsbBoard, image

HALL = '# Mine.\n[rooms.hall.floor]\nsource = "file:///nowhere" # also mine\n'


@pytest.fixture
def usb(tmp_path, keep):
    return keep(UsbBoard(tmp_path / "flash"))


@pytest.fixture
def site(tmp_path, monkeypatch, cleanup):
    """The file that a stand-in for MicroPython's site serves for a C3."""
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    server = cleanup.enter_context(ThreadingHTTPServer((LOOPBACK, 0), handler))
    threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
    cleanup.callback(server.shutdown)
    monkeypatch.setattr(images, "SITE", f"http://{LOOPBACK}:{server.server_port}/")
    checksum = hashlib.sha256(image()).hexdigest()
    ours = replace(images.IMAGE_BY_CHIP["ESP32-C3"], sha256=checksum)
    monkeypatch.setitem(images.IMAGE_BY_CHIP, "ESP32-C3", ours)
    return tmp_path / ours.file_name


@pytest.fixture
def config(tmp_path):
    path = tmp_path / "hearthwatch.toml"
    path.write_text('state_dir = "state"\n' + HALL)
    return path


@pytest.mark.slow
def test_a_board_is_added_listed_updated_and_removed(start, usb, tmp_path):
    daemon = start(f'[boards]\nhost = "{LOOPBACK}"\nport = {free_port()}\n' + HALL)
    before = load_settings(daemon.config)
    (tmp_path / "c3.bin").write_bytes(image())

    added = daemon.command(
        *("board", "add", "Mum's room", "--port", usb.port, "--hub", LOOPBACK),
        *("--micropython", tmp_path / "c3.bin"),
        input=f"{WIFI}\n{PASSWORD}\n",
        start_new_session=True,  # or it would ask on the tester's terminal
    )
    assert "mum-s-room works" in added.stdout
    assert usb.was_erased
    assert usb.flash == {0: image()}
    assert daemon.sensor("Mum's room")["samples"] > 0
    assert HALL in daemon.config.read_text()
    for text in added.stdout, added.stderr, daemon.log, daemon.config.read_text():
        assert "horse" not in text
    listed = daemon.command("board", "list").stdout
    assert listed.startswith("mum-s-room (Mum's room): sending; at 127.0.0.1; WiFi -50")

    (usb.folder / "radio.py").write_text("an older release")
    updated = daemon.command("board", "update", "--port", usb.port)
    assert "mum-s-room works" in updated.stdout
    assert "class Radio" in (usb.folder / "radio.py").read_text()

    daemon.command("board", "remove", "mum-s-room")
    assert load_settings(daemon.config) == before
    assert len(daemon.get("api/state")["rooms"]) == 1
    refused = daemon.command("board", "update", "--port", usb.port, check=False)
    assert "add it again" in refused.stderr


def test_removing_asks_on_the_socket_and_signals_nobody(config, monkeypatch):
    draft = SettingsFile(config)
    editing.set_key(draft, "den", KEY)
    editing.add_radio(draft, "den", "den")
    state_dir = draft.save().state_dir
    state_dir.mkdir()
    signals = []
    monkeypatch.setattr(os, "kill", lambda *arguments: signals.append(arguments))

    async def refuse(request):
        return web.json_response({"error": f"no to {request.path}"}, status=400)

    async def remove():
        application = web.Application()
        application.router.add_post("/{path:.*}", refuse)
        arguments = ["den", "--config", str(config)]
        with socket_path(state_dir) as path:
            async with serving(application) as runner:
                await open_socket(runner, path)
                invoke = CliRunner().invoke
                return await asyncio.to_thread(invoke, commands.remove, arguments)

    result = asyncio.run(remove())
    assert signals == []
    assert str(result.exception) == "no to /api/settings/reload"


def test_micropython_is_fetched_for_the_chip_that_answers(usb, site):
    site.write_bytes(image())
    flash_micropython(usb.port, None)
    assert usb.flash == {0: image()}


@pytest.mark.parametrize(
    ("served", "given", "cause"),
    [
        (None, None, "cannot be fetched"),
        (image() + b"x", None, "checksum"),
        (None, b"<html>", "is not MicroPython"),
        (None, image(chip_id=9), "ESP32-C3"),
    ],
    ids=["missing", "changed", "a web page", "another chip's"],
)
def test_a_wrong_image_leaves_the_board_as_it_was(
    usb, site, tmp_path, served, given, cause
):
    file = tmp_path / "given.bin"
    if served:
        site.write_bytes(served)
    if given:
        file.write_bytes(given)
    with pytest.raises(HearthwatchError, match=cause):
        flash_micropython(usb.port, file if given else None)
    assert not usb.was_erased


ESP32 = SerialPort("/nowhere/esp", "", 0x303A)
ZIGBEE = SerialPort("/nowhere/stick", "Sonoff Zigbee", 0x10C4)


@pytest.mark.parametrize(
    ("arguments", "ports", "typed", "cause"),
    [
        (["home"], [ESP32], "", "reserved"),
        (["den", "--name", "a b"], [ESP32], "", "1 to 32"),
        (["den", "--beacons"], [ESP32], "", "--beacon"),
        (["den", "--beacon", "x"], [ESP32], "", "not an address"),
        (["den"], [ZIGBEE], "", "no board"),
        (["den"], [SerialPort("/nowhere", "", 0x303A)], "", "a sensor's source"),
        (["den"], [ESP32, ESP32], "", "--port"),
        (["den"], [ESP32, ZIGBEE], "n\n", "Aborted"),
        (["den"], [ESP32], "y\nshort\n", "8 to 64"),
    ],
)
def test_a_mistake_is_found_before_any_port_is_opened(
    config, monkeypatch, arguments, ports, typed, cause
):
    monkeypatch.setattr(commands, "find_serial_ports", lambda: ports)
    before = config.read_text()
    options = ["--config", str(config), "--wifi", WIFI]
    result = CliRunner().invoke(commands.add, arguments + options, input=typed)
    assert cause in f"{result.exception} {result.output}"
    assert config.read_text() == before


@pytest.mark.parametrize("has_sensor", [False, True])
def test_scanners_join_a_room_and_leave_it_as_it_was(config, has_sensor):
    if has_sensor:
        config.write_text(HALL + f"[rooms.den.ble]\nbeacons = {HEARD_BEACONS} # 3\n")
    before = load_settings(config)
    place = Placement("den", scans_beacons=True)
    for _ in range(2):
        draft = SettingsFile(config)
        name = editing.free_name(load_settings(config), place)
        editing.set_key(draft, name, KEY)
        editing.add_scanner(draft, "den", name, HEARD_BEACONS[:1])
        settings = draft.save()
    names = ["den-beacons", "den-beacons-2"]
    assert editing.placements(settings) == dict.fromkeys(names, place)
    assert len(settings.rooms["den"].sensors) == 1

    for name in names:
        draft = SettingsFile(config)
        editing.remove_board(draft, name, place)
        settings = draft.save()
    assert settings == before


def test_a_second_radio_keeps_its_name_when_the_first_goes(config):
    draft = SettingsFile(config)
    for name in "first", "second":
        editing.set_key(draft, name, KEY)
        editing.add_radio(draft, "den", name)
    assert list(draft.save().rooms["den"].sensors) == ["csi", "second"]
    editing.remove_board(draft, "first", Placement("den", scans_beacons=False))
    assert list(draft.save().rooms["den"].sensors) == ["second"]


@pytest.mark.slow
def test_a_scanner_works_with_no_daemon_and_can_be_replaced(config, usb):
    boards = f'[boards]\nhost = "{LOOPBACK}"\nport = {free_port()}\n'
    config.write_text(config.read_text() + boards)
    usb.flash[0] = image()
    keys = set()
    for _ in range(2):
        result = hearthwatch(
            *("board", "add", "den", "--name", "ear", "--beacon", HEARD_BEACONS[0]),
            *("--no-flash", "--port", usb.port, "--hub", LOOPBACK, "--config", config),
            input=f"{WIFI}\n{PASSWORD}\n",
            start_new_session=True,
        )
        assert "ear works" in result.stdout
        assert "daemon is not running" in result.stdout
        keys.add(load_settings(config).boards.key_of("ear"))
    assert len(keys) == 2
    assert len(load_settings(config).sensors()) == 2
