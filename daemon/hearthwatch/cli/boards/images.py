"""MicroPython's own builds for each chip, and fetching them."""

import hashlib
from dataclasses import dataclass
from http.client import HTTPException
from urllib.request import urlopen

from hearthwatch.core.errors import HearthwatchError

SITE = "https://micropython.org/resources/firmware/"
RELEASE = "20260824-v1.29.0"
TIMEOUT_S = 30
MAX_IMAGE_BYTES = 2**22
IMAGE_MAGIC = b"\xe9"


@dataclass(frozen=True)
class Image:
    build: str
    offset: int  # where in the flash it goes
    sha256: str

    @property
    def file_name(self) -> str:
        return f"{self.build}-{RELEASE}.bin"


# By esptool's names.
IMAGE_BY_CHIP = {
    "ESP32": Image(
        "ESP32_GENERIC",
        0x1000,
        "e67ad6015a0a504c1fec9aa9bbf589d0432ed28e62546f4f8dd8a147f8bd95f6",
    ),
    "ESP32-C3": Image(
        "ESP32_GENERIC_C3",
        0,
        "bf72ed9eb88ad3a8f49d02c3d371f9ea34c90a8a303aeb9e324d8efd4a2a655a",
    ),
    "ESP32-C5": Image(
        "ESP32_GENERIC_C5",
        0x2000,
        "24a9d43e2b97b191507b6c23ce6825f79a1b6e3292e51ffe4de2d5240bdc77d0",
    ),
    "ESP32-C6": Image(
        "ESP32_GENERIC_C6",
        0,
        "3688ba4e2c3949e639f5772e99fdb0efa1258b162a496133f78c108434195c89",
    ),
    "ESP32-S3": Image(
        "ESP32_GENERIC_S3",
        0,
        "1dd9dcd27ba2d6a1cb7f7b49a063f46d3d807d68b0151161233920228285e300",
    ),
}


def image_for(chip: str) -> Image:
    if chip not in IMAGE_BY_CHIP:
        chips = ", ".join(IMAGE_BY_CHIP)
        raise HearthwatchError(f"this board is an {chip}, and only these work: {chips}")
    return IMAGE_BY_CHIP[chip]


def download(image: Image) -> bytes:
    url = SITE + image.file_name
    advice = (
        "fetch it yourself, and name the file with --micropython. "
        "For the guide, save it beside the settings as micropython.bin."
    )
    try:
        with urlopen(url, timeout=TIMEOUT_S) as response:
            content: bytes = response.read(MAX_IMAGE_BYTES)
    except (OSError, HTTPException) as error:
        raise HearthwatchError(f"{url} cannot be fetched ({error}): {advice}") from None
    if hashlib.sha256(content).hexdigest() != image.sha256:
        raise HearthwatchError(f"{url} does not have the expected checksum: {advice}")
    return content
