"""Whether each room is really being watched, and notices to carers when it is not."""

from collections.abc import Callable

from hearthwatch.core.clock import DAY_S, MINUTE_S
from hearthwatch.core.events import AvailabilityChanged
from hearthwatch.core.findings import Footstep
from hearthwatch.core.sensors import SensorId, SensorInfo
from hearthwatch.home.context import Context
from hearthwatch.home.sensor_notices import SensorNotices

FAULT_CHECK_S = MINUTE_S  # for a reminder that is due, or somebody new to tell
ROUNDING_S = 0.001

MAX_FLOOR_SILENCE_S = DAY_S
FLOOR_CHECK_S = 600
SILENT_FLOOR = (
    "the floor has felt no step for a day although somebody is in: "
    "check its board and cable"
)


class _LastingFault:
    """Tells of a fault that is there for most of the time, even if it comes and goes.

    Time with the fault adds to a count, and time without it takes away. The fault is
    told when the count reaches `unwatched_minutes`, and its end when it is zero again.
    """

    def __init__(
        self,
        context: Context,
        notices: SensorNotices,
        sensor: SensorId,
        key: str,
        ending: str,
    ) -> None:
        """`ending` completes the sentence for when the fault is over."""
        self._context = context
        self._clock = context.clock
        self._notices = notices
        self._sensor = sensor
        self._key = key
        self._end_text = f"{_title(context, sensor)} {ending}."
        self._text: str | None = None
        # After a restart, it takes a while to see whether a fault is still there.
        self._count_s = self._limit_s / 2 if notices.is_told(key) else 0.0
        self._counted_at = self._clock.now
        self._review()

    def set_text(self, text: str | None) -> None:
        """None while the fault is not there."""
        if text != self._text:
            self._count()
            self._text = text
            self._review()

    def forget(self) -> None:
        self._notices.forget(self._key)
        self._clock.cancel(("fault", self._key))

    @property
    def _limit_s(self) -> float:
        return self._context.config.alerts.unwatched_minutes * MINUTE_S

    def _count(self) -> None:
        elapsed_s = self._clock.now - self._counted_at
        self._counted_at = self._clock.now
        if self._text:
            self._count_s = min(self._count_s + elapsed_s, self._limit_s)
        else:
            self._count_s = max(self._count_s - elapsed_s, 0)

    def _review(self) -> None:
        self._count()
        wait_s = self._limit_s - self._count_s if self._text else self._count_s
        timer = ("fault", self._key)
        if wait_s > ROUNDING_S:
            self._clock.call_in(timer, wait_s, self._review)
        elif self._text:
            self._clock.call_in(timer, FAULT_CHECK_S, self._review)
            self._notices.tell_if_due(self._sensor.room, self._key, self._text)
        elif self._must_hold_end():
            self._clock.call_in(timer, FAULT_CHECK_S, self._review)
        else:
            self._clock.cancel(timer)
            self._notices.tell_end(self._sensor.room, self._key, self._end_text)

    def _must_hold_end(self) -> bool:
        """Carers must not hear that a room is watched while that is in doubt."""
        doubt_key = _doubt_key(self._sensor)
        return self._key != doubt_key and self._notices.is_told(doubt_key)


class Outages:
    """Tells carers of a sensor that is offline, or may be watching the wrong place."""

    def __init__(self, context: Context, notices: SensorNotices) -> None:
        self._context = context
        self._notices = notices
        self._faults: dict[str, _LastingFault] = {}

    def set_problem(self, sensor: SensorId, problem: str | None) -> None:
        """`problem` is None while the sensor works."""
        available = AvailabilityChanged(sensor.room, sensor.name, problem is None)
        self._context.bus.set_state(available)
        fault = self._fault(sensor, str(sensor), "works again")
        fault.set_text(self._describe(sensor, "is not watching", problem))

    def set_doubt(self, sensor: SensorId, doubt: str | None) -> None:
        fault = self._fault(sensor, _doubt_key(sensor), "is no longer in doubt")
        fault.set_text(self._describe(sensor, "may be watching the wrong place", doubt))

    def forget(self, sensor: SensorId) -> None:
        for key in str(sensor), _doubt_key(sensor):
            if key in self._faults:
                self._faults.pop(key).forget()

    def _describe(self, sensor: SensorId, state: str, cause: str | None) -> str | None:
        if not cause:
            return None
        return f"{_title(self._context, sensor)} {state}: {cause}."

    def _fault(self, sensor: SensorId, key: str, ending: str) -> _LastingFault:
        if key not in self._faults:
            self._faults[key] = _LastingFault(
                self._context, self._notices, sensor, key, ending
            )
        return self._faults[key]


def _title(context: Context, sensor: SensorId) -> str:
    info = next(each for each in context.config.sensors if each.id == sensor)
    return f"The {info.plain_name} sensor in {sensor.room}"


def _doubt_key(sensor: SensorId) -> str:
    return f"{sensor}/doubt"


class SilentFloors:
    """A floor may send nothing while idle, or lose its switches and not its board."""

    def __init__(
        self,
        context: Context,
        notices: SensorNotices,
        somebody_is_in: Callable[[], bool],
    ) -> None:
        self._context = context
        self._somebody_is_in = somebody_is_in
        self._notices = notices
        self._last_step = context.stores.open("last_step", float)
        self._stepped_on: set[SensorId] = set()  # since the last check
        self._check()

    def stepped_on(self, floor: SensorInfo) -> None:
        self._stepped_on.add(floor.id)
        text = f"The floor in {floor.id.room} feels steps again."
        self._notices.tell_end(floor.id.room, _silence_key(floor), text)

    def warnings(self, sensor: SensorInfo) -> list[str]:
        is_told = self._notices.is_told(_silence_key(sensor))
        return [SILENT_FLOOR] if is_told and Footstep in sensor.provides else []

    def _check(self) -> None:
        self._context.clock.call_in("silent floors", FLOOR_CHECK_S, self._check)
        for sensor in self._context.config.sensors:
            if Footstep in sensor.provides:
                self._check_floor(sensor)
        self._stepped_on.clear()

    def _check_floor(self, floor: SensorInfo) -> None:
        now = self._context.clock.now
        key = _floor_key(floor)
        if floor.id in self._stepped_on or key not in self._last_step:
            self._last_step[key] = now
        is_silent = now - self._last_step[key] > MAX_FLOOR_SILENCE_S
        if is_silent and self._somebody_is_in():
            text = f"In {floor.id.room}, {SILENT_FLOOR}."
            self._notices.tell_if_due(floor.id.room, _silence_key(floor), text)


def _floor_key(floor: SensorInfo) -> str:
    """Its key in the journal. An unnamed floor goes by its room."""
    return floor.id.room if floor.id.name == floor.kind else str(floor.id)


def _silence_key(floor: SensorInfo) -> str:
    return f"{_floor_key(floor)}/silent"
