"""The `train` and `evaluate` commands."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from tqdm import tqdm

from hearthwatch.cli.format_option import format_option
from hearthwatch.cli.options import FILE, FOLDER, NEW_FILE, layout_option
from hearthwatch.core.errors import HearthwatchError
from hearthwatch.learning import training
from hearthwatch.learning.splits import make_folds
from hearthwatch.learning.task import Recording, Task
from hearthwatch.sensors.registry import formats, trainable_types

if TYPE_CHECKING:
    from hearthwatch.learning.evaluation import Result

SPLITS = ["subject", "room", "both", "recording", "time"]
ALL_RECORDINGS = "all recordings"

task_argument = click.argument("task_name", type=click.Choice(list(trainable_types())))
manifest_argument = click.argument("manifest", type=FILE)
method_option = click.option(
    "--method",
    default="default",
    help="`paper`, or one of its rivals, in place of our best.",
)


def _load_task(task_name: str, layout: Path | None) -> Task[Any]:
    task = trainable_types()[task_name].training
    assert task is not None
    if layout is not None and not task.uses_layout:
        raise HearthwatchError(
            "--layout describes a floor, so it goes only with identity"
        )
    return task.load_task(layout)


def _load_recordings(
    task_name: str, manifest: Path, format_name: str | None
) -> list[Recording[Any]]:
    file_format = formats()[format_name] if format_name else None
    bar = partial(
        tqdm, desc="Reading", unit=" files", disable=None, delay=1, leave=False
    )
    return trainable_types()[task_name].load_recordings(manifest, file_format, bar)


def _warn(warnings: list[str]) -> None:
    for warning in warnings:
        click.echo(f"Warning: {warning}.", err=True)


@click.command()
@task_argument
@manifest_argument
@click.option("--out", type=FOLDER, required=True, help="The model folder to write.")
@format_option()
@method_option
@layout_option
@click.option(
    "--joblib",
    is_flag=True,
    help="Keep a scikit-learn model as it is, rather than export it to ONNX.",
)
@click.option("--credit", help="Whose recordings these are, for the model's card.")
def train(
    task_name: str,
    manifest: Path,
    out: Path,
    format_name: str | None,
    method: str,
    layout: Path | None,
    joblib: bool,
    credit: str | None,
) -> None:
    """Train a model on the recordings that MANIFEST lists."""
    task = _load_task(task_name, layout)
    recordings = _load_recordings(task_name, manifest, format_name)
    _warn(task.review_recordings(recordings))
    model = training.train(task, method, recordings, keep_estimator=joblib)
    model_warnings = task.review_model(model, recordings)
    if credit:
        model.card.training_data["credit"] = credit
    model.save(out)
    labels = ", ".join(model.card.labels)
    click.echo(f"Wrote {out}: {labels}, from {len(recordings)} recordings.")
    _warn(model_warnings)


@click.command()
@task_argument
@manifest_argument
@click.option("--split", type=click.Choice(SPLITS), help="What is held out.")
@format_option()
@method_option
@layout_option
@click.option(
    "--plot",
    type=NEW_FILE,
    default="confusion.png",
    show_default=True,
    help="The image of what was taken for what.",
)
def evaluate(
    task_name: str,
    manifest: Path,
    split: str | None,
    format_name: str | None,
    method: str,
    layout: Path | None,
    plot: Path,
) -> None:
    """Score a method on recordings that it was not trained on.

    `--method paper` gives the paper's tables.
    """
    from hearthwatch.learning import evaluation  # it loads scikit-learn

    task = _load_task(task_name, layout)
    recordings = _load_recordings(task_name, manifest, format_name)
    _warn(task.review_recordings(recordings))
    split = split or task.splits[0]
    methods = [method]
    conditions: dict[str, Any] = {ALL_RECORDINGS: recordings}
    if method == "paper":
        methods += [name for name in task.methods if name.startswith("paper-")]
        conditions |= task.conditions(recordings)
        _print_paper_protocol(task, recordings, split, methods)

    for condition, subset in conditions.items():
        folds = make_folds(subset, split, task.splits)
        _print_heading(condition, split, len(folds))
        for name in methods:
            result = evaluation.evaluate(task, name, folds)
            _print_result(name, result)
            if name == method and condition == ALL_RECORDINGS:
                result.plot(plot, f"{task_name}: {method}, split by {split}")
    click.echo(f"\nThe confusion matrix is in {plot}.")


def _print_paper_protocol(
    task: Task[Any], recordings: list[Recording[Any]], split: str, methods: list[str]
) -> None:
    from hearthwatch.learning.evaluation import evaluate_as_in_paper

    protocol = task.paper_protocol
    if protocol is None:
        return
    examples = protocol.examples(recordings)
    if not examples:
        return
    folds = make_folds(examples, split, task.splits)
    _print_heading(protocol.title, split, len(folds))
    for name in methods:
        _print_result(name, evaluate_as_in_paper(protocol, name, folds))


def _print_heading(title: str, split: str, fold_count: int) -> None:
    click.echo(f"\n{title}, split by {split}, {fold_count} folds")
    click.echo(_table_row("method", ["accuracy", "precision", "recall", "F1"]))


def _print_result(method: str, result: "Result") -> None:
    figures = [result.accuracy, result.precision, result.recall, result.f1]
    click.echo(_table_row(method, [f"{figure:.1%}" for figure in figures]))


def _table_row(name: str, cells: list[str]) -> str:
    return f"{name:<26}" + "".join(f"{cell:>10}" for cell in cells)
