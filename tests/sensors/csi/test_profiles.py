"""Which packets the framer keeps, of a router that jumps and of a body that repeats."""

import numpy as np
import pytest

from csi_findings import router_scene, scene
from hearthwatch.sensors.csi.esp32 import Esp32Decoder
from hearthwatch.sensors.csi.frames import FRAMES_PER_S, MISSING, Framer
from hearthwatch.sensors.csi.outlines import power
from hearthwatch.sensors.csi.profiles import OTHER_PROFILE, ProfileFollower
from hearthwatch.simulation import csi_body
from public_data import DATA, needs_data


def outlines_and_profiles(packets):
    hops = Framer().feed_hops(packets)
    outlines = hops.packets.outlines
    return outlines, ProfileFollower().feed(outlines, hops.edges)


@pytest.mark.parametrize("action", ["walk", "jump"])
def test_very_regular_movement_loses_no_frame(action, monkeypatch):
    monkeypatch.setattr(csi_body, "JUMP_SWAY_RAD", 0)  # every jump is then the same
    for seed in range(10):
        frames = Framer().feed(scene((action, 8), seed=seed))
        assert set(frames.kind) == {frames.kind[0]} != {MISSING}


def test_a_router_is_still_followed_while_a_walk_blurs_its_jumps():
    for seed in range(3):
        packets = router_scene(("still", 4), ("walk", 8), rate=20, seed=seed)
        walk = Framer().feed(packets)[4 * FRAMES_PER_S :]
        assert 0.3 < np.mean(walk.kind == MISSING) < 0.7


def test_a_router_that_seldom_jumps_is_followed():
    packets = router_scene(("lying", 8), packets_per_jump=5)
    outlines, profiles = outlines_and_profiles(packets)
    is_late = np.arange(len(profiles)) > len(profiles) / 2
    assert 0.3 < np.mean(profiles[is_late] == OTHER_PROFILE) < 0.7
    followed = outlines[is_late & (profiles == profiles.max())]
    assert power(followed - followed[0]).max() < 0.05


@needs_data
@pytest.mark.parametrize("name", ["still_04", "twitching_02", "struggling_03"])
def test_a_real_router_is_followed_whether_or_not_somebody_moves(name):
    lines = (DATA / "csi" / "router_esp32" / f"{name}.csv").read_bytes()
    _, profiles = outlines_and_profiles(Esp32Decoder().feed(lines))
    assert 0.3 < np.mean(profiles == OTHER_PROFILE) < 0.7
