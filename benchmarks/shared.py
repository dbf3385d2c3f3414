"""The options and the output that the benchmarks have in common."""

import argparse
from datetime import date
from pathlib import Path


def parser_for(description: str | None) -> argparse.ArgumentParser:
    return argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )


def add_log_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("log", type=Path, help="a home log")
    parser.add_argument(
        "--since",
        type=date.fromisoformat,
        help="the first day that counts (default: the log's fifteenth)",
    )
    parser.add_argument("--seed", type=int, default=0)


def print_row(*cells: object) -> None:
    """One row of a Markdown table."""
    print("|", " | ".join(map(str, cells)), "|", flush=True)
