"""Each command, on an input and on ten times as much."""

import asyncio
import json
import sqlite3
import time
from contextlib import closing

from hearthwatch.app.live_clock import utc_now
from hearthwatch.core.clock import DAY_S, HOUR_S, MINUTE_S
from hearthwatch.core.events import MotionChanged, PresenceChanged, WalkFinished
from hearthwatch.core.findings import Walk
from hearthwatch.core.pipeline import detect
from hearthwatch.core.records import record_type, to_fields
from hearthwatch.sensors.ble.calibration import calibrate
from hearthwatch.sensors.floor.detector import build_detector
from hearthwatch.sensors.floor.residents import Residents
from hearthwatch.sensors.floor.switches import FloorDecoder
from hearthwatch.simulation.ble import HEADER, BleRoom
from hearthwatch.simulation.floor import Walker, as_log
from hearthwatch.storage import history
from parts import Daemon
from performance.processes import run_command
from performance.streams import PACKETS_PER_S, Card
from public_data import DATA
from scenes import csi_room, presence_manifest, walks_manifest

SCALES = (1, 10)

# The sizes of the inputs, at a scale of 1.
REPLAYED_CSI_S = HOUR_S
REPLAYED_BEACONS_S = 600
REPLAYED_WALKS = 200
HISTORY_EVENTS = 50_000
YEAR_OF_EVENTS = 500_000
ADAPTING_CSI_S = HOUR_S
TRAINING_WALKS_EACH = 10
TRAINING_BEACONS_S = 120

WALK_INTERVAL_S = 30
HISTORY_DAYS = 100
CALIBRATION_MINUTES = 5
ENROLMENT_WALKS = 10
FALL_SET = DATA / "csi" / "falls5300"
HOME_LOG = DATA / "daily" / "flat.csv"
ORDINARY_SCENE = (("walk", 12), ("sit_down", 45), ("walk", 8), ("still", 25))
ROOM = "bedroom"


def replay_csi(folder):
    path = folder / "long.dat"
    for scale in SCALES:
        seconds = scale * REPLAYED_CSI_S
        path.write_bytes(Card(seed=3).packets(seconds * PACKETS_PER_S))
        usage = run_command("replay", "--json", path)
        speed = seconds / usage.seconds
        yield f"replay, {seconds / HOUR_S:g} h of CSI: {usage}, {speed:.0f}x real time"


def adapt(folder):
    path = folder / "life.dat"
    for scale in SCALES:
        seconds = scale * ADAPTING_CSI_S
        path.write_bytes(Card(ORDINARY_SCENE, seed=8).packets(seconds * PACKETS_PER_S))
        usage = run_command("adapt", path, "--out", folder / f"adapted-{scale}")
        yield f"adapt, {seconds / HOUR_S:g} h of CSI: {usage}"


def read_home_log():
    if not DATA.is_dir():
        yield "a home log: skipped, since PUBLIC_RECORDINGS names no folder"
        return
    usage = run_command("replay", "--json", "--format", "home", HOME_LOG)
    yield f"replay, half a year of a home log: {usage}"
    yield f"report, the same: {run_command('report', HOME_LOG)}"


def repeat_readings(recording, times):
    """Beacon readings again and again, with their times running on."""
    lines = []
    for lap in range(times):
        for line in recording.split():
            t, rest = line.split(b",", 1)
            lines.append(b"%.3f,%b\n" % (float(t) + lap * REPLAYED_BEACONS_S, rest))
    return b"".join(lines)


def replay_beacons(folder):
    model = folder / "beacons"
    manifest = presence_manifest(folder, BleRoom(2), empty=TRAINING_BEACONS_S)
    run_command("train", "presence", manifest, "--out", model)
    recording = BleRoom(2).record("sitting", REPLAYED_BEACONS_S)
    path = folder / "long.csv"
    for scale in SCALES:
        path.write_bytes(HEADER + repeat_readings(recording, scale))
        usage = run_command("replay", "--json", "--model", model, path)
        minutes = scale * REPLAYED_BEACONS_S / MINUTE_S
        yield f"replay, {minutes:g} min of 21 BLE links: {usage}"


def replay_walks(folder):
    walker = Walker(5)
    path = folder / "long.log"
    for scale in SCALES:
        walk_count = scale * REPLAYED_WALKS
        events = []
        for number in range(walk_count):
            start = number * WALK_INTERVAL_S
            events += [(start + t, data) for t, data in walker.walk()]
        path.write_bytes(as_log(events))
        usage = run_command("replay", "--json", path)
        yield f"replay, {walk_count} walks: {usage}"


def history_rows(count):
    """Rows spread evenly up to now, with one walk to every ten changes of state."""
    walk = WalkFinished(ROOM, "one", "one", confidence=1, direction="forward", speed=1)
    changes = [PresenceChanged(ROOM, True), MotionChanged(ROOM, True)]
    pattern = [walk, *changes * 5]
    span_s = HISTORY_DAYS * DAY_S
    start = time.time() - span_s
    for number in range(count):
        event = pattern[number % len(pattern)]
        event_time = start + span_s * number / count
        yield event_time, ROOM, record_type(event).value, json.dumps(to_fields(event))


def fill_history(state_folder, rows):
    """Gives the number of rows."""
    state_folder.mkdir(parents=True)
    empty_history = history.History(state_folder, HISTORY_DAYS, utc_now)
    asyncio.run(empty_history.flush())  # this makes the file
    insert = "INSERT INTO events VALUES (?, ?, ?, ?)"
    with closing(sqlite3.connect(state_folder / history.NAME)) as connection:
        row_count = connection.executemany(insert, rows).rowcount
        connection.commit()
    return row_count


def read_history(folder):
    for scale in SCALES:
        count = scale * HISTORY_EVENTS
        home = folder / f"history-{count}"
        fill_history(home / "state", history_rows(count))
        with closing(Daemon(home, csi_room(home, ROOM))):
            days = HISTORY_DAYS + 1
            usage = run_command("history", "--days", days, "--csv", cwd=home)
            yield f"history --csv, {count} events: {usage}"


def back_up_and_restore(folder):
    for scale in SCALES:
        count = scale * YEAR_OF_EVENTS
        home = folder / f"backup-{count}"
        fill_history(home / "state", history_rows(count))
        file = home / "backup.zip"
        with closing(Daemon(home, csi_room(home, ROOM))):
            usage = run_command("backup", file, cwd=home)
        megabytes = file.stat().st_size / 1e6
        yield f"backup, {count} events: {usage}, a file of {megabytes:.0f} MB"
        usage = run_command("restore", file, "--replace", cwd=home)
        yield f"restore, {count} events: {usage}"


def quick_commands(folder):
    home = folder / "quick"
    with closing(Daemon(home, csi_room(home, ROOM))):
        for command in "--version", "alert", "enroll":
            yield f"{command}: {run_command(command, cwd=home)}"


def learn_identity(folder):
    walkers = {"one": 1, "two": 2}
    for scale in SCALES:
        walks_each = scale * TRAINING_WALKS_EACH
        walk_count = walks_each * len(walkers)
        manifest = walks_manifest(folder, walkers, walks_each)
        usage = run_command("train", "identity", manifest, "--out", folder / "model")
        yield f"train identity, {walk_count} walks: {usage}"
        usage = run_command("evaluate", "identity", manifest, cwd=folder)
        yield f"evaluate identity, {walk_count} walks: {usage}"


def learn_presence(folder):
    for scale in SCALES:
        seconds = scale * TRAINING_BEACONS_S
        manifest = presence_manifest(folder, BleRoom(3), empty=seconds)
        usage = run_command("train", "presence", manifest, "--out", folder / "model")
        yield f"train presence, {seconds} s: {usage}"


def learn_activity(folder):
    if not DATA.is_dir():
        yield "train activity: skipped, since PUBLIC_RECORDINGS names no folder"
        return
    header, *all_rows = (FALL_SET / "manifest.csv").read_text().splitlines()
    every_tenth_row = all_rows[::10]
    manifest = folder / "falls.csv"
    for rows in every_tenth_row, all_rows:
        # A row starts with its file's name.
        rows_with_full_paths = [f"{FALL_SET}/{row}" for row in rows]
        manifest.write_text("\n".join([header, *rows_with_full_paths]))
        usage = run_command("train", "activity", manifest, "--out", folder / "model")
        yield f"train activity, {len(rows)} clips: {usage}"


def time_calibration():
    readings = BleRoom(4).readings("empty", CALIBRATION_MINUTES * MINUTE_S)
    began = time.monotonic()
    calibrate(readings)
    seconds = time.monotonic() - began
    what = f"{CALIBRATION_MINUTES} min of 21 links"
    return f"the computing in calibrate, {what}: {seconds:.2f} s"


def time_enrolment():
    walker = Walker(4)
    logs = [as_log(walker.walk()) for _ in range(ENROLMENT_WALKS)]
    began = time.monotonic()
    findings = []
    for log in logs:
        findings += detect(build_detector(None), FloorDecoder().feed(log))
    gaits = [finding.gait for finding in findings if isinstance(finding, Walk)]
    Residents().enrol("one", gaits)
    seconds = time.monotonic() - began
    return f"the computing in enroll, {ENROLMENT_WALKS} walks: {seconds:.2f} s"


def measure(folder):
    yield from replay_csi(folder)
    yield from replay_beacons(folder)
    yield from replay_walks(folder)
    yield from read_home_log()
    yield from adapt(folder)
    yield from read_history(folder)
    yield from back_up_and_restore(folder)
    yield from quick_commands(folder)
    yield from learn_identity(folder)
    yield from learn_presence(folder)
    yield time_calibration()
    yield time_enrolment()
    yield from learn_activity(folder)
