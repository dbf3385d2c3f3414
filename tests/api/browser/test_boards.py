"""The guide sets up a board, with the real esptool, mpremote and firmware."""

import pytest
from playwright.async_api import expect

from boards import PASSWORD, WIFI
from browsing import IN_BROWSER, button, check_layout
from hearthwatch.api.guide import flasher
from hearthwatch.transports.usb_ports import SerialPort
from new_home import NewHome
from parts import LOOPBACK, MAX_COMMAND_S, free_port
from served import eventually
from usb_board import UsbBoard, image

pytestmark = [*IN_BROWSER, pytest.mark.slow]

ZIGBEE = SerialPort("/nowhere/stick", "Sonoff Zigbee", 0x10C4)
ROOM = "--den"  # it must not pass for an option


async def set_up(page, place):
    await page.get_by_label("Where it goes").select_option(label=place)
    await button(page, "Erase it and set it up").press("Enter")
    await expect(page.locator("#guide-flashing")).to_contain_text("being set up")


async def expect_outcome(page, words):
    outcome = page.locator("#guide-flashing")
    await expect(outcome).to_contain_text(words, timeout=MAX_COMMAND_S * 1000)


async def test_a_board_is_set_up_with_no_terminal(page, tmp_path, keep, monkeypatch):
    usb = keep(UsbBoard(tmp_path / "flash"))
    ports = [ZIGBEE, SerialPort(usb.port, "USB JTAG", 0x303A)]
    monkeypatch.setattr(flasher, "find_serial_ports", lambda: ports)
    home = NewHome(tmp_path, f'[boards]\nhost = "{LOOPBACK}"\nport = {free_port()}\n')
    own_image = tmp_path / flasher.OWN_IMAGE_NAME
    own_image.write_text("<html>")
    order = {"port": usb.port, "room": ROOM, "wifi": WIFI, "password": PASSWORD}

    async with home.running(monkeypatch):
        await home.do("add_room", room=ROOM)
        await home.do("set_kind", room=ROOM, kind="bedroom")
        on_stick = order | {"port": ZIGBEE.path}
        assert "not plugged in" in await home.refusal("flash_board", order=on_stick)

        page.on("dialog", lambda dialog: dialog.accept())
        await page.goto(f"http://{LOOPBACK}:{home.port}/")
        await button(page, "Sensors").press("Enter")
        await expect(page.locator("#guide-flash [name=port] option")).to_have_count(1)
        await page.get_by_label("Name of the 2.4 GHz WiFi").fill(WIFI)
        await page.locator("#guide-flash [name=password]").fill(PASSWORD)
        await set_up(page, ROOM)
        await expect_outcome(page, "is not MicroPython")
        await check_layout(page)

        own_image.write_bytes(image())
        await set_up(page, ROOM)
        assert "wait for that one" in await home.refusal("flash_board", order=order)
        await eventually(lambda: usb.was_erased)
        with home.config.open("a") as file:
            file.write("# Written meanwhile\n")
        await expect_outcome(page, "It works")
        first_key = home.settings().boards.key_of("den")

        await page.get_by_label("It has MicroPython").check()
        await set_up(page, f"{ROOM}, in place of the board “den”")
        await expect_outcome(page, "It works")
        await expect(page.locator("#guide-sensors li")).to_have_count(1)

    settings = home.settings()
    assert usb.flash == {0: image()}
    assert settings.boards.key_of("den") != first_key
    assert settings.rooms[ROOM].kind == "bedroom"
    assert "# Written meanwhile" in home.config.read_text()
    assert "horse" not in home.config.read_text()
