"""The first start after a restore. What was going on at the backup is long over."""

from datetime import datetime
from functools import partial
from pathlib import Path

from hearthwatch.core.alerts import AlertKind
from hearthwatch.core.clock import HOUR_S
from hearthwatch.core.errors import HearthwatchError
from hearthwatch.core.events import Notice
from hearthwatch.core.notices import NoticeKind
from hearthwatch.core.sensors import HOME
from hearthwatch.core.store import Stores
from hearthwatch.home.alerts import Alert
from hearthwatch.home.context import Context
from hearthwatch.home.explanations import place_text
from hearthwatch.storage.journal_file import NAME, JournalFile, Place

# State that is younger carries on as after a restart, since its alarm may be real.
MAX_FRESH_S = HOUR_S

RESTORED: Place = ("restore", "pending")
RUNNING_AT: Place = ("downtime", "running_at")
AWAY_ROWS: list[Place] = [("watch", "away"), ("inactivity", "away_since")]
# What the journal holds about the moment. All else is what the home has learnt.
PASSING_STORES = (
    "calls",
    "downtime",
    "falls",
    "faults",
    "inactivity",
    "last_movements",
    "last_step",
    "letters",
    "messages",
    "mqtt_owed",
    "receipts",
    "reopenable",
    "sensor_faults",
    "signs_of_life",
    "stuck_buttons",
    "unwatched",
    "used_tokens",
)
PASSING_ROWS: list[Place] = [
    *AWAY_ROWS,
    ("watch", "alert"),
    ("watch", "snapshot"),
    ("silencing", "oks"),
    ("wellbeing", "door"),
]


def mark_as_restored(folder: Path) -> None:
    """No daemon may be using the folder."""
    journal = JournalFile(folder / NAME)
    journal.load()
    journal.save({RESTORED: b"true"})
    journal.close()
    if journal.problem:
        raise HearthwatchError(f"the backup cannot be used: {journal.problem}")


def settle_restored_state(context: Context) -> None:
    """Call it before anything else opens the stores."""
    stores = context.stores
    if not _has_row(stores, RESTORED):
        return
    stores.put_row(*RESTORED, None)
    now = context.clock.calendar()
    running_at = stores.slot(*RUNNING_AT, float)
    saved_at = running_at.get()
    was_away = any(_has_row(stores, row) for row in AWAY_ROWS)

    if saved_at is None:
        sentences = ["Hearthwatch has been restored from a backup."]
    else:
        saved = datetime.fromtimestamp(saved_at, now.tzinfo)
        sentences = [f"Hearthwatch has been restored to {saved:%a %d %b %Y, %H:%M}."]
    if saved_at is not None and 0 <= now.timestamp() - saved_at < MAX_FRESH_S:
        if was_away:
            sentences.append("Away is still on, so an empty home raises no alarm.")
    else:
        running_at.set(None)
        sentences += _drop_alerts(stores)
        _drop_passing_rows(stores)
        if was_away:
            sentences.append("Away was on then, and is now off.")

    notice = Notice(HOME, NoticeKind.RESTORED, " ".join(sentences))
    # By a timer, so that the outputs are listening.
    context.clock.call_in("restored", 0, partial(context.bus.emit, notice))


def _has_row(stores: Stores, place: Place) -> bool:
    name, key = place
    return key in stores.rows.get(name, {})


def _drop_alerts(stores: Stores) -> list[str]:
    """Gives what carers should know of them."""
    alerts = stores.open("alerts", Alert)
    # A broker that was restored too would hand them back.
    closed = stores.open("closed_alerts", bool)
    sentences = []
    for alert in alerts.values():
        closed[alert.id] = True
        if alert.is_open and alert.kind is not AlertKind.TEST:
            sentences.append(
                f"An alert in {place_text(alert.room)} was open then "
                f"({alert.kind.rules.title.lower()}), and will not sound again."
            )
    alerts.clear()
    if sentences:
        sentences.append("If you do not know how it ended, check on the resident.")
    return list(dict.fromkeys(sentences))


def _drop_passing_rows(stores: Stores) -> None:
    for name, rows in list(stores.rows.items()):
        for key in list(rows):
            if name in PASSING_STORES or (name, key) in PASSING_ROWS:
                stores.put_row(name, key, None)
