"""Parses the cells of an RSSI recording. A ValueError tells the user what is wrong."""

from datetime import UTC, datetime
from functools import lru_cache

from hearthwatch.transports.beacon_names import normalise_address

MAX_TIME_S = 1e11  # a larger time is probably in milliseconds
RSSI_FLOOR_DBM = -127
MAX_QUOTED_CHARACTERS = 40
MAX_CACHED_CELLS = 2048

# Time, receiver, beacon and RSSI. A plain tuple, since one is made for every line.
Reading = tuple[float, str, str, float]


def parse_time(text: str) -> float:
    """Seconds, from a number or from an ISO 8601 date and time."""
    try:
        seconds = float(text.replace(",", "."))
    except ValueError:
        seconds = _parse_iso_time(text)
    if abs(seconds) < MAX_TIME_S:  # false for NaN too
        return seconds
    raise ValueError(f"the time {_quote(text)} is not in seconds")


def _parse_iso_time(text: str) -> float:
    try:
        moment = datetime.fromisoformat(text.strip())
    except ValueError:
        raise ValueError(
            f"the time {_quote(text)} is neither seconds nor an ISO 8601 date and time"
        ) from None
    if moment.tzinfo is None:
        moment = moment.replace(tzinfo=UTC)
    return moment.timestamp()


@lru_cache(maxsize=MAX_CACHED_CELLS)
def parse_device_name(text: str) -> str:
    """The name of a receiver or beacon. An address gets its standard spelling."""
    name = text.strip()
    if not name or not name.isprintable() or "\N{REPLACEMENT CHARACTER}" in name:
        raise ValueError("a receiver or beacon has no readable name")
    return normalise_address(name) or name


@lru_cache(maxsize=MAX_CACHED_CELLS)
def parse_rssi(text: str) -> float:
    """A signal strength in dBm."""
    try:
        rssi = float(text.replace(",", ".").replace("\N{MINUS SIGN}", "-"))
    except ValueError:
        raise ValueError(f"the rssi {_quote(text)} is not a number") from None
    # Radios write -127, 0 or 127 when they do not know the strength.
    if not RSSI_FLOOR_DBM < rssi < 0:
        raise ValueError(
            f"the rssi {rssi:g} is no measurement: "
            f"expected dBm, between {RSSI_FLOOR_DBM} and 0"
        )
    return rssi


def _quote(text: str) -> str:
    return repr(text[:MAX_QUOTED_CHARACTERS])
