"""Whether a container's own framing is whole.

FFmpeg takes a cut for the end of a streamed file and skips a broken Matroska cluster, and says so only in
its log, which belongs to the whole process.
"""

import struct
from collections.abc import Callable

from tiltproof.media.source import Content

# Several times the elements of the longest clip allowed. Past it the rest goes unchecked.
MAX_ELEMENTS = 500_000

MATROSKA_SEGMENT, MATROSKA_CLUSTER = b"\x18\x53\x80\x67", b"\x1f\x43\xb6\x75"


def is_whole(content: Content, demuxer: str) -> bool:
    if demuxer == "mov":
        return _walk(content, _box_length)
    if demuxer == "matroska":
        return _walk(content, _element_length)
    if demuxer == "avi":
        return int.from_bytes(content.read(4, 4), "little") + 8 <= content.size
    return content.size % 188 == 0 or content.size % 192 == 0  # a transport stream's two packet sizes


def _walk(content: Content, length_of: Callable[[bytes, int], int | None]) -> bool:
    offset = 0
    for _ in range(MAX_ELEMENTS):
        left = content.size - offset
        if left == 0:
            break
        length = length_of(content.read(offset, 16).ljust(16, b"\0"), left)
        if length is None or length > left:
            return False
        offset += length
    return True


def _box_length(header: bytes, left: int) -> int | None:
    length, kind, long_length = struct.unpack(">I4sQ", header)
    length = {0: left, 1: long_length}.get(length, length)
    if 8 <= length <= left:
        return int(length)
    # Phones append trailers that are no boxes, so only a box that holds the video counts as cut.
    return None if kind in (b"moov", b"moof", b"mdat") or left < 8 else left


def _element_length(header: bytes, left: int) -> int | None:
    """The distance to the next Matroska element, stepping into those that hold the frames."""
    id_bytes = 9 - header[0].bit_length()
    size_bytes = 9 - header[id_bytes].bit_length()
    if id_bytes > 4 or size_bytes > 8:
        return None
    start = id_bytes + size_bytes
    unknown = (1 << 7 * size_bytes) - 1
    size = int.from_bytes(header[id_bytes:start]) & unknown
    if header[:id_bytes] in (MATROSKA_SEGMENT, MATROSKA_CLUSTER) and (
        size == unknown or start + size <= left
    ):
        return start
    return start + size
