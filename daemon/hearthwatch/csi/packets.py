"""Channel measurements, in the same form for every radio."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from hearthwatch.pipeline import Samples


@dataclass(frozen=True)
class Packets(Samples):
    # (packet, subcarrier, receiving antenna, transmitted stream). What a packet lacks is zero.
    csi: NDArray[np.complex64]
    # Packets can be compared only when these are equal: same transmitter, channel, kind of frame and antennas.
    kind: NDArray[np.int64]

    @classmethod
    def none(cls) -> Self:
        return cls(np.empty(0), np.empty((0, 1, 1, 1), np.complex64), np.empty(0, np.int64))

    @classmethod
    def join(cls, batches: Sequence[Self]) -> Self:
        if len(batches) == 1:
            return batches[0]
        widest = np.max([batch.csi.shape[1:] for batch in batches], axis=0)
        padding = ([(0, 0), *((0, lacking) for lacking in widest - batch.csi.shape[1:])] for batch in batches)
        return super().join([replace(b, csi=np.pad(b.csi, pad)) for b, pad in zip(batches, padding, strict=True)])
