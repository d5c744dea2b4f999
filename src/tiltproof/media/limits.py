"""How much one capture may cost."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

from tiltproof.errors import TiltproofError

Limit: TypeAlias = Literal["bytes", "duration_s", "frames", "video_pixels", "photo_pixels"]


@dataclass(frozen=True)
class Limits:
    """Past any of these, a capture is refused with the code `limit_exceeded`."""

    bytes: int = 4 * 2**30  # a minute of 4K at 60 fps is under 1 GB
    duration_s: float = 600.0
    frames: int = 72_000  # five minutes of slow motion at 240 fps
    video_pixels: int = 40_000_000  # in one frame; 8K is 33 million
    photo_pixels: int = 300_000_000  # the largest phone sensors have 200 million

    def enforce(self, limit: Limit, amount: float) -> None:
        allowed = getattr(self, limit)
        if amount > allowed:
            raise TiltproofError(
                "limit_exceeded",
                f"The capture is over the {limit} limit: {amount:,.12g} or more, "
                f"where {allowed:,.12g} is allowed.",
            )


DEFAULT_LIMITS = Limits()
