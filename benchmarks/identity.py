"""Identity on recorded walks, beyond what `hearthwatch evaluate identity` shows.

    python benchmarks/identity.py FOLDER [--test]

FOLDER holds train.csv and test.csv. Each training walk is judged by a household that
was enrolled without it. With --test, the test walks are judged instead. Every
household of each size is tried, or a sample of 45 where there are more.
"""

import random
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from pathlib import Path

import numpy as np
from shared import parser_for

from hearthwatch.core.tables import read_table
from hearthwatch.sensors.floor.gait import Gait
from hearthwatch.sensors.floor.layout import DEFAULT_LAYOUT
from hearthwatch.sensors.floor.naming import Identity, ResidentNamer
from hearthwatch.sensors.floor.residents import Residents
from hearthwatch.sensors.floor.spread import USUAL_SPREAD, Spread
from hearthwatch.sensors.floor.switches import FloorDecoder
from hearthwatch.sensors.floor.training.walks import find_walks
from hearthwatch.sensors.floor.walks import MeasuredWalk, measure_walk

WalksByPerson = dict[str, list[MeasuredWalk]]
Household = tuple[str, ...]

MAX_HOUSEHOLDS = 45
WALK_INTERVAL_S = 10.0
TABLE_HEADER = (
    "| Walks | Residents | Likeliest right | Named | Named rightly | Strangers named |"
)


@dataclass(frozen=True)
class Scenario:
    """The conditions of one row of the table."""

    title: str
    household_size: int
    # Otherwise the spread is fitted without the household and the walker.
    use_shipped_spread: bool = False
    max_steps: int | None = None
    # The walks that come just before each judged one.
    own_walks_before: int = 0
    other_residents_walks_before: int = 0


@dataclass(frozen=True)
class Outcome:
    """What was said of one walk."""

    walker: str
    is_resident: bool
    identity: Identity


class Benchmark:
    """Enrols households from the training walks, and has them judge the test walks."""

    def __init__(self, train: WalksByPerson, test: WalksByPerson) -> None:
        self._train = train
        self._test = test
        self._spreads: dict[frozenset[str], Spread] = {}

    def spread_without(self, names: frozenset[str]) -> Spread:
        """The spread of everybody else's training walks."""
        if names not in self._spreads:
            others = [name for name in self._train if name not in names]
            self._spreads[names] = Spread.fit([self._gaits(name) for name in others])
        return self._spreads[names]

    def run(self, scenario: Scenario) -> list[Outcome]:
        rng = random.Random(0)
        households = list(combinations(self._train, scenario.household_size))
        households = rng.sample(households, min(MAX_HOUSEHOLDS, len(households)))
        outcomes = []
        for household in households:
            for walker in self._test:
                outcomes += self._judge_walker(scenario, household, walker, rng)
        return outcomes

    def _judge_walker(
        self, scenario: Scenario, household: Household, walker: str, rng: random.Random
    ) -> list[Outcome]:
        if scenario.use_shipped_spread:
            spread = USUAL_SPREAD
        else:
            spread = self.spread_without(frozenset({walker, *household}))

        outcomes = []
        for walk in self._test[walker]:
            # Earlier walks come from the training set, because the test set repeats
            # each walk in three placements.
            if scenario.other_residents_walks_before:
                other = rng.choice([name for name in household if name != walker])
                count = scenario.other_residents_walks_before
                earlier = rng.sample(self._train[other], count)
            else:
                own_walks = _without(self._train[walker], [walk])
                earlier = rng.sample(own_walks, scenario.own_walks_before)
            walks = [*earlier, walk]

            residents = Residents(spread=spread)
            for name in household:
                residents.enrol(name, self._gaits(name, left_out=walks))
            identity = _identify_last(residents, walks, scenario.max_steps)
            outcomes.append(Outcome(walker, walker in household, identity))
        return outcomes

    def _gaits(self, name: str, left_out: Sequence[MeasuredWalk] = ()) -> list[Gait]:
        walks = _without(self._train[name], left_out)
        return [walk.gait for walk in walks if walk.gait is not None]


def _without(
    walks: Sequence[MeasuredWalk], left_out: Sequence[MeasuredWalk]
) -> list[MeasuredWalk]:
    left_out_ids = {id(walk) for walk in left_out}
    return [walk for walk in walks if id(walk) not in left_out_ids]


def _identify_last(
    residents: Residents, walks: Sequence[MeasuredWalk], max_steps: int | None
) -> Identity:
    """Give a namer consecutive walks, and return what it says of the last."""
    if max_steps is not None:
        walks = [_shorten(walk, max_steps) for walk in walks]
    namer = ResidentNamer(residents)
    identities = []
    for number, walk in enumerate(walks):
        identities.append(namer.identify(WALK_INTERVAL_S * number, walk))
    return identities[-1]


def _shorten(walk: MeasuredWalk, max_steps: int) -> MeasuredWalk:
    shortened = measure_walk(walk.footprints[:max_steps])
    if shortened is None:
        return replace(walk, gait=None)
    return shortened


def read_walks(manifest: Path) -> WalksByPerson:
    """Read the walks that a manifest lists, and print how many there are."""
    rows = [row for _, row in read_table(manifest, ("file", "label"))]
    walks_by_person: WalksByPerson = defaultdict(list)
    all_walks = []
    for row in rows:
        log = (manifest.parent / row["file"]).read_bytes()
        walks = find_walks(FloorDecoder().feed(log), DEFAULT_LAYOUT)
        walks_by_person[row["label"]] += walks
        all_walks += walks

    with_gait = [walk for walk in all_walks if walk.gait is not None]
    print(
        f"{manifest.name}: {len(rows)} recordings, {len(all_walks)} walks, "
        f"{len(with_gait)} with a gait"
    )
    return dict(walks_by_person)


def scenarios(person_count: int) -> list[Scenario]:
    return [
        Scenario("Whole, shipped spread", 2, use_shipped_spread=True),
        Scenario("Whole, shipped spread", 4, use_shipped_spread=True),
        Scenario("Whole, shipped spread", person_count, use_shipped_spread=True),
        Scenario("Whole", 1),
        Scenario("Whole", 2),
        Scenario("Whole", 4),
        Scenario("First 3 steps", 2, max_steps=3),
        Scenario("First 4 steps", 2, max_steps=4),
        Scenario("Third in a row", 2, own_walks_before=2),
        Scenario("After two of another resident's", 2, other_residents_walks_before=2),
    ]


def table_row(scenario: Scenario, outcomes: Sequence[Outcome]) -> str:
    residents = [each for each in outcomes if each.is_resident]
    likeliest_right = [each for each in residents if each.identity.best == each.walker]
    named = [each for each in residents if each.identity.person is not None]
    named_rightly = [each for each in named if each.identity.person == each.walker]
    strangers = [each for each in outcomes if not each.is_resident]
    strangers_named = [each for each in strangers if each.identity.person is not None]
    cells = [
        scenario.title,
        str(scenario.household_size),
        _percentage(likeliest_right, of=residents),
        _percentage(named, of=residents),
        _percentage(named_rightly, of=named),
        _percentage(strangers_named, of=strangers),
    ]
    return f"| {' | '.join(cells)} |"


def _percentage(part: Sequence[Outcome], of: Sequence[Outcome]) -> str:
    if not of:
        return "-"
    return f"{len(part) / len(of):.1%}"


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--test", action="store_true")
    arguments = parser.parse_args()

    train = read_walks(arguments.folder / "train.csv")
    test = read_walks(arguments.folder / "test.csv") if arguments.test else train
    benchmark = Benchmark(train, test)

    spread = benchmark.spread_without(frozenset())
    print("spread within:", np.round(spread.within, 4).tolist())
    print("spread between:", np.round(spread.between, 4).tolist())
    print(TABLE_HEADER)
    for scenario in scenarios(len(train)):
        print(table_row(scenario, benchmark.run(scenario)), flush=True)


if __name__ == "__main__":
    main()
