"""The default method: a few networks, each of which helps to set the threshold on the clips that it never saw."""

from collections.abc import Sequence

import numpy as np

from hearthwatch.csi.activity import network
from hearthwatch.csi.activity.changes import CHANNELS, Changes, network_input
from hearthwatch.csi.activity.clips import GROUPS, Clip, clips_of
from hearthwatch.csi.activity.detector import probability
from hearthwatch.csi.activity.labels import FALL, STILL
from hearthwatch.csi.activity.layout import CONTEXT
from hearthwatch.csi.activity.scenes import Director
from hearthwatch.csi.frames import RATE
from hearthwatch.csi.packets import Packets
from hearthwatch.learning.task import Recording
from hearthwatch.model import Card, Model

MOST_SCENES, MOST_STEPS = 3000, 1200
FALSE_SHARE = 0.025


def fit(recordings: Sequence[Recording[Packets]]) -> Model:
    clips, rng = clips_of(recordings), np.random.default_rng(0)
    labels = sorted({clip.label for clip in clips} | {STILL})
    inputs = {"series": "changes", "channels": CHANNELS, "frames_per_s": RATE, "context_frames": CONTEXT}
    card = Card(sensor="csi", radio=recordings[0].format, method="default", inputs=inputs, labels=labels, threshold=0.5)
    members, chances = [], []
    for group in range(GROUPS):
        seen = [clip for clip in clips if clip.group != group]
        scenes = Director(seen, labels, rng).scenes(min(MOST_SCENES, 30 * len(clips)))
        members.append(network.fit(scenes, len(labels), min(MOST_STEPS, 15 * len(clips)), rng))
        member = Model(card, network.export(members[-1:]))
        chances += [_fall_chance(member, clip) for clip in clips if clip.group == group and clip.label != FALL]
    card.threshold = round(float(np.quantile(chances, 1 - FALSE_SHARE)), 4)
    return Model(card, network.export(members))


def _fall_chance(model: Model, clip: Clip) -> float:
    rows = np.pad(Changes().feed(clip.frames), ((CONTEXT, 0), (0, 0)))
    return float(probability(model.predict(network_input(rows)[None])[0, :, 0]).max())
