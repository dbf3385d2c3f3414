"""The watch over the resident: sensors' reports go in, and concerns come out."""

import math
from collections.abc import Mapping
from dataclasses import replace

from hearthwatch.home.watch.assessor import Assessor
from hearthwatch.home.watch.away import Away
from hearthwatch.home.watch.caps import Caps
from hearthwatch.home.watch.concerns import Concern
from hearthwatch.home.watch.layout import Place, RoomSpec
from hearthwatch.home.watch.limits import Limits
from hearthwatch.home.watch.outlook import Outlook
from hearthwatch.home.watch.position import Whereabouts
from hearthwatch.home.watch.routine import Routine, RoutineState
from hearthwatch.home.watch.sensing import Sensing
from hearthwatch.home.watch.snapshot import Snapshot, capture, restore
from hearthwatch.home.watch.timers import Standing, TimeOfDay, Timers
from hearthwatch.home.watch.tracker import FOLLOW_S

MAX_RESTART_S = 60  # a longer stop may have hidden movement
GRACE_AFTER_STOP_S = 600


class Watch:
    """Knows where the resident is and what is usual, and notices when it is not.

    `now` is in steady seconds, and never goes back. After each call, read `concern`
    and arrange to call `check` at `next_check_at`.
    """

    def __init__(
        self,
        rooms: Mapping[str, RoomSpec],
        caps: Caps,
        time_of_day: TimeOfDay,
        now: float,
        routine: RoutineState | None = None,
        snapshot: Snapshot | None = None,
    ) -> None:
        self._routine = Routine(routine or RoutineState())
        limits = Limits(rooms, caps.night, self._routine)
        self._limits = limits
        self._night = caps.night
        self._timers = Timers(self._routine, limits, time_of_day, now)
        self._sensing = Sensing(rooms, self._timers, now)
        self._position = self._sensing.position
        self._assessor = Assessor(self._sensing, self._timers, limits, caps)
        self.outlook = Outlook(limits, caps)
        self._now = now
        self._away: Away | None = None
        self._concern: Concern | None = None
        self._opened_at = now
        self._review_at = now
        self._place = self._timers.place
        self._sight_revision = 0
        self._is_paused = False
        self._resumed_at: float | None = None
        if snapshot is not None:
            restore(snapshot.sighting, self._sensing, self._timers)
            self._away = snapshot.away
            self._concern = snapshot.concern
            self._resumed_at = snapshot.resumed_at
            if self._foresee(now).alarm_at < now - MAX_RESTART_S:
                self._resumed_at = now
        self._sensing.advance(now)
        self._review(now)

    @property
    def concern(self) -> Concern | None:
        """Set from the first limit until somebody is up and about, or answers."""
        return self._concern

    @property
    def next_check_at(self) -> float:
        """It may be sooner than anything needs, and is infinite if nothing is due."""
        return min(self._review_at, self._sensing.due_at)

    @property
    def whereabouts(self) -> Whereabouts:
        place = self._timers.place
        last_movement = self._sensing.last_movement(self._now)
        return Whereabouts(place.state, place.room, self._position.since, last_movement)

    @property
    def place(self) -> Place:
        return self._timers.place

    @property
    def is_away(self) -> bool:
        return self._away is not None

    @property
    def snapshot(self) -> Snapshot:
        sighting = capture(self._sensing, self._timers, self._now)
        return Snapshot(sighting, self._away, self._concern, self._resumed_at)

    @property
    def routine(self) -> RoutineState:
        return self._routine.state

    def is_stuck(self, room: str) -> bool:
        """Whether motion has been on there for too long to be believed."""
        evidence = self._sensing.rooms.get(room)
        return evidence is not None and evidence.stuck

    def is_asleep_at_night(self, time_of_day: float) -> bool:
        """Whether that is likely, from where the resident is."""
        is_night = self._night.includes(time_of_day)
        return is_night and self._limits.is_asleep(self.place, time_of_day)

    def busy_room(self, now: float) -> str | None:
        """Where the resident has just spent minutes in activity, as no pet does."""
        room = self._position.room
        if room is None or room.stuck or self._position.unsure:
            return None
        is_recent = now - room.last_sign_at <= FOLLOW_S + room.hold_s
        return room.name if is_recent and room.is_busy else None

    def is_up_since(self, moment: float) -> bool:
        """Whether somebody has been clearly active after that moment."""
        return self._position.active_at > moment

    def has_left(self, room: str) -> bool:
        return self._position.located and self._timers.place.room not in (room, None)

    def check(self, now: float) -> None:
        """Do all that has come due, each thing at its own time."""
        while self._review_at <= now or self._sensing.due_at <= now:
            at = self.next_check_at
            if self._sensing.due_at == at:
                self._sensing.advance(at)
            self._on_change(at)
        self._now = now

    def motion(self, room: str, on: bool, now: float, slight: bool = False) -> None:
        """`slight` is for motion that its sensor can tell from walking about."""
        self.check(now)
        self._sensing.motion(room, on, now, slight)
        self._on_change(now)

    def presence(self, room: str, present: bool | None, now: float) -> None:
        self.check(now)
        self._sensing.presence(room, present, now)
        self._review(now)

    def door(self, room: str, is_open: bool, now: float) -> None:
        self.check(now)
        self._sensing.door(room, is_open, now)
        self._on_change(now)

    def walked(self, room: str, now: float) -> None:
        """A sensor has recognised a person walking."""
        self.check(now)
        self._sensing.walked(room, now)
        self._on_change(now)

    def watched(self, room: str, watched: bool, now: float) -> None:
        """An outage begins or ends. Report motion and presence afresh after one."""
        self.check(now)
        self._sensing.watched(room, watched, now)
        self._review(now)

    def set_away(self, away: bool, now: float) -> None:
        self.check(now)
        if away != self.is_away:
            self._away = Away(now) if away else None
            self._timers.interrupt(Standing.ABSENCE, away)
            self._start_afresh(now)

    def confirmed_well(self, now: float) -> None:
        """The resident or a carer says that nothing was wrong."""
        self.check(now)
        if self._concern is not None:
            self._assessor.excuse(self._concern, now)
            self._timers.excuse()
        if self._away is not None:
            self._position.go_out(now)
        self._start_afresh(now)

    def escalate(self, now: float) -> None:
        """The question went unanswered, so the alarm comes now."""
        self.check(now)
        if self._concern is not None and self._concern.alarm_at > now:
            self._concern = replace(self._concern, alarm_at=now)
            self._review(now)

    def emergency(self, now: float) -> None:
        """Something was really wrong: learn nothing from it, whatever follows."""
        self.check(now)
        self._timers.demote(Standing.EMERGENCY)
        self._routine.forget_recent_overruns()

    def note_fall(self, now: float) -> None:
        """Movement from before a fall must not count towards being up again."""
        self.check(now)
        self._sensing.forget_signs()

    def _start_afresh(self, now: float) -> None:
        self._timers.restart_all(now)
        self._sensing.backstop = self._sensing.backstop.restarted(now)
        self._concern = None
        self._review(now)

    def _on_change(self, now: float) -> None:
        """Review only if a concern could be near, since most reports are movement."""
        earliest = now
        if self._timers.place is not self._place:
            self._place = self._timers.place
            earliest = self._timers.oldest_since
        self._review_at = min(self._review_at, earliest + self._assessor.shortest_s)
        if (
            self._review_at <= now
            or self._concern is not None
            or self._away is not None
            or self._sight_revision != self._sensing.sight_revision
        ):
            self._review(now)

    def _review(self, now: float) -> None:
        self._sight_revision = self._sensing.sight_revision
        self._review_away(now)
        self._place = self._timers.place
        if self._away is not None and not self._is_somebody_in(self._away):
            self._concern = None
            self._review_at = self._away.begins_at
            self._sensing.tracker.wary = self._away.begun
            self._is_paused = True
            return
        if self._is_paused:
            self._is_paused = False
            self._timers.restart_all(now)
        foreseen = self._foresee(now)
        concern = self._next_concern(foreseen, now)
        if concern is not None and self._concern is None:
            self._opened_at = now
            self._sensing.forget_signs()
        self._concern = concern
        is_alarm = concern is not None and concern.alarm_at <= now
        self._sensing.tracker.wary = is_alarm
        if is_alarm:
            self._timers.demote(Standing.OVERRUN)
            self._review_at = math.inf
        else:
            self._review_at = concern.alarm_at if concern else foreseen.opens_at

    def _foresee(self, now: float) -> Concern:
        """Nobody watched during a stop, so the sensors get a chance to see life."""
        concern = self._assessor.foresee(now)
        if self._resumed_at is not None and concern.alarm_at < self._resumed_at:
            return replace(concern, alarm_at=self._resumed_at + GRACE_AFTER_STOP_S)
        return concern

    def _next_concern(self, foreseen: Concern, now: float) -> Concern | None:
        is_due = foreseen.opens_at <= now
        if self._concern is None:
            return foreseen if is_due else None
        if not is_due and self._has_recovered(self._concern, now):
            return None
        if self._concern.alarm_at <= now:
            return self._concern
        # A stir may put off the alarm, but does not answer the question.
        return replace(foreseen, ask_at=self._concern.ask_at)

    def _has_recovered(self, concern: Concern, now: float) -> bool:
        active_at = self._position.active_at
        if active_at <= self._opened_at or now - active_at > FOLLOW_S:
            return False
        if concern.alarm_at > now:
            return True
        # Half a minute of movement on one spot may be a struggle to get up.
        has_moved_on = self._position.since > self._opened_at
        has_used_door = self._sensing.tracker.door_at > self._opened_at
        room = self._position.room
        return has_moved_on or has_used_door or (room is not None and room.is_busy)

    def _review_away(self, now: float) -> None:
        if self._away is None:
            return
        if now >= self._away.begins_at:
            self._away = replace(self._away, begun=True)
            if not self._is_still_in(self._away, now):
                self._position.go_out(now)
        position = self._position
        is_over = self._away.is_ended_by(position.arrived_at, position.active_at)
        if is_over:
            self._away = None
        self._timers.interrupt(Standing.ABSENCE, not is_over)

    def _is_still_in(self, away: Away, now: float) -> bool:
        """Whether they have yet to leave. They may collapse while they pack."""
        tracker = self._sensing.tracker
        room = self._position.room
        if tracker.is_on_the_move(now) or (room is not None and room.present):
            return True
        was_in_since = room is not None and self._position.active_at > away.since
        return was_in_since and tracker.sees_departures

    def _is_somebody_in(self, away: Away) -> bool:
        if not away.begun or self._position.is_out:
            return False
        # Without a door sensor, vanishing is the only sign that a visitor has left.
        return self._position.room is not None or self._sensing.tracker.has_door
