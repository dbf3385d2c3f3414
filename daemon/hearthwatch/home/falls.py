"""From the sensors' findings to fall alerts. One fall seen by two is one alert."""

from dataclasses import dataclass

from hearthwatch.core.alerts import AlertKind, AlertState
from hearthwatch.core.events import FallDetected
from hearthwatch.core.findings import Fall, Finding, Lying, SteadyWalk, Walk
from hearthwatch.core.sensors import SensorId
from hearthwatch.home.alerts import Alerts
from hearthwatch.home.context import Context
from hearthwatch.home.room import Room
from hearthwatch.home.watcher import Watcher

SAME_FALL_S = 10  # sensors report one fall within this time of each other
# A floor reports a walk after its end. One that comes sooner than this after a fall
# may be the walk that led up to it.
MIN_WALK_AFTER_FALL_S = 8


@dataclass
class _Sighting:
    alert_id: str
    time: float
    sensors: set[SensorId]


class Falls:
    def __init__(self, context: Context, watcher: Watcher, alerts: Alerts) -> None:
        self._watcher = watcher
        watcher.listeners.append(self._notice_leaving)
        # Suspected falls in rooms whose sensors cannot recognise walking.
        self._ended_by_leaving: set[str] = set()
        self._context = context
        self._alerts = alerts
        self._latest: dict[tuple[str, AlertKind], _Sighting] = {}

    def handle_finding(self, room: Room, sensor: SensorId, finding: Finding) -> None:
        match finding:
            case Fall():
                if not self._joins_latest(sensor, AlertKind.FALL):
                    confidence = round(finding.confidence, 3)
                    self._context.bus.emit(FallDetected(room.name, confidence))
                    self._suspect(room, sensor, AlertKind.FALL)
            case Lying(state=True, is_news=True):
                if not self._joins_latest(sensor, AlertKind.LYING):
                    self._suspect(room, sensor, AlertKind.LYING)
            case SteadyWalk() if not room.somebody_lying:
                self._alerts.walked_away(room.name)
            case Walk() if finding.gait and not room.somebody_lying:
                if not self._has_just_fallen(room.name):
                    self._alerts.walked_away(room.name)

    def _joins_latest(self, sensor: SensorId, kind: AlertKind) -> bool:
        """Count the sensor as a further witness of the latest fall, if it is one."""
        sighting = self._latest.get((sensor.room, kind))
        if sighting is None or sensor in sighting.sensors:
            return False
        if self._context.clock.now - sighting.time > SAME_FALL_S:
            return False
        open_ids = [alert.id for alert in self._alerts.open_alerts(sensor.room)]
        if sighting.alert_id not in open_ids:
            return False
        sighting.sensors.add(sensor)
        return True

    def _suspect(self, room: Room, sensor: SensorId, kind: AlertKind) -> None:
        alert_id = self._alerts.suspect_briefly(room.name, kind)
        now = self._context.clock.now
        self._latest[room.name, kind] = _Sighting(alert_id, now, {sensor})
        if room.somebody_lying:
            self._alerts.confirm_fall(room.name)
        if not (room.can_tell(SteadyWalk) or room.can_tell(Walk)):
            self._ended_by_leaving.add(alert_id)

    def _notice_leaving(self) -> None:
        """Movement on the spot may be a struggle. Activity in another room is not."""
        watch = self._watcher.watch
        for alert_id in tuple(self._ended_by_leaving):
            alert = self._alerts.get(alert_id)
            if alert is None or alert.state is not AlertState.SUSPECTED:
                self._ended_by_leaving.discard(alert_id)
            elif watch.is_up_since(alert.raised) and watch.has_left(alert.room):
                self._ended_by_leaving.discard(alert_id)
                self._alerts.walked_away(alert.room)

    def _has_just_fallen(self, room: str) -> bool:
        now = self._context.clock.now
        return any(
            now - alert.raised < MIN_WALK_AFTER_FALL_S
            for alert in self._alerts.open_alerts(room)
        )
