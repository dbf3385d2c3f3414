"""The `hearthwatch` command."""
