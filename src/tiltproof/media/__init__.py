"""Bytes to upright, timestamped frames."""

from tiltproof.media.capture import Capture, open_capture, read_photo
from tiltproof.media.folders import find_captures
from tiltproof.media.frame import Frame
from tiltproof.media.limits import Limits
from tiltproof.media.source import Source

__all__ = ["Capture", "Frame", "Limits", "Source", "find_captures", "open_capture", "read_photo"]
