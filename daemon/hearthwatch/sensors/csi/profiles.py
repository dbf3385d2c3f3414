"""Follows one of the channel profiles that a transmitter jumps between.

A router may send each packet from other antennas, or with other weights on them, and
say nothing of that in its header. Each choice gives the channel another profile. What
gives such jumps away is that they come back exactly. A body that moves very regularly
does that too, but less often, and it passes through the places in between.
"""

from collections import deque
from itertools import pairwise
from statistics import median

import numpy as np
from numpy.typing import NDArray

from hearthwatch.core.pipeline import Floats
from hearthwatch.sensors.csi.outlines import all_distances, power

# Distances are between outlines. Profiles that are closer than this pass for noise.
MIN_JUMP = 3e-3
# A jump is this many times a step, which is the distance to the nearest recent packet.
MIN_JUMP_IN_STEPS = 8
MIN_JUMP_IN_USUAL_STEPS = 20
RECENT_PACKETS = 6

# A link is jumping while enough of its latest hops have had a jump.
WINDOW_HOPS = 20
MIN_HOPS_WITH_JUMPS = 3
MIN_SHARE_OF_HOPS_WITH_JUMPS = 0.4

# A hop surely shows a router if it has many sharp jumps,
MIN_SHARP_JUMPS = 5
MIN_SHARP_JUMP_IN_STEPS = 20
# or if hardly any of its distances is part of the way to its largest jump.
MIN_PART_WAY = 1 / 12
MAX_PART_WAY = 1 / 3
MAX_SHARE_PART_WAY = 0.06
# Movement blurs a router's jumps, so a few sure hops vouch for the next ten minutes.
MIN_SURE_HOPS = 3
TRUSTED_HOPS = 1200

MIN_SHARE_OF_USUAL_JUMP = 0.2  # for a packet to be of another profile
MAX_BODY_STEP = 0.1  # the most that a body is allowed, from one packet to the next
# The commonest profile takes over when the followed one has this share of its packets.
MIN_SHARE_OF_COMMONEST = 0.3
TALLY_KEPT = 0.5  # from one hop to the next
MAX_REMEMBERED_PROFILES = 8

OTHER_PROFILE = -1


class ProfileFollower:
    """Says which packets are of the followed profile. On most links, all of them."""

    def __init__(self) -> None:
        self._recent: Floats | None = None
        self._jumps: deque[float] = deque(maxlen=WINDOW_HOPS)  # 0 for a hop with none
        self._were_sure: deque[bool] = deque(maxlen=WINDOW_HOPS)
        self._trusted_hops_left = 0
        self._number = 0
        self._last_outlines: dict[int, Floats] = {}  # by the profile's number
        # Fading counts of packets.
        self._followed_tally = 0.0
        self._commonest_tally = 0.0

    def feed(self, outlines: Floats, hop_edges: list[int]) -> NDArray[np.int64]:
        """For each packet, OTHER_PROFILE or the number of the followed profile.

        `hop_edges` are the indexes of the packets that begin each hop, and then the
        number of packets.
        """
        distances = self._distances(outlines)
        to_previous = distances[:, -1]
        steps = distances.min(axis=1)
        is_jump = to_previous > MIN_JUMP + MIN_JUMP_IN_STEPS * steps
        jumps = np.where(is_jump, to_previous, 0).tolist()
        step_list = steps.tolist()
        numbers = np.empty(len(outlines), np.int64)
        for start, end in pairwise(hop_edges):
            if start == end:
                continue
            hop = slice(start, end)
            jump = _largest_jump(jumps[hop], step_list[hop])
            is_sure = jump > 0 and _surely_shows_router(jump, distances[hop])
            self._add_hop(jump, is_sure)
            usual_jump = self._usual_jump()
            if usual_jump is None:
                numbers[hop] = self._number
                self._last_outlines[self._number] = outlines[end - 1]
            else:
                min_jump = MIN_SHARE_OF_USUAL_JUMP * usual_jump
                numbers[hop] = self._sort(outlines[hop], steps[hop], min_jump)
        return numbers

    def _distances(self, outlines: Floats) -> Floats:
        """From each packet to each of the recent ones, of which the latest is last."""
        if self._recent is None:
            self._recent = np.zeros((RECENT_PACKETS, outlines.shape[1]), np.float32)
        joined = np.concatenate([self._recent, outlines])
        self._recent = joined[-RECENT_PACKETS:]
        earlier = np.arange(len(outlines))[:, None] + np.arange(RECENT_PACKETS)
        return power(joined.take(earlier, 0) - outlines[:, None])

    def _add_hop(self, jump: float, is_sure: bool) -> None:
        self._jumps.append(jump)
        self._were_sure.append(is_sure)
        self._trusted_hops_left -= 1
        if is_sure and sum(self._were_sure) >= MIN_SURE_HOPS:
            self._trusted_hops_left = TRUSTED_HOPS

    def _usual_jump(self) -> float | None:
        """None unless the link is jumping."""
        if self._trusted_hops_left <= 0:
            return None
        count = len(self._jumps) - self._jumps.count(0)
        needed = MIN_SHARE_OF_HOPS_WITH_JUMPS * len(self._jumps)
        if count < max(MIN_HOPS_WITH_JUMPS, needed):
            return None
        return median(jump for jump in self._jumps if jump)

    def _sort(self, outlines: Floats, steps: Floats, min_jump: float) -> list[int]:
        """The numbers for one hop of a jumping link."""
        # A body that speeds up makes the next step long too, and a jump does not.
        body_steps = np.minimum(steps, np.append(steps[1:], 0))
        body_limits = np.minimum(MIN_JUMP_IN_STEPS * body_steps, MAX_BODY_STEP)
        limits = np.maximum(body_limits, min_jump).tolist()
        # The followed profile's last packet comes after this hop's own.
        candidates = np.vstack([outlines, self._last_outlines[self._number]])
        distances = all_distances(candidates, outlines)
        followed = _follow(distances, len(outlines), limits)

        is_near = distances[:-1] <= min_jump
        company = is_near.sum(axis=1)
        self._followed_tally = TALLY_KEPT * self._followed_tally + len(followed)
        self._commonest_tally = TALLY_KEPT * self._commonest_tally + company.max()
        if self._followed_tally < MIN_SHARE_OF_COMMONEST * self._commonest_tally:
            first = int(is_near[company.argmax()].argmax())
            followed = _follow(distances, first, limits)
            self._switch_to(outlines[first], min_jump)

        numbers = [OTHER_PROFILE] * len(outlines)
        for index in followed:
            numbers[index] = self._number
        if followed:
            self._last_outlines[self._number] = outlines[followed[-1]]
        return numbers

    def _switch_to(self, outline: Floats, min_jump: float) -> None:
        """A profile that was followed before gets its number back."""
        self._followed_tally = self._commonest_tally
        for number, last_outline in self._last_outlines.items():
            if power(outline - last_outline) <= min_jump:
                self._number = number
                return
        self._number = max(self._last_outlines) + 1
        self._last_outlines[self._number] = outline
        if len(self._last_outlines) > MAX_REMEMBERED_PROFILES:
            del self._last_outlines[min(self._last_outlines)]


def _follow(distances: Floats, start: int, limits: list[float]) -> list[int]:
    """The packets that are each within their limit of the last one that was."""
    followed = []
    last = start
    for index, limit in enumerate(limits):
        if distances[last, index] <= limit:
            followed.append(index)
            last = index
    return followed


def _largest_jump(jumps: list[float], steps: list[float]) -> float:
    """0 if there is none that also stands out from the hop's other steps."""
    largest = max(jumps)
    if largest and largest > MIN_JUMP_IN_USUAL_STEPS * median(steps):
        return largest
    return 0


def _surely_shows_router(jump: float, distances: Floats) -> bool:
    """Whether no body could have made this hop, whose largest jump is given."""
    min_sharp_jumps = MIN_JUMP + MIN_SHARP_JUMP_IN_STEPS * distances.min(axis=1)
    if np.count_nonzero(distances[:, -1] > min_sharp_jumps) >= MIN_SHARP_JUMPS:
        return True
    is_part_way = (distances > MIN_PART_WAY * jump) & (distances < MAX_PART_WAY * jump)
    return bool(np.count_nonzero(is_part_way) <= MAX_SHARE_PART_WAY * distances.size)
