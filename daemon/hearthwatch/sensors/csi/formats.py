"""The radios whose channel state information can be read."""

from hearthwatch.core.formats import Format
from hearthwatch.core.pipeline import Wire
from hearthwatch.sensors.csi import pcap, pcapng
from hearthwatch.sensors.csi.board import BoardDecoder
from hearthwatch.sensors.csi.esp32 import LINE_MARKER, Esp32Decoder
from hearthwatch.sensors.csi.intel5300 import Intel5300Decoder, NetlinkWire
from hearthwatch.sensors.csi.nexmon import NexmonDecoder, NexmonWire
from hearthwatch.sensors.csi.ruview import RuViewDecoder, RuViewWire
from hearthwatch.transports.address import Address

# These only wrap the same chip's values differently.
ESP32_FORMAT_NAMES = ("esp32", "board", "ruview")

INTEL5300 = Format(
    "intel5300",
    ".dat",
    Intel5300Decoder,
    origin="a log of the Intel 5300 CSI Tool. Atheros and AX200 logs are not read",
)
ESP32 = Format(
    "esp32",
    ".csv",
    Esp32Decoder,
    is_text=True,
    marker=LINE_MARKER,
    origin="what an ESP32 prints",
    alike=ESP32_FORMAT_NAMES,
)
NEXMON = Format(
    "nexmon",
    ".pcap",
    NexmonDecoder,
    magics=(*pcap.MAGICS, pcapng.MAGIC),
    origin="a capture of what nexmon_csi sends. Other WiFi captures hold no CSI",
)
BOARD = Format(
    "board",
    ".board",
    BoardDecoder,
    magics=(BoardDecoder.MAGIC,),
    origin="a recording of a board with Hearthwatch's firmware",
    alike=ESP32_FORMAT_NAMES,
)
RUVIEW = Format(
    "ruview",
    ".ruview",
    RuViewDecoder,
    magics=(RuViewDecoder.MAGIC,),
    origin="what `hearthwatch record` saves of a RuView node",
    alike=ESP32_FORMAT_NAMES,
)

FORMATS = {each.name: each for each in (INTEL5300, ESP32, NEXMON, BOARD, RUVIEW)}


def wire_for(radio: Format, address: Address | None, node: int | None = None) -> Wire:
    """What turns the radio's live data into its recording format."""
    if address is None:
        return Wire()  # a board sends its records ready made
    if node is not None:
        return RuViewWire(node)
    if radio is INTEL5300 and address.scheme == "netlink":
        return NetlinkWire()
    if radio is NEXMON and address.scheme == "udp":
        return NexmonWire()
    return Wire()
