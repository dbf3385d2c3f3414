"""From an empty folder to a watched flat, on a phone that is not at the machine."""

import asyncio
import os
import subprocess

import numpy as np
import pytest
import zxingcpp
from playwright.async_api import expect

from browsing import IN_BROWSER, PHONE_SCREEN, button, check_layout
from new_home import CODE_IN_LOG, ELSEWHERE, announce_devices, report
from ntfy_server import Ntfy
from parts import COMMAND, LOOPBACK, MAX_START_S, free_port, until
from served import PASSWORD, eventually

pytestmark = [*IN_BROWSER, pytest.mark.slow]

READ_DARKNESS = """canvas => [...canvas.getContext('2d')
    .getImageData(0, 0, canvas.width, canvas.height).data]
    .filter((_, i) => i % 4 == 3)"""


async def press(page, name):
    """With a key, since the page ignores a tap that comes soon after another."""
    await button(page, name).press("Enter")


async def scan(canvas):
    darkness = np.array(await canvas.evaluate(READ_DARKNESS), np.uint8)
    modules = 255 - darkness.reshape(int(len(darkness) ** 0.5), -1)
    return zxingcpp.read_barcode(modules.repeat(4, 0).repeat(4, 1)).text


def start_in(folder, cleanup):
    """Gives the page's address, and the log."""
    port = free_port()
    variables = {"HEARTHWATCH_WEB__PORT": str(port), "STATE_DIRECTORY": "state"}
    log = folder / "log"
    with log.open("w") as file:
        command = [COMMAND, "run", "--config", "hearthwatch.toml"]
        process = subprocess.Popen(
            command, cwd=folder, env=os.environ | variables, stderr=file
        )
    cleanup.enter_context(process)
    cleanup.callback(process.terminate)
    until(lambda: "serving the page" in log.read_text(), MAX_START_S)
    return f"http://{ELSEWHERE}:{port}/", log


async def give_code(page, log):
    await page.get_by_label("Code").fill("AAAA-AAAA")
    await press(page, "Continue")
    await expect(page.get_by_role("alert")).to_have_text("that is not the code")
    await check_layout(page)
    await page.get_by_label("Code").fill(CODE_IN_LOG.search(log.read_text())[1])
    await press(page, "Continue")


async def describe_home(page):
    await page.get_by_label("What the carers call them").fill("Mum")
    await expect(page.locator("#pinned")).to_contain_text("Nobody is watched over")
    await check_layout(page)
    await press(page, "Save and go on")
    for room in "living room", "bathroom", "hall":
        await press(page, f"Add {room}")
        await expect(page.get_by_label(f"What {room} is for")).to_be_visible()
    await check_layout(page)
    await press(page, "Next")


async def pick_sensors(page, broker):
    await page.get_by_text("MQTT broker: not set").click()
    await page.get_by_label("name or address").fill(LOOPBACK)
    await page.get_by_label("Port, if not").fill(str(broker.port))
    await press(page, "Connect to the broker")
    for device in "Bathroom motion", "Front door", "Lounge radar":
        await press(page, f"Add {device}")
        await expect(button(page, f"Add {device}")).to_be_hidden()
    await expect(page.locator("#guide-devices")).to_contain_text("<b>Pendant</b>")
    await expect(page.locator("#guide-sensors li")).to_have_count(3)
    await expect(
        page.locator("#guide-sensors .failed, .dot.empty:visible")
    ).to_have_count(0)
    await check_layout(page)
    await press(page, "Next")


async def add_carer(page, ntfy):
    """Gives the topic that the carer's phone reads from the screen."""
    await page.locator("#guide-carer [name=name]").fill("Ann")
    await page.get_by_label("ntfy server").fill(f"http://{ntfy.address}")
    await expect(page.get_by_text("What then leaves the home")).to_be_visible()
    await press(page, "Make a QR code")
    await expect(page.locator("#guide-topic")).to_be_visible()
    topic = await page.locator("#guide-topic .topic").inner_text()
    link = await scan(page.locator("#guide-topic canvas"))
    assert link == f"ntfy://{ntfy.address}/{topic}?secure=false"
    await check_layout(page)
    await press(page, "They have subscribed")
    await expect(page.locator("#guide-carers")).to_contain_text("Ann")
    await press(page, "Next")
    return topic


async def walk(page, mqtt):
    visits = page.locator("#guide-visits")
    await press(page, "I am here: bathroom")
    await expect(visits).to_contain_text("Has not seen you")
    for device in "Bathroom motion", "Lounge radar":
        report(mqtt, device, occupancy=False)
        report(mqtt, device, occupancy=True)
    await expect(visits.locator("li")).to_contain_text(
        ["(bathroom-motion)Saw you", "in living roomSaw you too"]
    )
    await check_layout(page)
    await press(page, "Next")


async def try_alarm(page, ntfy, topic):
    await press(page, "Send a test alarm")
    messages = await eventually(lambda: asyncio.to_thread(ntfy.messages, topic))
    assert "Mum" in messages[0]["title"]
    await asyncio.to_thread(ntfy.press, messages[0], "I am on it")
    await expect(page.locator("#guide-test-results")).to_contain_text("Answered")
    await press(page, "End the test")
    await press(page, "Next")


async def set_heartbeat(page, inbox):
    await page.get_by_label("uptime service").fill(f"http://{inbox.address}/beat")
    await press(page, "Use this address")
    await expect(page.get_by_text("A heartbeat is set")).to_be_visible()
    await eventually(lambda: {"path": "/beat"} in inbox.received)


async def finish(page):
    await expect(page.locator("#guide-gaps")).to_have_text(
        "Nothing senses movement in: hall."
    )
    await page.get_by_label("A password for this page").fill(PASSWORD)
    await page.get_by_label("The same again").fill(PASSWORD)
    await check_layout(page)
    await press(page, "Set the password")
    await page.get_by_label("Your name").fill("Ann")
    await page.locator("#sign-in [name=password]").fill(PASSWORD)
    await press(page, "Sign in")


async def test_the_guide_sets_up_a_flat(
    browser, tmp_path, broker, mqtt, keep, cleanup, inbox
):
    ntfy = keep(Ntfy(tmp_path))
    announce_devices(mqtt)
    folder = tmp_path / "empty"
    folder.mkdir()
    url, log = start_in(folder, cleanup)
    errors = []
    async with await browser.new_page(
        viewport=PHONE_SCREEN, timezone_id="Europe/Oslo"
    ) as page:
        page.on("pageerror", lambda error: errors.append(error))
        await page.goto(url)
        await give_code(page, log)
        await describe_home(page)
        await pick_sensors(page, broker)
        topic = await add_carer(page, ntfy)
        await walk(page, mqtt)
        await try_alarm(page, ntfy, topic)
        await set_heartbeat(page, inbox)
        await finish(page)
        await expect(page.locator("#rooms li")).to_have_count(3)
        await expect(page.locator("#verdict")).to_have_attribute("data-tone", "neutral")

    assert errors == []
    assert mqtt.latest("status") == "online"
    settings = folder / "hearthwatch.toml"
    assert settings.read_text().startswith("# Hearthwatch's settings.")
    assert 'time_zone = "Europe/Oslo"' in settings.read_text()
    assert settings.stat().st_mode & 0o777 == 0o600
    assert log.read_text().count("] ready") == 1
    assert topic not in log.read_text()
    assert PASSWORD not in log.read_text()
