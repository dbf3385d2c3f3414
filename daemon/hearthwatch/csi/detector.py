"""Everything that is read from one radio."""

from collections import deque
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np

from hearthwatch.csi.activity.detector import activity_detector
from hearthwatch.csi.frames import HOP, MISSING, RATE, Framer, Frames
from hearthwatch.csi.occupancy import OccupancyDetector
from hearthwatch.csi.packets import Packets
from hearthwatch.findings import Activity, Fall, Finding, SteadyWalk
from hearthwatch.model import Model, load_model
from hearthwatch.pipeline import Detector

STEADY_WALK_HOPS = 8 * RATE // HOP
RATE_HOPS = 20
FEWEST_A_SECOND = 6


def shipped_model(radio: str) -> Model | None:
    folder = Path(str(files("hearthwatch_models")), f"falls-{radio}")
    return load_model(folder, "csi", radio) if folder.is_dir() else None


class CsiDetector(Detector[Packets]):
    def __init__(self, radio: str, model: Model | None) -> None:
        self._radio = radio
        self._framer = Framer()
        self._parts: list[Detector[Any]] = [OccupancyDetector(), *([activity_detector(model)] if model else [])]
        self.provides = frozenset().union(*(part.provides for part in self._parts))
        self._measured: deque[int] = deque(maxlen=RATE_HOPS)
        self._walking = False
        self._walked_hops = 0

    def warnings(self) -> list[str]:
        if Fall.type in self.provides:
            return []
        return [f"fall detection on the {self._radio} radio needs training: see `hearthwatch train activity`"]

    def feed(self, samples: Packets) -> list[Finding]:
        frames = self._framer.feed(samples)
        self.slack_s = self._framer.slack_s
        if frames is None:
            return []
        found = sorted((finding for part in self._parts for finding in part.feed(frames)), key=lambda f: f.t)
        return self._with_steady_walks(frames, deque(found))

    def _with_steady_walks(self, frames: Frames, found: deque[Finding]) -> list[Finding]:
        """Walking is timed by the frames that show it, so a radio that dies mid-step cancels no fall."""
        findings: list[Finding] = []
        counts = np.count_nonzero(frames.kind.reshape(-1, HOP) != MISSING, axis=1)
        for t, measured in zip(frames.t[HOP - 1 :: HOP].tolist(), counts.tolist(), strict=True):
            while found and found[0].t <= t:
                findings.append(finding := found.popleft())
                if isinstance(finding, Activity):
                    self._walking = finding.state == "walk"
                elif isinstance(finding, Fall):
                    self._walked_hops = 0
            self._walked_hops = self._walked_hops + 1 if self._walking and measured else 0
            if self._walked_hops and self._walked_hops % STEADY_WALK_HOPS == 0:
                findings.append(SteadyWalk(t))
            self._measured.append(measured)
        slow = len(self._measured) == RATE_HOPS and sum(self._measured) * RATE / (HOP * RATE_HOPS) < FEWEST_A_SECOND
        self.blind = "too few packets arrive: send at least 10 a second" if slow else ""
        return [*findings, *found]
