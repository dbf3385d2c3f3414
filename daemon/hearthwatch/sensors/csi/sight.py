"""Whether a link can see a person at all, from its noise and from what it has seen."""

import math

from hearthwatch.core.clock import DAY_S
from hearthwatch.core.findings import Strength
from hearthwatch.core.sensors import Sight
from hearthwatch.sensors.csi.motion import MIN_MOVEMENT_HOPS, Movement

# On most links a walk makes a change of 0.001 to 0.01, which this much noise can hide.
MIN_NOISE_TO_BECOME_NOISY = 3e-3
MIN_NOISE_TO_STAY_NOISY = 2e-3
MIN_NOISE_HOPS = 4
AVERAGED_NOISE_HOPS = 120
MEMORY_S = DAY_S  # for what it has seen

SEES_WALKING = Sight(True, "it can see a person: it has seen somebody walk about")
SEES_MOVEMENT = Sight(
    True,
    "it can see a person, but has seen only slight movement: walk about for ten "
    "seconds, and if this stays, move the radios so that people pass between them",
)
SEES_LITTLE = Sight(
    True,
    "it has seen movement, but its signal is weak or noisy, so it may miss a still "
    "person and take walking for slight movement: move the radios closer together",
)
TOO_NOISY = Sight(
    False,
    "it may not see a person at all, as its signal is weak or noisy and it has seen "
    "no movement: move the radios closer together, then walk about the room",
)
UNPROVEN = Sight(
    None,
    "its signal is clear, but it has seen no movement in the last day: "
    "walk about the room to check that it can see a person",
)
UNMEASURED = Sight(
    None, "too few packets have come to tell whether it can see a person"
)


class SightJudge:
    def __init__(self) -> None:
        self.is_noisy = False
        self._noise = 0.0
        self._noise_hops = 0
        self._moving_hops = 0
        self._t = 0.0
        self._moved_t = -math.inf
        self._walked_t = -math.inf

    def update(self, t: float, movement: Movement) -> None:
        self._t = t
        self._moving_hops = self._moving_hops + 1 if movement.moving else 0
        if self._moving_hops >= MIN_MOVEMENT_HOPS:
            self._moved_t = t
        if movement.strength is Strength.STRONG:
            self._walked_t = t
        if movement.quiet_noise is not None:
            self._average(movement.quiet_noise)

    def verdict(self) -> Sight:
        if self._noise_hops < MIN_NOISE_HOPS:
            return UNMEASURED
        has_seen_movement = self._t - self._moved_t < MEMORY_S
        if self.is_noisy:
            return SEES_LITTLE if has_seen_movement else TOO_NOISY
        if self._t - self._walked_t < MEMORY_S:
            return SEES_WALKING
        return SEES_MOVEMENT if has_seen_movement else UNPROVEN

    def _average(self, noise: float) -> None:
        self._noise_hops = min(self._noise_hops + 1, AVERAGED_NOISE_HOPS)
        self._noise += (noise - self._noise) / self._noise_hops
        limit = MIN_NOISE_TO_STAY_NOISY if self.is_noisy else MIN_NOISE_TO_BECOME_NOISY
        self.is_noisy = self._noise > limit
