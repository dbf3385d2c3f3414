"""Trains the default method's model, which is the mean of a few networks.

Each network is trained without some of the non-fall clips. Its scores on those clips
help to set the threshold for a fall.

All randomness comes from one seeded generator. If the order of its draws changes
anywhere in this package, `scripts/build-model` no longer rebuilds the shipped model.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from tqdm import tqdm

from hearthwatch.core.errors import HearthwatchError
from hearthwatch.core.models import Card, Model
from hearthwatch.learning.task import Recording
from hearthwatch.sensors.csi.activity.changes import (
    CHANNEL_COUNT,
    Changes,
    network_input,
)
from hearthwatch.sensors.csi.activity.labels import FALL, OTHER, STILL
from hearthwatch.sensors.csi.activity.layout import CONTEXT_FRAMES, FALL_OUTPUT
from hearthwatch.sensors.csi.activity.scores import START_UP_HOPS, Scorer
from hearthwatch.sensors.csi.frames import FRAMES_PER_S
from hearthwatch.sensors.csi.packets import Packets
from hearthwatch.sensors.csi.training.augmenter import Augmenter
from hearthwatch.sensors.csi.training.clips import MIN_CLIP_S, Clip, clips_of
from hearthwatch.sensors.csi.training.export import FeatureScaling, export_networks
from hearthwatch.sensors.csi.training.network import HOP_WIDTH, Network
from hearthwatch.sensors.csi.training.optimiser import train_network

MIN_NETWORKS = 3
MAX_NETWORKS = 4

# How much each network is trained.
SCENES_PER_CLIP = 30
MAX_SCENES = 4000
BASE_STEPS = 100
STEPS_PER_CLIP = 10
MAX_STEPS = 1600

# A single network takes this share of its held-out clips for falls.
FALSE_FALL_SHARE = 0.03
# The mean of the networks takes fewer, so it can afford a threshold this much lower.
ENSEMBLE_MARGIN_LOGIT = 0.5
# A handful of clips must not make the model report everything, or nothing.
MIN_THRESHOLD_LOGIT = -2.0
MAX_THRESHOLD_LOGIT = 0.5

# Features let a model be fitted to a home more finely than by its threshold alone.
MIN_FALLS_FOR_FEATURES = 10
MIN_FEATURE_SPREAD = 1.0  # in case the falls are all copies of one


@dataclass(frozen=True)
class _Fold:
    """The clips that one network learns from, and those that it does not see."""

    training: list[Clip]
    held_out: list[Clip]


def fit(recordings: Sequence[Recording[Packets]]) -> Model:
    """A model that holds the networks as an ONNX graph."""
    recordings = [each for each in recordings if not _is_scrap(each)]
    clips = clips_of(recordings)
    if all(clip.label == FALL for clip in clips):
        raise HearthwatchError(
            "every recording is a fall: "
            "add ordinary movements, such as walk and sit_down"
        )
    labels = sorted({clip.label for clip in clips} - {OTHER} | {STILL})
    card = _card(recordings[0].format, labels)
    folds = _folds(clips, subjects=[recording.subject for recording in recordings])
    scene_count = min(SCENES_PER_CLIP * len(clips), MAX_SCENES)
    step_count = min(BASE_STEPS + STEPS_PER_CLIP * len(clips), MAX_STEPS)

    rng = np.random.default_rng(0)
    networks = []
    held_out_logits = []
    for fold in tqdm(folds, "Training", unit=" networks", disable=None, leave=False):
        augmenter = Augmenter(fold.training, labels, rng)
        scenes = [augmenter.scene() for _ in range(scene_count)]
        network = train_network(scenes, len(labels), step_count, rng)
        networks.append(network)
        model = Model(card, export_networks([network]))
        held_out_logits += [_highest_fall_logit(model, clip) for clip in fold.held_out]
    falls = [clip for clip in clips if clip.label == FALL]
    return _export(card, networks, _fall_threshold(held_out_logits), falls)


def _is_scrap(recording: Recording[Packets]) -> bool:
    """Unnamed recordings are taken in bulk, so one that is too short is no error."""
    return recording.label == OTHER and recording.samples.t[-1] < MIN_CLIP_S + 1


def _export(
    card: Card, networks: list[Network], threshold: float, falls: list[Clip]
) -> Model:
    """The model, with features that are centred on the falls and scaled to them."""
    if len(falls) < MIN_FALLS_FOR_FEATURES:
        return Model(card, export_networks(networks, threshold))
    unscaled = Model(card, export_networks(networks, threshold, FeatureScaling()))
    features = []
    for fall in falls:
        hops = Scorer(unscaled).feed(Changes().feed(fall.frames))
        features.append(max(hops, key=lambda hop: hop.fall_logit).features)
    spread = float(np.sqrt(np.var(features, axis=0).sum()))
    scaling = FeatureScaling(np.mean(features, axis=0), max(spread, MIN_FEATURE_SPREAD))
    card.inputs["features"] = len(networks) * HOP_WIDTH
    return Model(card, export_networks(networks, threshold, scaling))


def _card(radio: str, labels: list[str]) -> Card:
    return Card(
        sensor="csi",
        radio=radio,
        method="default",
        inputs={
            "series": "changes",
            "channels": CHANNEL_COUNT,
            "frames_per_s": FRAMES_PER_S,
            "context_frames": CONTEXT_FRAMES,
        },
        labels=labels,
        threshold=0.5,  # a logit of zero, since the graph subtracts the learnt one
    )


def _folds(clips: list[Clip], subjects: list[str]) -> list[_Fold]:
    """A fold for each network."""
    groups = _groups(clips, subjects)
    folds = []
    for group in range(groups.max() + 1):
        in_group = groups == group
        labels_elsewhere = {clips[index].label for index in np.flatnonzero(~in_group)}
        # Falls are scarce and the threshold does not need them, so every network sees
        # them all. It must also see a label that no other group has.
        labels_to_hold_out = labels_elsewhere - {FALL}
        fold = _Fold(training=[], held_out=[])
        for index, clip in enumerate(clips):
            if in_group[index] and clip.label in labels_to_hold_out:
                fold.held_out.append(clip)
            else:
                fold.training.append(clip)
        folds.append(fold)
    return folds


def _groups(clips: list[Clip], subjects: list[str]) -> NDArray[np.intp]:
    """For each clip, the number of the network that may be trained without it."""
    people = sorted(set(subjects) - {""})
    group_count = int(np.clip(len(people), MIN_NETWORKS, MAX_NETWORKS))
    # Deal out the clips of each label in turn.
    in_label_order = np.argsort([clip.label for clip in clips], kind="stable")
    groups = np.empty(len(clips), np.intp)
    groups[in_label_order] = np.arange(len(clips)) % group_count
    # With enough people, keep each one's clips together.
    if len(people) >= MIN_NETWORKS:
        for number, person in enumerate(people):
            groups[np.array(subjects) == person] = number % group_count
    return groups


def _highest_fall_logit(model: Model, clip: Clip) -> float:
    """The highest among the hops at which a detector could report a fall."""
    rows = Changes().feed(clip.frames)
    after_blank_context = np.pad(rows, [(CONTEXT_FRAMES, 0), (0, 0)])
    inputs = network_input(after_blank_context)
    logits = model.predict(inputs[None])[0, :, FALL_OUTPUT]
    # A clip that is too short for that is judged by its last hop.
    first_hop = min(START_UP_HOPS, len(logits)) - 1
    return float(logits[first_hop:].max())


def _fall_threshold(held_out_logits: list[float]) -> float:
    if not held_out_logits:
        return 0.0
    threshold = np.quantile(held_out_logits, 1 - FALSE_FALL_SHARE)
    threshold -= ENSEMBLE_MARGIN_LOGIT
    return float(np.clip(threshold, MIN_THRESHOLD_LOGIT, MAX_THRESHOLD_LOGIT))
