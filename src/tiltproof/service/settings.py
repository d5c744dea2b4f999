"""How the service was asked to run."""

from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

from tiltproof.errors import TiltproofError
from tiltproof.service.jobs import Setup

LOOPBACK = ("127.0.0.1", "::1", "localhost")
MIN_KEY_LENGTH = 16


@dataclass(frozen=True)
class Settings:
    setup: Setup
    host: str
    port: int
    api_key: str | None = field(repr=False)
    public_url: str | None
    database: str = field(repr=False)
    workers: int
    queue: int
    max_upload_mb: int
    texts: Path | None

    def __post_init__(self) -> None:
        if self.api_key is None and (self.host not in LOOPBACK or self.public_url):
            message = "Beyond loopback the service needs a key. Set TILTPROOF_API_KEY to a long random text."
            raise TiltproofError("usage", message)
        if self.api_key and (len(self.api_key) < MIN_KEY_LENGTH or not self.api_key.isascii()):
            raise TiltproofError(
                "usage", f"TILTPROOF_API_KEY takes {MIN_KEY_LENGTH} or more ASCII characters."
            )
        if self.public_url and urlsplit(self.public_url).scheme not in ("http", "https"):
            raise TiltproofError("usage", "Give --public-url in full, as in https://id.example.com.")
