"""`python -m hearthwatch.cli` is the `hearthwatch` command, wherever that was put."""

from hearthwatch.cli.main import main

main(prog_name="hearthwatch")
