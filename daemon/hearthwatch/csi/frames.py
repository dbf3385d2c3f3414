"""Packets at any rate and of mixed kinds, as an even series of frames."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from hearthwatch.csi.packets import Packets
from hearthwatch.pipeline import Samples

RATE = 20  # frames a second
HOP = 10  # frames between decisions
LONGEST_GAP = 10 * RATE  # more missing frames than this tell a detector nothing new
MISSING = 0

ELECTION_S = 0.5
ENOUGH_PACKETS = 5  # in that time, for the followed kind to stay


@dataclass(frozen=True)
class Frames(Samples):
    """One row for each 1/RATE s. `t` is when the row became known."""

    csi: NDArray[np.complex64]  # (frame, subcarrier, antenna), one shape for a stream; what is absent is zero
    kind: NDArray[np.int64]  # only frames of one kind compare; MISSING where no packet came


class Framer:
    """Follows one kind of packet at a time, and picks one packet for each frame.

    Picking, unlike averaging, leaves the noise the same at every packet rate, so one model serves them all.
    """

    def __init__(self) -> None:
        self._followed = MISSING
        self._heard: Counter[int] = Counter()
        self._election = 0.0
        self._slot: int | None = None
        self._rows: list[tuple[float, NDArray[np.complex64], int]] = []

    def feed(self, packets: Packets) -> Frames | None:
        """Whole hops, once there are any."""
        for row, (t, kind) in enumerate(zip(packets.t.tolist(), packets.kind.tolist(), strict=True)):
            if self._follows(t, kind) and (slots := self._slots_until(t)):
                csi = packets.csi[row, :, :, 0]
                if slots > 1:
                    self._rows += [(t, np.zeros_like(csi), MISSING)] * min(slots - 1, LONGEST_GAP)
                self._rows.append((t, csi, kind))
        ready = len(self._rows) // HOP * HOP
        if not ready:
            return None
        times, matrices, kinds = zip(*self._rows[:ready], strict=True)
        del self._rows[:ready]
        return Frames(np.array(times), np.array(matrices), np.array(kinds))

    def _follows(self, t: float, kind: int) -> bool:
        if t >= self._election:
            leader, count = self._heard.most_common(1)[0] if self._heard else (kind, 1)
            if self._heard[self._followed] < min(ENOUGH_PACKETS, count / 2):
                self._followed = leader
            self._heard.clear()
            self._election = t + ELECTION_S
        self._heard[kind] += 1
        return kind == self._followed

    def _slots_until(self, t: float) -> int:
        """How many frames on from the last this packet belongs: 0 if it is not needed."""
        slot = int(t * RATE + 0.5)
        if self._slot is None:
            self._slot = slot - 1
        if slot <= self._slot:
            # A little early is good enough, or jitter around a boundary would empty every other frame.
            slot = int(t * RATE + 0.75)
        slots, self._slot = max(0, slot - self._slot), max(slot, self._slot)
        return slots
