"""The `adapt` command."""

from pathlib import Path

import click

from hearthwatch.cli.options import FILE, FOLDER
from hearthwatch.core.errors import HearthwatchError
from hearthwatch.core.formats import guess_format
from hearthwatch.core.models import Model, load_model
from hearthwatch.sensors.csi.detector import shipped_model
from hearthwatch.sensors.csi.fitting.recordings import adapt_model
from hearthwatch.sensors.csi.formats import FORMATS
from hearthwatch.sensors.csi.sensor import CSI


@click.command()
@click.argument("files", nargs=-1, required=True, type=FILE)
@click.option(
    "--format",
    "format_name",
    type=click.Choice(list(FORMATS), case_sensitive=False),
    help="The recordings' format, if their names do not show it.",
)
@click.option(
    "--model", "folder", type=FOLDER, help="A model folder, if not the shipped model."
)
@click.option("--out", type=FOLDER, required=True, help="The model folder to write.")
def adapt(
    files: tuple[Path, ...], format_name: str | None, folder: Path | None, out: Path
) -> None:
    """Fit the fall model to recordings of ordinary life.

    They must be of one WiFi link. Nobody needs to act a fall. The daemon does the same
    by itself as it runs.
    """
    radio = FORMATS[format_name] if format_name else guess_format(files[0], CSI.formats)
    if folder:
        model: Model | None = load_model(folder, CSI.kind, radio.name, radio.alike)
    else:
        model = shipped_model(radio.name)
    if model is None:
        raise HearthwatchError(
            f"no fall model comes with Hearthwatch for the {radio.name} radio: "
            "name one of your own with --model"
        )
    adapted = adapt_model(model, (radio.read(file) for file in files))
    adapted.model.save(out)
    click.echo(f"Wrote {out}: fitted to {adapted.movement_count} movements.")
    for warning in adapted.warnings:
        click.echo(f"Warning: {warning}.", err=True)
