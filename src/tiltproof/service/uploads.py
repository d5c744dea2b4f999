"""Takes uploads in: so many at once, so large, and so slow, and no more."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from fastapi import Request
from starlette.requests import ClientDisconnect
from starlette.types import Message

from tiltproof.errors import TiltproofError

MAX_AT_ONCE = 64
MAX_BY_ONE_HOLDER = 2  # a broken connection may linger beside its replacement
GRACE_S = 20
MIN_BYTES_PER_S = 10_000


class Intake:
    def __init__(self, max_mb: int) -> None:
        self._max_mb = max_mb
        self._under_way: list[str | None] = []  # the holder of each, if it comes from one

    @asynccontextmanager
    async def limited(
        self,
        request: Request,
        holder: str | None = None,
        within_s: float | None = None,
        max_mb: float | None = None,
    ) -> AsyncIterator[Request]:
        """The same request, whose body is to be read within the block."""
        max_mb = max_mb or self._max_mb
        _require_size(int(request.headers.get("content-length", 0)), max_mb)
        if len(self._under_way) >= MAX_AT_ONCE or (
            holder and self._under_way.count(holder) >= MAX_BY_ONE_HOLDER
        ):
            raise TiltproofError("busy", "Too many uploads are under way. Try again shortly.")
        clock, received = asyncio.get_running_loop().time, 0
        started = clock()

        async def receive() -> Message:
            nonlocal received
            async with asyncio.timeout_at(min(clock(), started + received / MIN_BYTES_PER_S) + GRACE_S):
                message = await request.receive()
            received += len(message.get("body", b""))
            _require_size(received, max_mb)
            return message

        self._under_way.append(holder)
        try:
            async with asyncio.timeout(within_s):
                yield Request(request.scope, receive)
        except (TimeoutError, ClientDisconnect) as error:
            raise TiltproofError("upload_stalled", "The upload stalled or broke off.") from error
        except OSError as error:
            raise TiltproofError("unavailable", "The service has no room for the upload.") from error
        finally:
            self._under_way.remove(holder)


def _require_size(size: int, max_mb: float) -> None:
    if size > max_mb * 10**6:
        raise TiltproofError("too_large", f"This request may take at most {max_mb:g} MB.")
