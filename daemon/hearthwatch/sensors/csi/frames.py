"""Turns packets, at any rate and of mixed kinds, into an even series of frames.

A frame is one packet that stands for a twentieth of a second. A hop is the half
second of frames from one decision of a detector to the next.
"""

from collections import Counter
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from hearthwatch.core.pipeline import Samples
from hearthwatch.sensors.csi.outlines import OutlinedPackets, outlined
from hearthwatch.sensors.csi.packets import Packets
from hearthwatch.sensors.csi.profiles import OTHER_PROFILE, ProfileFollower
from hearthwatch.sensors.csi.subcarriers import Matrix, SubcarrierSelector

FRAMES_PER_S = 20
HOP_FRAMES = 10
MAX_EARLINESS_FRAMES = 0.75  # of a packet that fills the next frame
MISSING = 0  # the kind of a frame that has no usable packet
PROFILE_KIND_STEP = 1 << 32  # times a profile's number, is added to its kind

# More missing frames than this tell a detector nothing new.
MAX_GAP_FRAMES = 10 * FRAMES_PER_S
# Undamaged packets seldom reach these. One antenna alone is noisier.
MAX_ROUGHNESS_BY_ANTENNAS = {3: 0.2, 1: 0.6}

# More packets than this, or closer ones, cost time and show no more.
MAX_PACKETS_BETWEEN_FRAMES = 5
MIN_PACKET_SPACING_S = 0.004

KIND_REVIEW_INTERVAL_S = 0.5
MIN_PACKETS_TO_KEEP_KIND = 5  # in one interval


@dataclass(frozen=True)
class Frames(Samples):
    """One row for each 1/FRAMES_PER_S s. `t` is when the row became known."""

    # (frame, subcarrier, antenna), in one shape for a whole stream. Whatever is
    # absent is zero.
    csi: NDArray[np.complex64]
    # Only frames of one kind can be compared. MISSING where no packet came.
    kind: NDArray[np.int64]


@dataclass(frozen=True)
class Hops:
    """Whole hops: their frames, and the packets that those were picked from."""

    frames: Frames
    packets: OutlinedPackets  # of every profile
    # The index of each hop's first packet, and then the number of packets.
    edges: list[int]
    # For each frame, the index of its packet. It means nothing for a missing frame.
    picked: NDArray[np.intp]
    damaged: NDArray[np.bool]  # which frames are missing because of a damaged packet


@dataclass(frozen=True)
class _Kept(Samples):
    kind: NDArray[np.int64]
    csi: Matrix  # the chosen subcarriers


class _KindFollower:
    """Follows one kind of packet until it becomes rare, and then the most common."""

    def __init__(self) -> None:
        self._followed = MISSING
        self._kinds: list[int] = []  # of the packets since the last review
        self._next_review_t = 0.0

    def accepts(self, t: float, kind: int) -> bool:
        """Count a packet, and say whether it is of the followed kind."""
        if t >= self._next_review_t:
            self._review(kind)
            self._next_review_t = t + KIND_REVIEW_INTERVAL_S
        self._kinds.append(kind)
        return kind == self._followed

    def _review(self, latest_kind: int) -> None:
        followed_count = self._kinds.count(self._followed)
        if not self._kinds:
            self._followed = latest_kind
        elif followed_count < MIN_PACKETS_TO_KEEP_KIND:
            [(most_common, highest_count)] = Counter(self._kinds).most_common(1)
            if followed_count < highest_count / 2:
                self._followed = most_common
        self._kinds.clear()


class Framer:
    """Follows one kind of packet and one profile, and picks a packet for each frame.

    Picking, unlike averaging, leaves the noise the same at every packet rate, so
    one model serves them all.
    """

    def __init__(self) -> None:
        self._follower = _KindFollower()
        self._profiles = ProfileFollower()
        self._subcarriers = SubcarrierSelector()
        self._last_frame_number: int | None = None
        # The packets and frames of the hop that is not yet whole. For each frame: its
        # time, and how many of the packets had been kept by then.
        self._kept: list[_Kept] = []
        self._kept_count = 0
        self._frame_times: list[float] = []
        self._frame_ends: list[int] = []
        self._last_kept_t = 0.0
        self._kept_since_frame = 0
        # The last packet of the followed profile.
        self._previous_csi: Matrix | None = None
        self._previous_kind = MISSING

    def slack_after(self, t: float) -> float:
        """The time from `t` until a packet could complete the current hop."""
        if self._last_frame_number is None:
            return 0
        last_of_hop = self._last_frame_number + HOP_FRAMES - len(self._frame_times)
        return max(0, (last_of_hop - MAX_EARLINESS_FRAMES) / FRAMES_PER_S - t)

    def feed(self, packets: Packets) -> Frames | None:
        """The frames of the hops that these packets complete, or None."""
        hops = self.feed_hops(packets)
        return hops.frames if hops else None

    def feed_hops(self, packets: Packets) -> Hops | None:
        """The hops that these packets complete, or None if they complete none."""
        run_kind = MISSING
        run: list[int] = []  # the rows to keep, while they are of one kind
        is_ready = False
        times = packets.t.tolist()
        for row, kind in enumerate(packets.kind.tolist()):
            t = times[row]
            if not self._follower.accepts(t, kind):
                continue
            if kind != run_kind:
                if run:
                    self._keep(packets, run, run_kind)
                run_kind = kind
                run = []
                is_ready = self._subcarriers.is_ready(kind, packets.csi[row, ..., 0])
            new_frames = self._advance_to(t)
            if new_frames and not is_ready:
                is_ready = self._subcarriers.learn(kind, packets.csi[row, ..., 0])
            if is_ready and (new_frames or self._has_room_at(t)):
                run.append(row)
                self._kept_count += 1
                self._kept_since_frame += 1
                self._last_kept_t = t
            if new_frames:
                self._add_frame(t, missed=new_frames - 1)
        if run or not self._kept:  # even no packets give the frames their shape
            self._keep(packets, run, run_kind)
        return self._take_whole_hops()

    def _advance_to(self, t: float) -> int:
        """How many frames a packet at `t` moves us on: 0 if its frame is filled."""
        number = int(t * FRAMES_PER_S + 0.5)
        if self._last_frame_number is None:
            self._last_frame_number = number - 1
        if number <= self._last_frame_number:
            # A slightly early packet may fill the next frame. Otherwise jitter
            # around a boundary would leave every other frame empty.
            number = int(t * FRAMES_PER_S + MAX_EARLINESS_FRAMES)
        if number <= self._last_frame_number:
            return 0
        new_frames = number - self._last_frame_number
        self._last_frame_number = number
        return new_frames

    def _has_room_at(self, t: float) -> bool:
        """Whether to keep a packet that comes between two frames."""
        is_spaced = t - self._last_kept_t >= MIN_PACKET_SPACING_S
        return is_spaced and self._kept_since_frame < MAX_PACKETS_BETWEEN_FRAMES

    def _keep(self, packets: Packets, rows: list[int], kind: int) -> None:
        indexes = np.array(rows, np.intp)
        csi = self._subcarriers.select(kind, packets.csi[indexes, :, :, 0])
        self._kept.append(_Kept(packets.t[indexes], packets.kind[indexes], csi))

    def _add_frame(self, t: float, missed: int) -> None:
        """Add this packet's frame, after the frames that were missed before it."""
        if missed:
            count = min(missed, MAX_GAP_FRAMES)
            self._frame_times += [t] * count
            self._frame_ends += [self._kept_count - self._kept_since_frame] * count
        self._frame_times.append(t)
        self._frame_ends.append(self._kept_count)
        self._kept_since_frame = 0

    def _take_whole_hops(self) -> Hops | None:
        count = len(self._frame_times) // HOP_FRAMES * HOP_FRAMES
        if count == 0:
            return None
        times = self._frame_times[:count]
        frame_edges = [0, *self._frame_ends[:count]]
        taken = frame_edges[-1]
        kept = _Kept.join(self._kept)
        self._kept = [kept[taken:]]
        self._kept_count -= taken
        self._frame_times = self._frame_times[count:]
        self._frame_ends = [end - taken for end in self._frame_ends[count:]]
        return self._hops_of(kept[:taken], times, frame_edges)

    def _hops_of(self, kept: _Kept, times: list[float], frame_edges: list[int]) -> Hops:
        """`frame_edges` are where each frame's packets begin, and then their number."""
        packets = outlined(kept.t, kept.kind, kept.csi)
        edges = frame_edges[::HOP_FRAMES]
        profiles = self._profiles.feed(packets.outlines, edges)
        followed = (profiles != OTHER_PROFILE).nonzero()[0]
        frames = Frames(
            t=np.array(times),
            csi=np.zeros((len(times), *kept.csi.shape[1:]), np.complex64),
            kind=np.zeros(len(times), np.int64),
        )
        picked = np.zeros(len(times), np.intp)
        damaged = np.zeros(len(times), np.bool)
        if len(followed):
            # Frames of two profiles can no more be compared than those of two kinds.
            kinds = (kept.kind + profiles * PROFILE_KIND_STEP)[followed]
            csi = kept.csi.take(followed, 0)
            followed_edges = followed.searchsorted(frame_edges)
            rows, places = self._pick(kinds, csi, followed_edges)
            damaged = followed_edges[1:] > followed_edges[:-1]
            damaged[rows] = False
            frames.kind[rows] = kinds[places]
            frames.csi[rows] = csi.take(places, 0)
            picked[rows] = followed[places]
        return Hops(frames, packets, edges, picked, damaged)

    def _pick(
        self, kinds: NDArray[np.int64], csi: Matrix, frame_edges: NDArray[np.intp]
    ) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """The frames whose last packet is undamaged, and those packets."""
        rows = (frame_edges[1:] > frame_edges[:-1]).nonzero()[0]
        places = frame_edges[1:][rows] - 1
        previous_csi = csi[:1] if self._previous_csi is None else self._previous_csi
        earlier_csi = np.concatenate([previous_csi, csi]).take(places, 0)
        earlier_kinds = np.concatenate([[self._previous_kind], kinds])[places]
        self._previous_csi = csi[-1:]
        self._previous_kind = kinds[-1]

        is_sound = _is_smooth(csi.take(places, 0), earlier_csi)
        is_sound |= earlier_kinds != kinds[places]
        return rows[is_sound], places[is_sound]


def _is_smooth(csi: Matrix, earlier_csi: Matrix) -> NDArray[np.bool]:
    """Which packets differ smoothly from the packet before them.

    No format has a checksum. But a body changes neighbouring subcarriers alike, and
    damaged bytes do not.
    """
    amplitudes = np.abs([csi, earlier_csi]).reshape(2, len(csi), -1)
    amplitudes /= np.sqrt(np.vecdot(amplitudes, amplitudes) + 1e-20)[..., None]
    change = amplitudes[0] - amplitudes[1]
    # In a flattened row, an antenna's next subcarrier is `antennas` places on.
    antennas = csi.shape[2]
    slope = change[:, antennas:] - change[:, :-antennas]
    curvature = slope[:, antennas:] - slope[:, :-antennas]
    roughness = np.vecdot(curvature, curvature)
    return np.asarray(roughness <= MAX_ROUGHNESS_BY_ANTENNAS[antennas])
