"""A radio's 32-bit microsecond counter, as seconds that never fall."""

import numpy as np
from numpy.typing import NDArray

WRAP = 2**32
LONGEST_GAP_US = 60_000_000
RESET_GAP_US = 1_000_000  # long enough that no detector compares the packets on either side
PATIENCE = 20  # packets with odd stamps, before the clock counts as reset or stuck


class CardClock:
    """Rides out wraps, resets, runs of stray stamps and a counter that stands still."""

    def __init__(self) -> None:
        self._stamp: int | None = None
        self._elapsed = 0
        self._usual_step = 50_000  # until the card shows its own
        self._strays = 0
        self._repeats = 0

    def warnings(self) -> list[str]:
        stuck = self._repeats >= PATIENCE
        return ["the radio's clock is stuck, so its packet rate is a guess: restart the radio"] if stuck else []

    def seconds(self, stamps: list[int]) -> NDArray[np.float64]:
        times = []
        for stamp in stamps:
            if self._stamp is None:
                self._stamp = stamp
            elif (step := (stamp - self._stamp) % WRAP) == 0:
                self._repeats += 1
                self._elapsed += self._usual_step
            elif step <= LONGEST_GAP_US:
                self._stamp, self._usual_step, self._strays, self._repeats = stamp, min(step, 100_000), 0, 0
                self._elapsed += step
            elif self._strays < PATIENCE:
                # Cards repeat runs of old packets. Time stands still for those, so they fill no frame.
                self._strays += 1
            else:
                self._stamp, self._strays = stamp, 0
                self._elapsed += RESET_GAP_US
            times.append(self._elapsed / 1e6)
        return np.array(times)
