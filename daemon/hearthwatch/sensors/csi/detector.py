"""The detector for one WiFi radio, which joins all that is read from its packets."""

import math
from collections import deque
from importlib.resources import files
from pathlib import Path

from hearthwatch.core.findings import Activity, Fall, Finding, SteadyWalk
from hearthwatch.core.models import Model, load_model
from hearthwatch.core.pipeline import Detector, FallVerdict
from hearthwatch.core.sensors import Sight
from hearthwatch.sensors.csi.activity.detector import activity_detector
from hearthwatch.sensors.csi.fitting.memory import Memory
from hearthwatch.sensors.csi.frames import FRAMES_PER_S, HOP_FRAMES, Framer
from hearthwatch.sensors.csi.hops import Hop, HopMeasurer
from hearthwatch.sensors.csi.occupancy import OccupancyTracker
from hearthwatch.sensors.csi.packets import Packets
from hearthwatch.sensors.csi.sight import SightJudge
from hearthwatch.sensors.csi.walking import SteadyWalkTracker

# In a quiet room, a model can mistake one damaged packet for a fall. So a fall is
# reported only this soon after something stirred.
MAX_FALL_DELAY_S = 10

RATE_WINDOW_HOPS = 20
RATE_WINDOW_S = RATE_WINDOW_HOPS * HOP_FRAMES / FRAMES_PER_S
MIN_MEASURED_FRAMES_PER_S = 6
TOO_FEW_PACKETS = "too few packets arrive undamaged: send at least 10 a second"
GARBLED = "too many packets are damaged to tell a fall: check the radio and its cables"

# After an outage, this many hops may still show what came before it.
STALE_HOPS = 4
STALE_ACTIVITY_HOPS = 10

# Two hops cost little more than one. So unless a fall may come, one waits for the next.
SPARE_S = (HOP_FRAMES + 2) / FRAMES_PER_S


def shipped_model(radio: str) -> Model | None:
    """The fall model that comes with Hearthwatch for this radio, if there is one."""
    folder = Path(str(files("hearthwatch_models")), f"falls-{radio}")
    if not folder.is_dir():
        return None
    return load_model(folder, "csi", radio)


class CsiDetector(Detector[Packets]):
    """Finds motion, breathing and presence, and with a model, activity and falls."""

    def __init__(
        self, radio: str, model: Model | None, memory: Memory | None = None
    ) -> None:
        self._radio = radio
        self._framer = Framer()
        self._measurer = HopMeasurer()
        self._occupancy = OccupancyTracker()
        self._sight = SightJudge()
        self._activity = activity_detector(model, memory) if model else None
        self._steady_walk = SteadyWalkTracker()
        self._recent_hops: deque[Hop] = deque(maxlen=RATE_WINDOW_HOPS)
        self._last_stir_t = -math.inf
        self._last_hop_t = math.inf  # until the first packet
        self._hops_since_outage = math.inf
        self._latest_activity: str | None = None
        self.provides = self._occupancy.provides
        if self._activity:
            self.provides |= self._activity.provides

    @property
    def fall_memory(self) -> Memory | None:
        """What the fall model has been fitted to, if it fits itself."""
        return self._activity.memory if self._activity else None

    def warnings(self) -> list[str]:
        warnings = self._activity.warnings() if self._activity else []
        if Fall in self.provides and self._is_garbled():
            warnings.append(GARBLED)
        sight = self.sight()
        if sight.can_see is False:
            return [sight.text, *warnings]
        return warnings

    def sight(self) -> Sight:
        return self._sight.verdict()

    def handle_verdict(self, verdict: FallVerdict, fall: Fall | None) -> None:
        if self._activity:
            self._activity.handle_verdict(verdict, fall)

    def resume(self) -> list[Finding]:
        """The search for falls goes on, since late packets may complete one."""
        self._occupancy = OccupancyTracker()
        self._hops_since_outage = 0
        return []

    def feed(self, samples: Packets) -> list[Finding]:
        self._last_hop_t = min(self._last_hop_t, samples.t[0])
        framed = self._framer.feed_hops(samples)
        self.slack_s = self._framer.slack_after(float(samples.t[-1]))
        if framed is None:
            if samples.t[-1] - self._last_hop_t > RATE_WINDOW_S:
                self.blind = TOO_FEW_PACKETS
            return []
        self._last_hop_t = samples.t[-1]
        hops = self._measurer.feed(framed)

        candidates: list[Finding] = []
        for count, hop in enumerate(hops, 1):
            self._sight.update(hop.t, hop.movement)
            if self._hops_since_outage + count > STALE_HOPS:
                candidates += self._occupancy.update(hop, self._sight.is_noisy)
        if self._activity:
            candidates += self._activity.feed(framed.frames)
        pending = deque(sorted(candidates, key=lambda finding: finding.t))

        findings: list[Finding] = []
        for hop in hops:
            self._hops_since_outage += 1
            findings += self._refresh_activity(hop, self._report_hop(hop, pending))
        if len(self._recent_hops) == RATE_WINDOW_HOPS:
            measured = sum(hop.measured_frames for hop in self._recent_hops)
            self.blind = TOO_FEW_PACKETS if self._are_too_few(measured) else ""
        fall_may_come = Fall in self.provides and not self._is_quiet(hops[-1].t)
        self.spare_s = 0 if fall_may_come else SPARE_S
        return findings

    def _refresh_activity(self, hop: Hop, findings: list[Finding]) -> list[Finding]:
        """Hold the activity back just after an outage, and then report it anew."""
        others: list[Finding] = []
        for finding in findings:
            if isinstance(finding, Activity):
                self._latest_activity = finding.state
            else:
                others.append(finding)
        if self._hops_since_outage > STALE_ACTIVITY_HOPS:
            return findings
        if self._hops_since_outage == STALE_ACTIVITY_HOPS and self._latest_activity:
            others.append(Activity(hop.t, self._latest_activity))
        return others

    def _report_hop(self, hop: Hop, pending: deque[Finding]) -> list[Finding]:
        """Take this hop's findings from `pending`, and return those to report."""
        self._recent_hops.append(hop)
        if hop.movement.stirred:
            self._last_stir_t = hop.t
        room_is_quiet = self._is_quiet(hop.t)

        findings: list[Finding] = []
        while pending and pending[0].t <= hop.t:
            finding = pending.popleft()
            if isinstance(finding, Fall) and (room_is_quiet or self._is_garbled()):
                continue
            self._steady_walk.observe(finding)
            findings.append(finding)
        if self._steady_walk.end_hop(has_packets=hop.measured_frames > 0):
            findings.append(SteadyWalk(hop.t))
        return findings

    def _is_quiet(self, t: float) -> bool:
        return t - self._last_stir_t > MAX_FALL_DELAY_S

    def _are_too_few(self, frame_count: int) -> bool:
        """Whether so many frames are too few for the recent hops."""
        seconds = len(self._recent_hops) * HOP_FRAMES / FRAMES_PER_S
        return frame_count < MIN_MEASURED_FRAMES_PER_S * seconds

    def _is_garbled(self) -> bool:
        """For each damaged packet that is noticed, another may have passed for data."""
        damaged = sum(hop.damaged_frames for hop in self._recent_hops)
        measured = sum(hop.measured_frames for hop in self._recent_hops)
        return damaged > 0 and self._are_too_few(measured - damaged)
