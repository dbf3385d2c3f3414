"""How long each view of the page takes to show its data, with a year of history."""

import json
import shutil
import statistics
import time
from contextlib import closing
from datetime import UTC, datetime

from playwright.sync_api import sync_playwright

from hearthwatch.core import events
from hearthwatch.core.clock import DAY_S
from hearthwatch.core.records import record_type, to_fields
from hearthwatch.core.roles import Role
from hearthwatch.core.sensors import HOME
from hearthwatch.storage.history import BATCH_S, ROLL_CALL
from parts import Daemon
from performance.commands import SCALES, fill_history
from performance.processes import CpuMeter, processor_s, run_command
from scenes import csi_room

DAYS = 365
ROOMS = ["bedroom", "bathroom", "kitchen", "lounge", "hall"]
LOADS = 9
REPORT_DAYS = (28, 280)
IDLE_SHARE = 0.05  # of a core
# What is on the screen once each view has all its data.
VIEWS = {
    "home": ["#rooms li", "#strips .strip", "#diary > *", "#usual-day .figures > *"],
    "weeks": ["#period .figures > *"],
    "signals": ["#sensors .health:not(:empty)", "#clips li"],
    "setup": ["#test option"],
    "guide": ["#guide-rooms li"],
}
TIME_UNTIL_DRAWN = """async selectors => {
    while (!selectors.every(selector => document.querySelector(selector))) {
        await new Promise(resolve => {
            const observer = new MutationObserver(resolve);
            observer.observe(document, {childList: true, subtree: true});
        });
    }
    await new Promise(requestAnimationFrame);
    return performance.now();
}"""


def history_rows(rooms=ROOMS):
    """A restless resident, who changes rooms every five minutes by day and night."""
    now = time.time()
    for step in range(DAYS * DAY_S // BATCH_S):
        start = now - DAYS * DAY_S + step * BATCH_S
        room = rooms[step % len(rooms)]
        yield start, HOME, ROLL_CALL, json.dumps(dict.fromkeys(rooms, False))
        since = datetime.fromtimestamp(start, UTC)
        happenings = [
            events.WhereaboutsChanged(HOME, events.Location.HOME, room, since, since),
            events.PresenceChanged(room, True),
            events.MotionChanged(room, True),
            *[events.SensorLogged(room, Role.MOTION, on) for on in (True, False) * 3],
            events.PresenceChanged(room, False),
        ]
        if room.startswith("hall"):
            happenings.append(events.WalkFinished(room, "Ada", "Ada", 1, "forward", 1))
        for number, event in enumerate(happenings):
            fields = json.dumps(to_fields(event))
            yield start + 20 * number, room, record_type(event).value, fields


def wait_until_idle(daemon):
    """At its first start, it learns the routine and sums up the days."""
    daemon.get(f"page/wellbeing/period?days={DAYS}")
    while True:
        meter = CpuMeter(daemon.process.pid)
        time.sleep(3)
        if meter.share() < IDLE_SHARE:
            return


def cpu_ms(daemon):
    return 1000 * processor_s(daemon.process.pid)


def browser_cpu_ms(session):
    """Since the page was loaded, of the thread that runs it and lays it out."""
    metrics = session.send("Performance.getMetrics")["metrics"]
    return 1000 * next(
        each["value"] for each in metrics if each["name"] == "ThreadTime"
    )


def time_load(page, view):
    """From the request to the data, in a browser that has been here before."""
    page.reload(wait_until="commit")
    return page.evaluate(TIME_UNTIL_DRAWN, VIEWS[view])


def measure(folder):
    for scale in SCALES:
        rooms = [f"{room}_{number}" for number in range(scale) for room in ROOMS]
        yield from time_views(folder / str(scale), rooms)


def time_views(folder, rooms):
    row_count = fill_history(folder / "state", history_rows(rooms))
    yield f"{len(rooms)} rooms, {row_count} rows in {DAYS} days; {LOADS} loads a view"
    settings = "".join(csi_room(folder, room) for room in rooms)
    environment = {"HEARTHWATCH_HISTORY_DAYS": str(DAYS)}
    with (
        closing(Daemon(folder, settings, environment=environment)) as daemon,
        sync_playwright() as playwright,
    ):
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page()
        session = page.context.new_cdp_session(page)
        session.send("Performance.enable")
        wait_until_idle(daemon)
        for view in VIEWS:
            page.goto(daemon.url(f"#{view}"))
            time_load(page, view)
            cpu_before = cpu_ms(daemon)
            times = []
            browser_times = []
            for _ in range(LOADS):
                times.append(time_load(page, view))
                browser_times.append(browser_cpu_ms(session))
            browser_cpu = statistics.median(browser_times)
            cpu = (cpu_ms(daemon) - cpu_before) / LOADS
            yield (
                f"{view}: median {statistics.median(times):.0f} ms, "
                f"best {min(times):.0f} ms; processor time: "
                f"the daemon {cpu:.0f} ms, the browser {browser_cpu:.0f} ms"
            )
        browser.close()
        for days in REPORT_DAYS:
            usage = run_command("report", "--html", "--days", days, cwd=folder)
            yield f"report, {days} days: {usage}"
