"""Takes uploads in: so many at once, so large, and so slow, and no more."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from fastapi import Request
from starlette.requests import ClientDisconnect
from starlette.types import Message

from tiltproof.errors import TiltproofError

MAX_AT_ONCE = 64
GRACE_S = 20
MIN_BYTES_PER_S = 10_000


class Intake:
    def __init__(self, max_mb: int) -> None:
        self._max_mb = max_mb
        self._under_way = 0

    @asynccontextmanager
    async def limited(self, request: Request) -> AsyncIterator[Request]:
        """The same request, whose body is to be read within the block."""
        self._require_size(int(request.headers.get("content-length", 0)))
        if self._under_way >= MAX_AT_ONCE:
            raise TiltproofError("busy", "Too many uploads are under way. Try again shortly.")
        clock, received = asyncio.get_running_loop().time, 0
        started = clock()

        async def receive() -> Message:
            nonlocal received
            async with asyncio.timeout_at(min(clock(), started + received / MIN_BYTES_PER_S) + GRACE_S):
                message = await request.receive()
            received += len(message.get("body", b""))
            self._require_size(received)
            return message

        self._under_way += 1
        try:
            yield Request(request.scope, receive)
        except (TimeoutError, ClientDisconnect) as error:
            raise TiltproofError("upload_stalled", "The upload stalled or broke off.") from error
        except OSError as error:
            raise TiltproofError("unavailable", "The service has no room for the upload.") from error
        finally:
            self._under_way -= 1

    def _require_size(self, size: int) -> None:
        if size > self._max_mb * 10**6:
            raise TiltproofError("too_large", f"An upload may take at most {self._max_mb} MB.")
