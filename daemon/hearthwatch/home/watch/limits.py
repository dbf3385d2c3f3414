"""How long a spell may last: what is usual plus a margin, within safe bounds."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from hearthwatch.core.clock import HOUR_S, MINUTE_S
from hearthwatch.home.watch.caps import Night
from hearthwatch.home.watch.layout import OUT, Place, RoomKind, RoomSpec, in_room
from hearthwatch.home.watch.routine import Measure, Rarity, Routine, hour_of

# A limit falls from its first value to its floor over this many days.
SETTLING_DAYS = 21
MIN_DAYS_TO_KNOW_USUAL = 7
# An alarm is based on what is rare, and a question on what is merely uncommon.
RARE = Rarity(once_in_days=25, nearby_hours=2)
RARE_AT_ANY_HOUR = Rarity(once_in_days=25, nearby_hours=12)
UNCOMMON = Rarity(once_in_days=12, nearby_hours=1)
ALARM_MARGIN = 0.5
MAX_ALARM_MARGIN_S = 2.5 * HOUR_S
ASK_MARGIN = 0.1
# The question comes between these shares of the way to the alarm.
MIN_ASK_SHARE = 0.2
MAX_ASK_SHARE = 0.8
MIN_ASK_S = 12 * MINUTE_S
# Somebody who is usually quiet for this long in a bedroom is asleep.
MIN_SLEEP_S = 4 * HOUR_S
MIN_NIGHT_S = 6 * HOUR_S


@dataclass(frozen=True)
class Bounds:
    """The least, the first and the greatest value of an alarm's limit, in minutes."""

    floor: float
    first: float
    ceiling: float

    def allowing(self, other: "Bounds") -> "Bounds":
        """These bounds for a place that may turn out to be like the other."""
        first = max(self.first, other.first)
        return Bounds(self.floor, first, max(self.ceiling, other.ceiling))


Profile = Mapping[Measure, Bounds]

WASHING: Profile = {
    Measure.STILL: Bounds(25, 45, 120),
    Measure.QUIET: Bounds(40, 60, 150),
    Measure.STAY: Bounds(90, 120, 240),
}
STANDING: Profile = {
    Measure.STILL: Bounds(80, 120, 240),
    Measure.QUIET: Bounds(120, 180, 360),
    Measure.STAY: Bounds(180, 300, 480),
}
SITTING: Profile = {
    Measure.STILL: Bounds(150, 210, 480),
    Measure.QUIET: Bounds(300, 420, 720),
    Measure.STAY: Bounds(420, 720, 960),
}
NAPPING: Profile = {
    Measure.STILL: Bounds(100, 180, 720),
    Measure.QUIET: Bounds(150, 240, 840),
    Measure.STAY: Bounds(240, 360, 960),
}
SLEEPING: Profile = {
    Measure.STILL: Bounds(420, 600, 780),
    Measure.QUIET: Bounds(480, 720, 840),
    Measure.STAY: Bounds(600, 780, 960),
}
PROFILES = {
    RoomKind.BATHROOM: WASHING,
    RoomKind.BEDROOM: NAPPING,
    RoomKind.LIVING_ROOM: SITTING,
    RoomKind.KITCHEN: STANDING,
    RoomKind.HALL: STANDING,
    RoomKind.OTHER: STANDING,
}
OUT_BY_DAY = Bounds(420, 600, 840)
OUT_BY_NIGHT = Bounds(90, 120, 720)
# With no door sensor, somebody who seems to have left may be lying in the hall.
PRESUMED_OUT = Bounds(300, 480, 840)
UNSEEN = Bounds(180, 480, 840)


@dataclass(frozen=True)
class Limit:
    ask_s: float
    alarm_s: float
    ceiling_s: float
    usual_s: float | None  # None until it is known


class Limits:
    """The limits for each place in one home."""

    def __init__(
        self, rooms: Mapping[str, RoomSpec], night: Night, routine: Routine
    ) -> None:
        self._rooms = rooms
        self._routine = routine
        self._night = night
        self._bed_hours = night.widened(3 * HOUR_S, 0)
        self._sleeping_hours = night.widened(0, -3 * HOUR_S)
        self._small_hours = night.widened(-HOUR_S, -3 * HOUR_S)
        self._sensed = [name for name, room in rooms.items() if room.is_sensed]
        self._has_door = any(room.has_door for room in rooms.values())
        self._cache: dict[tuple[Measure, Place, int], Limit] = {}
        self._cached_kinds: set[RoomKind] | None = None
        self._cached_revision = routine.revision

    def kind_of(self, room: str) -> RoomKind:
        """A room of no known kind is a bedroom if the nights are spent in it."""
        kind = self._rooms[room].kind
        if kind is not RoomKind.OTHER:
            return kind
        place = in_room(room)
        measure = self.measure_in(place, Measure.QUIET)
        hour = hour_of(self._small_hours.starts)
        is_slept_in = self._routine.usual_s(measure, place, hour, RARE) >= MIN_NIGHT_S
        return RoomKind.BEDROOM if is_slept_in else kind

    def measure_in(self, place: Place, measure: Measure) -> Measure:
        """The measure itself, or what stands in for it where it cannot be taken."""
        if place.room is None:
            return Measure.QUIET
        return measure if self._rooms[place.room].has_motion else Measure.STAY

    def limit(self, measure: Measure, place: Place, began: float) -> Limit:
        """The limit of a spell that began at this time of day."""
        self._drop_stale_caches()
        key = (self.measure_in(place, measure), place, hour_of(began))
        if key not in self._cache:
            self._cache[key] = self._compute(*key)
        return self._cache[key]

    def is_asleep(self, place: Place, time_of_day: float) -> bool:
        """Whether somebody who rests in this place at this time is likely asleep."""
        if place.room is None:
            return self._night.includes(time_of_day)
        kind = self.kind_of(place.room)
        if kind is RoomKind.BEDROOM:
            measure = self.measure_in(place, Measure.QUIET)
            hour = hour_of(time_of_day)
            usual_s = self._routine.usual_s(measure, place, hour, UNCOMMON)
            return self._night.includes(time_of_day) or usual_s >= MIN_SLEEP_S
        if kind.is_for_resting:
            return self._small_hours.includes(time_of_day)
        may_be_in_bed = self._may_slip_away(place, RoomKind.BEDROOM)
        return may_be_in_bed and self._night.includes(time_of_day)

    def is_small_hours(self, time_of_day: float) -> bool:
        return self._small_hours.includes(_middle_of(hour_of(time_of_day)))

    def _drop_stale_caches(self) -> None:
        if self._cached_revision != self._routine.revision:
            self._cached_revision = self._routine.revision
            self._cache.clear()
            self._cached_kinds = None

    def _sensed_kinds(self) -> set[RoomKind]:
        self._drop_stale_caches()
        if self._cached_kinds is None:
            self._cached_kinds = {self.kind_of(room) for room in self._sensed}
        return self._cached_kinds

    def _compute(self, measure: Measure, place: Place, hour: int) -> Limit:
        bounds = self._bounds(measure, place, _middle_of(hour))
        days = self._routine.days_in(place)
        usual_s = self._usual_s(measure, place, hour, RARE)
        # Today does not count, since it is not over.
        unsettled = max(0, 1 - max(days - 1, 0) / SETTLING_DAYS)
        allowance_s = (bounds.first - bounds.floor) * unsettled * MINUTE_S
        floor_s = bounds.floor * MINUTE_S
        ceiling_s = bounds.ceiling * MINUTE_S
        learnt_s = usual_s + min(usual_s * ALARM_MARGIN, MAX_ALARM_MARGIN_S)
        alarm_s = min(max(learnt_s, floor_s + allowance_s), ceiling_s)
        ask_s = alarm_s * MAX_ASK_SHARE
        if measure is Measure.STILL:
            earliest_s = max(floor_s * MIN_ASK_SHARE + allowance_s, MIN_ASK_S)
            common_s = self._usual_s(measure, place, hour, UNCOMMON)
            ask_s = min(ask_s, max(common_s * (1 + ASK_MARGIN), earliest_s))
        is_known = days >= MIN_DAYS_TO_KNOW_USUAL
        return Limit(ask_s, alarm_s, ceiling_s, usual_s if is_known else None)

    def _usual_s(
        self, measure: Measure, place: Place, hour: int, rarity: Rarity
    ) -> float:
        usual_s = self._routine.usual_s(measure, place, hour, rarity)
        if not self._may_slip_away(place, RoomKind.LIVING_ROOM):
            return usual_s
        # Somebody who slips off to an unwatched armchair may do so at any hour.
        any_hour_s = self._routine.usual_s(measure, place, 0, RARE_AT_ANY_HOUR)
        return max(usual_s, min(any_hour_s, SITTING[measure].floor * MINUTE_S))

    def _bounds(self, measure: Measure, place: Place, began: float) -> Bounds:
        bounds = self._own_bounds(measure, place, began)
        if place.room is not None and not self._rooms[place.room].has_motion:
            # The stay is the only measure here, so it must not be the slowest.
            quiet = self._own_bounds(Measure.QUIET, place, began)
            bounds = replace(bounds, floor=(bounds.floor + quiet.floor) / 2)
        if self._may_slip_away(place, RoomKind.LIVING_ROOM):
            bounds = bounds.allowing(SITTING[Measure.STAY])
        if self._may_slip_away(place, RoomKind.BEDROOM):
            profile = SLEEPING if self._bed_hours.includes(began) else NAPPING
            bounds = bounds.allowing(profile[Measure.QUIET])
            if self._sleeping_hours.includes(began):
                floor = max(bounds.floor, SLEEPING[Measure.QUIET].floor)
                bounds = replace(bounds, floor=floor)
        return bounds

    def _own_bounds(self, measure: Measure, place: Place, began: float) -> Bounds:
        if place == OUT:
            if self._small_hours.includes(began):
                return OUT_BY_NIGHT
            return OUT_BY_DAY if self._has_door else PRESUMED_OUT
        is_bedtime = self._bed_hours.includes(began)
        if place.room is None:
            return UNSEEN.allowing(SLEEPING[measure]) if is_bedtime else UNSEEN
        kind = self.kind_of(place.room)
        if kind is RoomKind.BEDROOM and self._sleeping_hours.includes(began):
            return SLEEPING[measure]
        bounds = PROFILES[kind][measure]
        if kind is RoomKind.BEDROOM and is_bedtime:
            return bounds.allowing(SLEEPING[measure])
        if kind is RoomKind.OTHER:
            return bounds.allowing(SITTING[measure])
        return bounds

    def _may_slip_away(self, place: Place, kind: RoomKind) -> bool:
        """Whether somebody thought to be here may be in such a room, with no sensor."""
        if kind in self._sensed_kinds():
            return False
        if place.room is None:
            return place != OUT or kind is RoomKind.BEDROOM
        room = self._rooms[place.room]
        may_be_that_room = self.kind_of(place.room) is RoomKind.OTHER
        return may_be_that_room or not room.has_presence


def _middle_of(hour: int) -> float:
    return (hour + 0.5) * HOUR_S
