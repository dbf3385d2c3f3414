"""How much gaits differ: between one person's walks, and between people."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from pydantic import BaseModel

from hearthwatch.floor.gait import Gait
from hearthwatch.pipeline import Floats

USUAL_STEPS = 6.0
PRIOR_WALKS = 20  # a household's own scatter counts as much as the usual one after this many walks
TAIL = 12  # Student's degrees of freedom: odd walks are commoner than a normal curve allows


def features(gaits: Sequence[Gait]) -> Floats:
    return np.array(gaits)[:, 1:]


def noise(gait: Gait) -> float:
    """Its variance against that of a walk of the usual length. More steps cannot average out a hurried day."""
    return max(0.6, USUAL_STEPS / gait.steps) ** 2 if gait.steps < USUAL_STEPS else max(0.6, USUAL_STEPS / gait.steps)


def centre(gaits: Sequence[Gait]) -> tuple[Floats, float]:
    """The mean features, and their noise."""
    weights = [1 / noise(gait) for gait in gaits]
    return np.average(features(gaits), axis=0, weights=weights), 1 / sum(weights)


def _residuals(groups: Sequence[Sequence[Gait]]) -> Floats:
    return np.vstack([(features(g) - centre(g)[0]) / np.sqrt([[noise(gait)] for gait in g]) for g in groups])


def log_density(offset: Floats, covariance: Floats) -> float:
    """Student's, up to a constant."""
    distance = offset @ np.linalg.solve(covariance, offset)
    return float(-np.linalg.slogdet(covariance)[1] / 2 - (TAIL + len(offset)) / 2 * np.log1p(distance / TAIL))


class Spread(BaseModel, frozen=True):
    """A standard deviation for each feature of a gait."""

    within: tuple[float, ...]
    between: tuple[float, ...]

    @classmethod
    def of(cls, people: Sequence[Sequence[Gait]]) -> Self:
        residuals = _residuals(people)
        return cls(
            within=np.sqrt((residuals**2).sum(axis=0) / (len(residuals) - len(people))).tolist(),
            between=np.std([centre(gaits)[0] for gaits in people], axis=0, ddof=1).tolist(),
        )

    def within_household(self, groups: Sequence[Sequence[Gait]]) -> Floats:
        """The covariance of one person's walks. Ten walks are too few to estimate it, so it leans on the usual one."""
        residuals = _residuals(groups)
        scatter = residuals.T @ residuals + PRIOR_WALKS * np.diag(self.within) ** 2
        return np.asarray(scatter / (len(residuals) - len(groups) + PRIOR_WALKS))

    def between_people(self) -> Floats:
        """The covariance of the difference between two people's mean gaits."""
        return np.diag(2 * np.square(self.between))


# Measured by benchmarks/identity.py on ten people's training walks, from Jun et al., IEEE Access 2020.
USUAL_SPREAD = Spread(
    within=(0.05, 0.035, 0.046, 0.025, 0.007, 0.014, 0.012),
    between=(0.07, 0.047, 0.058, 0.027, 0.008, 0.007, 0.007),
)
