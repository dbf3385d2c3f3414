"""The entry point of the `hearthwatch` command."""

import os
import sys

import click

from hearthwatch.cli.lazy_group import LazyGroup
from hearthwatch.cli.logs import log_to
from hearthwatch.core.errors import HearthwatchError

COMMANDS = {
    "demo": "demo:demo",
    "init": "init:init",
    "board": "boards.group:board",
    "doctor": "doctor:doctor",
    "run": "run:run",
    "reload": "reload:reload",
    "replay": "replay:replay",
    "train": "learning:train",
    "evaluate": "learning:evaluate",
    "adapt": "adapt:adapt",
    "record": "record:record",
    "calibrate": "wizards:calibrate",
    "enroll": "wizards:enroll",
    "alert": "alert:alert",
    "history": "history:history",
    "routine": "routine:routine",
    "report": "report:report",
    "backup": "backup:backup",
    "restore": "backup:restore",
}
# The extra in pyproject.toml that installs each optional package.
EXTRA_BY_PACKAGE = {
    "amqtt": "demo",
    "esptool": "boards",
    "jax": "train",
    "matplotlib": "train",
    "mpremote": "boards",
    "onnx": "train",
    "optax": "train",
    "skl2onnx": "train",
}


class MainGroup(LazyGroup):
    """Prepares the process, and turns errors that a user can mend into one line."""

    def invoke(self, ctx: click.Context) -> object:
        # Our arrays are too small to gain from threads, and idle BLAS threads use the
        # processor. This must be set before NumPy is first imported.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click handles this by exiting quietly
        except (HearthwatchError, OSError) as error:
            raise click.ClickException(str(error)) from None
        except ModuleNotFoundError as error:
            package = str(error.name).split(".")[0]
            extra = EXTRA_BY_PACKAGE.get(package)
            if extra is None:
                raise
            raise click.ClickException(
                f"this needs the {extra} extra: "
                f"pip install '.[{extra}]' in the checkout"
            ) from None


@click.group(cls=MainGroup, places=COMMANDS)
@click.version_option(package_name="hearthwatch")
def main() -> None:
    """Watch over a home with no camera and nothing to wear."""
    log_to(sys.stderr)
