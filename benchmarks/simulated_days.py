"""Plays simulated days, as wire bytes, to the real daemon in differently fitted homes.

    python benchmarks/simulated_days.py [--homes wifi floor] [--scenarios holiday]

Each scenario is lived twice. It ends once with a motionless collapse, and once with a
stirring one. The daemon has default settings, starts with nothing learnt, and has no
way to ask: a question is an alert that became suspected. Radios play only the start of
a time in which nothing changes, unless --every-byte is given.
"""

import argparse
import asyncio
import logging
import sys
import time

from shared import parser_for, print_row

from hearthwatch.cli.logs import log_to
from hearthwatch.core.clock import DAY_S
from hearthwatch.outputs.wording import describe
from hearthwatch.simulation.days.homes import Fitting, fit_sensors
from hearthwatch.simulation.days.outcome import Outcome, TimedEvent, play
from hearthwatch.simulation.days.scenarios import Collapse, Life, Scenario, plan_life

COLUMNS = (
    "Home",
    "Scenario",
    "Days",
    "Questions",
    "False alarms",
    "Motionless: question; alarm, minutes",
    "Stirring: question; alarm, minutes",
)


def delays_text(outcome: Outcome) -> str:
    question = outcome.question_minutes
    alarm = outcome.alarm_minutes
    question_text = "none" if question is None else f"{question:.0f}"
    alarm_text = "MISSED" if alarm is None else f"{alarm:.0f}"
    return f"{question_text}; {alarm_text}"


def event_text(life: Life, timed: TimedEvent) -> str:
    moment = life.calendar.moment(timed.t)
    return f"{moment:%d %b %H:%M:%S} {timed.event.room}: {describe(timed.event)}"


async def measure(
    fitting: Fitting, scenario: Scenario, options: argparse.Namespace
) -> list[str]:
    """Print one row, and return a line for each needless question and false alarm."""
    days = 0.0
    outcomes = []
    notes = []
    for collapse in Collapse:
        life = plan_life(scenario, collapse, options.days, options.seed)
        feeds = fit_sensors(fitting, life, options.seed, options.every_byte)
        outcome = await play(life, feeds)
        days += life.collapse_at / DAY_S
        outcomes.append(outcome)
        for timed in (
            *outcome.needless_questions.values(),
            *outcome.false_alarms.values(),
        ):
            notes.append(
                f"{fitting}, {scenario}, {collapse}: {event_text(life, timed)}"
            )
    print_row(
        fitting,
        scenario,
        f"{days:.1f}",
        sum(len(outcome.needless_questions) for outcome in outcomes),
        sum(len(outcome.false_alarms) for outcome in outcomes),
        *map(delays_text, outcomes),
    )
    return notes


async def main(options: argparse.Namespace) -> None:
    log_to(sys.stderr, logging.ERROR)
    print_row(*COLUMNS)
    print_row(*["---"] * len(COLUMNS))
    notes = []
    for fitting in options.homes:
        for scenario in options.scenarios:
            notes += await measure(fitting, scenario, options)
    print(f"\nAll simulated, in {time.process_time():.0f} s of processor time.")
    print(*notes, sep="\n")


def parse_options() -> argparse.Namespace:
    parser = parser_for(__doc__)
    for name, choices in ("--homes", Fitting), ("--scenarios", Scenario):
        every = list(choices)
        parser.add_argument(name, nargs="+", type=choices, choices=every, default=every)
    parser.add_argument(
        "--days", type=int, default=0, help="ordinary days to add before each scenario"
    )
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--every-byte", action="store_true")
    return parser.parse_args()


if __name__ == "__main__":
    asyncio.run(main(parse_options()))
