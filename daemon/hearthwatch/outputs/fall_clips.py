"""Keeps the sensor data around each suspected fall, with the carer's verdict."""

from collections import deque
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial

import structlog

from hearthwatch.core.alerts import AlertInfo, Reason
from hearthwatch.core.clock import Clock, iso
from hearthwatch.core.events import AlertChanged, Event
from hearthwatch.outputs.clip_folder import ClipFolder, ClipNote, Verdict
from hearthwatch.sensors.live import Batch, LiveSensor
from hearthwatch.storage.worker import Worker

BEFORE_S = 15
AFTER_S = 6
MAX_HELD_BYTES = 2**25  # for one sensor: a whole clip at the highest packet rate
VERDICTS = {
    Reason.RESOLVED: Verdict.FALL,
    Reason.FALSE_ALARM: Verdict.OTHER,
    Reason.REOPENED: None,
}

log = structlog.get_logger()


@dataclass(frozen=True)
class _Clip:
    room: str
    alert: AlertInfo
    detected_at: float


class _RecentData:
    """A sensor's last few seconds of bytes."""

    def __init__(self, sensor: LiveSensor) -> None:
        self.sensor = sensor
        self.last_added_at = sensor.now()
        self._blocks: deque[tuple[float, bytes]] = deque()
        self._size = 0

    def add(self, batch: Batch) -> None:
        now = self.sensor.now()
        if batch.data:
            self.last_added_at = now
        self._blocks.append((now, batch.data))
        self._size += len(batch.data)
        oldest_wanted = now - BEFORE_S - AFTER_S
        while self._size > MAX_HELD_BYTES or self._blocks[0][0] < oldest_wanted:
            _, dropped = self._blocks.popleft()
            self._size -= len(dropped)

    def recording(self) -> bytes:
        return self.sensor.header + b"".join(data for _, data in self._blocks)


class FallClips:
    def __init__(self, folder: ClipFolder, clock: Clock) -> None:
        self._folder = folder
        self._clock = clock
        self._worker = Worker("fall-clips")
        self._max_bytes = 0.0
        self._recent: dict[LiveSensor, _RecentData] = {}
        self._taps = ExitStack()
        self._unfinished: dict[str, _Clip] = {}  # by the alert's id

    def configure(self, sensors: Iterable[LiveSensor], megabytes: float) -> None:
        self._max_bytes = megabytes * 1e6
        self._taps.close()
        earlier = self._recent
        self._recent = {}
        if megabytes == 0:
            return
        for sensor in sensors:
            recent = earlier.get(sensor) or _RecentData(sensor)
            self._taps.enter_context(sensor.tapped(recent.add, can_wait=True))
            self._recent[sensor] = recent

    def handle_event(self, event: Event) -> None:
        if not isinstance(event, AlertChanged) or not event.alert.kind.rules.is_fall:
            return
        alert = event.alert
        if not self._recent_in(event.room):
            return
        if alert.reason is Reason.DETECTED:
            self._begin(_Clip(event.room, alert, self._clock.now))
        elif alert.reason in VERDICTS:
            verdict = VERDICTS[alert.reason]
            judge = partial(
                self._folder.set_verdict, alert.id, verdict, self._max_bytes
            )
            self._worker.start(_log_failure, judge)

    def save_unfinished(self) -> None:
        """Before the daemon stops. The process waits for the worker's queue."""
        for clip in list(self._unfinished.values()):
            self._finish(clip)

    def _recent_in(self, room: str) -> list[_RecentData]:
        return [each for each in self._recent.values() if each.sensor.id.room == room]

    def _begin(self, clip: _Clip) -> None:
        """It is saved twice, so that a crash loses only the seconds after the fall."""
        alert_id = clip.alert.id
        self._unfinished[alert_id] = clip
        # By a timer, because the batch that holds the fall has not reached us yet.
        self._clock.call_in(("clip begun", alert_id), 0, partial(self._save, clip))
        self._clock.call_in(("clip", alert_id), AFTER_S, partial(self._finish, clip))

    def _finish(self, clip: _Clip) -> None:
        self._clock.cancel(("clip", clip.alert.id))
        del self._unfinished[clip.alert.id]
        self._save(clip)

    def _save(self, clip: _Clip) -> None:
        alert = clip.alert
        for index, recent in enumerate(self._recent_in(clip.room)):
            sensor = recent.sensor
            clip_id = alert.id if index == 0 else f"{alert.id}-{sensor.id.name}"
            note = ClipNote(
                id=clip_id,
                room=clip.room,
                since=iso(alert.since),
                format=sensor.format.name,
                file=clip_id + sensor.format.suffix,
                ends_after_s=round(recent.last_added_at - clip.detected_at, 1),
            )
            add = partial(self._folder.add, note, recent.recording(), self._max_bytes)
            self._worker.start(_log_failure, add)


def _log_failure(work: Callable[[], None]) -> None:
    try:
        work()
    except (OSError, ValueError) as error:
        log.error("a fall's data could not be kept", reason=str(error))
