"""The rooms together: findings and commands go in, and events come out."""

from hearthwatch.core import findings
from hearthwatch.core.alerts import AlertKind, Reason
from hearthwatch.core.commands import Command, Interface, Request
from hearthwatch.core.errors import HearthwatchError
from hearthwatch.core.events import (
    ActivityChanged,
    BreathingChanged,
    MotionChanged,
    SensorLogged,
    StrengthChanged,
)
from hearthwatch.core.findings import Finding
from hearthwatch.core.roles import Role
from hearthwatch.core.sensors import HOME, SensorId, SensorInfo
from hearthwatch.home.alerts import Alerts
from hearthwatch.home.answers import Answers
from hearthwatch.home.away import AwaySwitch
from hearthwatch.home.context import Context
from hearthwatch.home.downtime import Downtime
from hearthwatch.home.escalation import Escalation
from hearthwatch.home.falls import Falls
from hearthwatch.home.faults import Faults
from hearthwatch.home.health import Outages, SilentFloors
from hearthwatch.home.inactivity import Inactivity
from hearthwatch.home.room import Room
from hearthwatch.home.sensor_notices import SensorNotices
from hearthwatch.home.settings import HomeConfig
from hearthwatch.home.silencing import Silencing
from hearthwatch.home.stuck_buttons import StuckButtons
from hearthwatch.home.trial import Trial
from hearthwatch.home.watch.routine import RoutineState
from hearthwatch.home.watcher import Watcher
from hearthwatch.home.wellbeing.morning import Morning
from hearthwatch.home.whereabouts import WhereaboutsPublisher

ENDLESS_MOTION = (
    "motion in this room has not paused for half an hour, so it is ignored: "
    "look for a fan, a curtain or a stuck sensor"
)
OPTIONAL_STATES = (MotionChanged, StrengthChanged, ActivityChanged, BreathingChanged)


def _is_a_persons_walk(finding: Finding) -> bool:
    if isinstance(finding, findings.Walk):
        return finding.gait is not None
    return isinstance(finding, findings.SteadyWalk)


class Home:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._clock = context.clock
        self._started = context.clock.now
        self.rooms: dict[str, Room] = {}
        self.trial = Trial(context)
        self.alerts = Alerts(context, self.trial, self._seconds_still)
        self.escalation = Escalation(context, self.trial)
        self.watcher = Watcher(context)
        self.away = AwaySwitch(context, self.watcher)
        self.whereabouts = WhereaboutsPublisher(context, self.watcher)
        self._inactivity = Inactivity(context, self.watcher, self.alerts)
        self.answers = Answers(context, self.watcher, self.alerts)
        self._silencing = Silencing(context, self.watcher, self.trial)
        self._falls = Falls(context, self.watcher, self.alerts)
        self._stuck_buttons = StuckButtons(context, self.watcher, self.alerts)
        sensor_notices = SensorNotices(context, self.trial)
        self._outages = Outages(context, sensor_notices)
        self._silent_floors = SilentFloors(
            context, sensor_notices, self._somebody_is_in
        )
        self.faults = Faults(context, self.trial)
        self._downtime = Downtime(context)
        self._morning = Morning(context, self.watcher, self.alerts)
        self._arrange_rooms()
        # By a timer, so that an alert which is overdue finds the outputs listening.
        self.watcher.check_soon()

    def reconfigure(self, config: HomeConfig) -> None:
        """Take new settings. Open alerts and running timers stay as they are."""
        kept = {sensor.id for sensor in config.sensors}
        before = {sensor.id for sensor in self._context.config.sensors}
        self._context.config = config
        for sensor in before - kept:
            self._outages.forget(sensor)
            self._context.bus.forget_sensor(sensor.room, sensor.name)
        self._arrange_rooms()
        self.watcher.reconfigure()
        self._silencing.check_settings_soon()
        for room in self.rooms.values():
            # The room may no longer be able to tell these.
            for state_class in OPTIONAL_STATES:
                self._context.bus.forget_state(state_class, room.name)
        self._publish_rooms()

    def adopt_routine(self, routine: RoutineState) -> None:
        """Replace what has been learnt, as after seeding."""
        self.watcher.adopt(routine)
        self._publish_rooms()

    def places(self) -> list[str]:
        """The home, its rooms, and any removed room that still has an open alert."""
        with_alerts = [
            alert.room
            for alert in self.alerts.open_alerts() + self.answers.reopenable()
        ]
        return list(dict.fromkeys([HOME, *self.rooms, *with_alerts]))

    def last_movement(self, name: str) -> float | None:
        """When anything last moved in the room, on the home's clock."""
        room = self.rooms[name]
        return self._clock.now if room.surely_moving else room.last_movement

    def warnings(self, sensor: SensorInfo) -> list[str]:
        warnings = self._silent_floors.warnings(sensor)
        is_stuck = self.watcher.watch.is_stuck(sensor.id.room)
        if is_stuck and findings.Motion in sensor.provides:
            warnings.append(ENDLESS_MOTION)
        return warnings

    def set_problem(self, sensor: SensorId, problem: str | None) -> None:
        """A sensor's health. `problem` is None while it works."""
        self.rooms[sensor.room].set_online(sensor, problem is None)
        self._outages.set_problem(sensor, problem)

    def set_doubt(self, sensor: SensorId, doubt: str | None) -> None:
        """Why a sensor may be watching the wrong place, or None."""
        self._outages.set_doubt(sensor, doubt)

    def handle_finding(self, sensor: SensorId, finding: Finding) -> None:
        room = self.rooms[sensor.room]
        match finding:
            case findings.Door():
                self.watcher.handle_door(room.name, finding.state)
            case findings.HelpButton():
                self._log_pulse(room, Role.HELP_BUTTON)
                self.answers.help(Request(room.name, Command.HELP))
            case findings.HelpFlagRepeated():
                self._stuck_buttons.handle_message(sensor, finding)
            case findings.OkButton():
                self._log_pulse(room, Role.OK_BUTTON)
                self.handle_request(Request(HOME, Command.OK, via=Interface.BUTTON))
            case _:
                room.handle_finding(sensor, finding)
                self._falls.handle_finding(room, sensor, finding)
        if isinstance(finding, findings.Footstep):
            self._silent_floors.stepped_on(room.sensor(sensor))
        elif isinstance(finding, findings.Fall):
            self._log_pulse(room, Role.FALL)
        elif _is_a_persons_walk(finding) and not room.somebody_lying:
            self.watcher.handle_walk(room.name)

    def handle_request(self, request: Request) -> None:  # noqa: C901
        room = request.room
        if room not in self.places():
            raise HearthwatchError(f"there is no room {room!r}")
        match request.command:
            case Command.ACKNOWLEDGE:
                self.answers.acknowledge(request)
            case Command.RESOLVE:
                self.answers.close(request, Reason.RESOLVED)
            case Command.FALSE_ALARM:
                self.answers.close(request, Reason.FALSE_ALARM)
            case Command.REOPEN:
                self.answers.reopen(request)
            case Command.ASKED:
                self.answers.asked(request)
            case Command.OK:
                self.answers.ok(request)
                self._silencing.note_ok(request)
            case Command.HELP:
                self.answers.help(request)
            case Command.TEST:
                self.alerts.raise_alarm(room, AlertKind.TEST, Reason.REQUESTED)
            case Command.AWAY if room == HOME:
                self.away.turn_on(request)
            case Command.BACK if room == HOME:
                self.away.turn_off(request)
            case _:
                name = request.command.value
                raise HearthwatchError(f"there is no command {name!r} for {room}")

    def _arrange_rooms(self) -> None:
        sensors_by_room: dict[str, list[SensorInfo]] = {}
        for sensor in self._context.config.sensors:
            sensors_by_room.setdefault(sensor.id.room, []).append(sensor)
        earlier = self.rooms
        self.rooms = {}
        for name, sensors in sensors_by_room.items():
            if name in earlier:
                self.rooms[name] = earlier.pop(name)
            else:
                self.rooms[name] = Room(name, self._context, self.watcher.handle_room)
            self.rooms[name].set_sensors(sensors)
        for name, removed in earlier.items():
            removed.set_sensors([])
            self._context.bus.forget_room(name)
        for place in self.places():
            self.alerts.publish_top_alert(place)

    def _publish_rooms(self) -> None:
        for room in self.rooms.values():
            room.publish()
        self.watcher.after_change()

    def _log_pulse(self, room: Room, role: Role) -> None:
        self._context.bus.emit(SensorLogged(room.name, role, True))

    def _somebody_is_in(self) -> bool:
        return any(room.presence for room in self.rooms.values())

    def _seconds_still(self) -> float:
        times = [self.last_movement(room) for room in self.rooms]
        known = [time for time in times if time is not None]
        return self._clock.now - max(known, default=self._started)
