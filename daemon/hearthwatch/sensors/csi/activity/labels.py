"""The activity labels that have a special meaning. A model may know any others too."""

from hearthwatch.core.findings import Activity, Fall, Finding, SteadyWalk

FALL = "fall"
STILL = "still"
WALK = "walk"
OTHER = "other"  # anything but a fall. A model learns from it, and never names it.

_SYNONYMS = {
    "run": WALK,
    "empty": STILL,
    "quiet": STILL,
    "no_movement": STILL,
}


def activity_of(label: str) -> str:
    """The activity that a detector should report for a recording with this label."""
    if label.endswith("_still"):
        return STILL
    return _SYNONYMS.get(label, label)


def finding_types(labels: list[str]) -> frozenset[type[Finding]]:
    """The types of finding that a model with these labels can report."""
    types: set[type[Finding]] = {Activity}
    if FALL in labels:
        types.add(Fall)
    if WALK in labels:
        types.add(SteadyWalk)
    return frozenset(types)
