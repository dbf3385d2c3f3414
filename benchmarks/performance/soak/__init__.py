"""A simulated week through the real daemon and its real transports, with faults.

Between faults, the daemon's clock is pushed forward as fast as the daemon can read.
During a fault it runs at its true pace.
"""

import asyncio
import logging
import os
import re
import time
from contextlib import suppress

from hearthwatch.cli.logs import log_to
from hearthwatch.core.alerts import AlertKind
from hearthwatch.core.clock import DAY_S, MINUTE_S
from performance.processes import resident_mb
from performance.soak.device_faults import DEVICE_FAULTS
from performance.soak.faults import FAULTS
from performance.soak.inner_faults import INNER_FAULTS
from performance.soak.open_files import describe_sockets, gained_since, open_files
from performance.soak.rig import Rig
from performance.soak.sensor_faults import SENSOR_FAULTS

DAYS = float(os.environ.get("SOAK_DAYS", "7"))
CRASH_MESSAGE = re.compile(
    r"(a task|an output|a timer|a room|an alert|the routine|the sensor \S+) failed"
)


async def try_fault(rig, fault, first_files):
    """Cause a fault, end it once it shows, and wait for the daemon to recover."""
    with fault(rig) as is_shown:
        shown_s = await rig.run_until(is_shown)
    healed_s = await rig.run_until(rig.all_is_well)

    name = fault.__name__.replace("_", " ")
    with suppress(TimeoutError):
        await rig.run_until(lambda: not gained_since(first_files))
    gained = dict(gained_since(first_files))
    assert not gained, f"after {name!r}, {gained} stay open\n{describe_sockets()}"

    day = rig.journal.now() / DAY_S
    return (
        f"day {day:.1f}, {name}: shown in {shown_s:.1f} s, healed in {healed_s:.1f} s; "
        f"{resident_mb(os.getpid()):.0f} MB, {open_files().total()} open files"
    )


async def soak(rig):
    faults = [*FAULTS, *SENSOR_FAULTS, *DEVICE_FAULTS, *INNER_FAULTS]
    observer = rig.observer
    async with rig.running():
        await rig.run_until(rig.all_is_well)
        first_files = open_files()
        began = time.monotonic()
        for fault in faults:
            await rig.fast_forward(DAYS * DAY_S / len(faults))
            await rig.run_until(rig.all_is_well)
            yield await try_fault(rig, fault, first_files)
    minutes = (time.monotonic() - began) / MINUTE_S
    calls = observer.alarm_counts[AlertKind.HELP]
    yield (
        f"{len(observer.alarms)} alarms, {len(observer.undelivered_alarms())} "
        f"undelivered, {calls} for {rig.presses} presses of the help button, "
        f"in {minutes:.0f} minutes"
    )
    assert calls == rig.presses


def as_they_come(lines):
    """So that a failure late in the week does not lose the lines before it."""

    async def next_line():
        return await anext(lines, None)

    with asyncio.Runner() as runner:
        yield from iter(lambda: runner.run(next_line()), None)


def measure(folder):
    log_path = folder / "log"
    with log_path.open("w") as log_file:
        log_to(log_file, logging.ERROR)
        with Rig(folder) as rig:
            yield from as_they_come(soak(rig))
    log = log_path.read_text()
    crashes = len(CRASH_MESSAGE.findall(log)) - log.count("raise PlannedError")
    yield f"{crashes} tasks, outputs or timers crashed"
    assert crashes == 0, log
