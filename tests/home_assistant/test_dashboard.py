"""The sample dashboard, in a browser. SCREENSHOT names a file for its picture."""

import json
import os
import re
import shutil
import time
from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright

from hearthwatch.simulation.ble import BleRoom
from home_assistant.assistant import CONFIG, MAX_WAIT_S, needs_assistant
from home_assistant.homes import NO_GRACE, Radio, fall_in, walk
from scenes import Adverts, ble_room, csi_room

pytestmark = needs_assistant

MAX_WAIT_MS = MAX_WAIT_S * 1000
ICON_LOADING_MS = 3000
SESSION_S = 600


@contextmanager
def dashboard(assistant):
    """A browser's page that is logged in, and shows the dashboard."""
    session = {
        "hassUrl": assistant.url,
        "clientId": assistant.url + "/",
        "expires": (time.time() + SESSION_S) * 1000,
    }
    stored = {
        "hassTokens": json.dumps(assistant.tokens | session),
        "dockedSidebar": '"always_hidden"',
    }
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-gpu"]
        )
        page = browser.new_page(viewport={"width": 1440, "height": 1000})
        page.add_init_script(f"Object.assign(localStorage, {json.dumps(stored)})")
        page.goto(assistant.url + "/hearthwatch-sample", timeout=MAX_WAIT_MS)
        yield page


def test_the_sample_dashboard_shows_an_alarm(
    tmp_path, assistant, start_home, hall, cable, bluez, keep
):
    settings = csi_room(tmp_path) + ble_room() + hall + NO_GRACE
    home = start_home(settings, base="hearthwatch", environment=bluez.environment)
    keep(Adverts(BleRoom(1), {"r1": bluez}, "walking"))
    home.expect("sensor.hall_floor_health", "ok")
    walk(cable, 1)
    fall_in(tmp_path / "bedroom")
    home.expect("sensor.bedroom_alert", "alarm")
    keep(Radio(tmp_path / "bedroom", "lying"))
    home.expect("sensor.bedroom_activity", "still")
    home.expect_part("sensor.bedroom_breathing", "1")
    home.expect("binary_sensor.lounge_occupancy", "on")
    home.expect("sensor.hall_last_person", "Resident")
    sample = (CONFIG / "dashboard.yaml").read_text()
    assert set(re.findall(r"\w+\.hearthwatch_\w+", sample)) <= home.entity_ids()

    with dashboard(assistant) as page:
        for text in (
            "Hearthwatch bedroom Alert",
            "Fall: alarm",
            "No carer is set up",
            "Resident",
            "Whereabouts",
            "Call for help",
        ):
            expect(page.get_by_text(text).first).to_be_visible(timeout=MAX_WAIT_MS)
        if "SCREENSHOT" in os.environ:
            page.wait_for_timeout(ICON_LOADING_MS)
            page.screenshot(path=os.environ["SCREENSHOT"])
        rows = page.locator("hui-button-entity-row", has_text="Acknowledge")
        bedroom_row = rows.nth(1)
        bedroom_row.get_by_text("Press").click()
        home.expect("sensor.bedroom_alert", "acknowledged")
        home.press("bedroom_test_alarm")
        for text in "Fall: acknowledged", "Test: alarm":
            expect(page.get_by_text(text)).to_be_visible(timeout=MAX_WAIT_MS)
