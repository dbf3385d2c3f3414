"""A radio's 32-bit microsecond counter, as seconds that never fall."""

import numpy as np
from numpy.typing import NDArray

WRAP = 2**32
LONGEST_GAP_US = 60_000_000
RESET_GAP_US = 2_000_000
STUCK_AFTER = 20


class CardClock:
    """Rides out wraps, resets, runs of stray stamps and a counter that stands still."""

    def __init__(self) -> None:
        self._stamp: int | None = None
        self._count = 0
        self._elapsed = 0
        self._usual_step = 50_000  # until the card shows its own
        self._strayed_from: int | None = None
        self._repeats = 0

    @property
    def warning(self) -> str:
        stuck = self._repeats >= STUCK_AFTER
        return "the radio's clock is stuck, so its packet rate is a guess: restart the radio" if stuck else ""

    def seconds(self, stamps: list[int], counts: list[int]) -> NDArray[np.float64]:
        """Times for packets with these stamps and sequence numbers."""
        times = []
        for stamp, count in zip(stamps, counts, strict=True):
            if self._stamp is not None:
                step = (stamp - self._stamp) % WRAP
                if 0 < step < 1_000_000:
                    self._usual_step, self._repeats = step, 0
                else:
                    step = self._mend(step, stamp, in_sequence=0 < (count - self._count) % 2**16 <= 3)
                self._elapsed += step
            self._stamp, self._count = stamp, count
            times.append(self._elapsed)
        return np.array(times) / 1e6

    def _mend(self, step: int, stamp: int, in_sequence: bool) -> int:
        if step == 0:
            self._repeats += 1
            return self._usual_step
        offset, self._strayed_from = self._strayed_from, None
        if offset is not None and (stamp - self._elapsed - offset + 500_000) % WRAP < 1_500_000:
            return self._usual_step  # back on the time that it strayed from
        if step <= LONGEST_GAP_US:
            return step
        if in_sequence:
            self._strayed_from = stamp - step - self._elapsed
            return self._usual_step
        return RESET_GAP_US  # long enough that no detector compares the packets on either side
