"""What the settings file and the environment say, before it is checked.

Checking loads every kind of sensor, which is slow. Finding the state folder does not.
"""

import os
import tomllib
from pathlib import Path
from typing import Any

from pydantic_settings import (
    BaseSettings,
    EnvSettingsSource,
    SettingsConfigDict,
    SettingsError,
)

from hearthwatch.core.errors import HearthwatchError


class Variables(BaseSettings):
    """Tells pydantic-settings how variables are named. A subclass lists them."""

    model_config = SettingsConfigDict(
        env_prefix="HEARTHWATCH_", env_nested_delimiter="__", defer_build=True
    )


class _StateDirVariable(Variables):
    state_dir: Path


def read_given(text: str, variables: type[Variables]) -> Any:
    """The file's tables, with the values of these variables in place of its own."""
    return _overlay(tomllib.loads(text), EnvSettingsSource(variables)())


def default_state_dir() -> Path:
    folder = os.environ.get("STATE_DIRECTORY", "~/.local/state/hearthwatch")
    return Path(folder).expanduser()


def state_dir_in(text: str, path: Path) -> Path:
    """The same as `parse_settings(...).state_dir`, but the rest need not be valid."""
    try:
        given = read_given(text, _StateDirVariable)
    except (tomllib.TOMLDecodeError, SettingsError) as error:
        raise HearthwatchError(f"{path} cannot be read: {error}") from None
    if "state_dir" not in given:
        return default_state_dir()
    return path.resolve().parent / Path(str(given["state_dir"])).expanduser()


def _overlay(base: Any, overrides: Any) -> Any:
    if isinstance(base, list) and isinstance(overrides, dict):
        # A list's entries are numbered from 0, as in HEARTHWATCH_CARERS__0__URL.
        numbered = {str(number): entry for number, entry in enumerate(base)}
        return list(_overlay(numbered, overrides).values())
    if not (isinstance(base, dict) and isinstance(overrides, dict)):
        return overrides
    # The names of variables have no letter case, and the names of rooms do.
    spellings = {key.lower(): key for key in base}
    merged = dict(base)
    for key, value in overrides.items():
        own_key = spellings.get(key, key)
        merged[own_key] = _overlay(base.get(own_key), value)
    return merged
