"""Warm worker processes behind a bounded queue. A worker that hangs or dies costs only its own request."""

import asyncio
import os
import socket
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from typing import IO, Self

from tiltproof.errors import TiltproofError
from tiltproof.service.jobs import Job, Message, Outcome, Setup
from tiltproof.service.logs import log

MAX_LINE_BYTES = 2**26
START_TIMEOUT_S = 120
RESTART_PAUSE_S = 2
# Workers already fill the cores, and each of malloc's arenas would keep a clip's worth of freed frames.
ENVIRONMENT = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "MALLOC_ARENA_MAX": "1"}
LOST = (OSError, EOFError, ValueError)  # a timeout is an OSError


@dataclass
class Worker:
    process: asyncio.subprocess.Process
    socket: socket.socket
    reader: asyncio.StreamReader
    writer: asyncio.StreamWriter

    @classmethod
    @asynccontextmanager
    async def running(cls) -> AsyncIterator[Self]:
        ours, theirs = socket.socketpair()
        with ours, theirs:
            process = await asyncio.create_subprocess_exec(
                *(sys.executable, "-P", "-m", "tiltproof.service.worker"),
                stdin=theirs.fileno(),
                env=ENVIRONMENT | dict(os.environ),
                start_new_session=True,  # Ctrl-C is for the service, which then drains
            )
            theirs.close()
            worker = cls(process, ours, *await asyncio.open_unix_connection(sock=ours, limit=MAX_LINE_BYTES))
            try:
                yield worker
            finally:
                worker.kill()
                worker.writer.close()
                await process.wait()

    async def ask(self, message: Message, timeout_s: float) -> Outcome:
        async with asyncio.timeout(timeout_s):
            self.writer.write(message.line())
            return Outcome.model_validate_json(await self.reader.readuntil())

    def kill(self) -> None:
        with suppress(ProcessLookupError):
            self.process.kill()


class Pool:
    def __init__(self, setup: Setup, workers: int, queue: int) -> None:
        self.size, self.capacity = workers, workers + queue
        self.ready = self.admitted = self.replaced = 0
        self._setup = setup
        self._longest_wait_s = setup.timeout_s * max(queue / workers, 1)
        self.longest_s = self._longest_wait_s + setup.timeout_s + 10  # by when `judge` has surely returned
        self._idle: asyncio.Queue[Worker] = asyncio.Queue()

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        keepers = [asyncio.create_task(self._keep_one()) for _ in range(self.size)]
        try:
            async with asyncio.timeout(START_TIMEOUT_S):
                while self.ready < self.size:
                    await asyncio.sleep(0.02)
            yield
        finally:
            for keeper in keepers:
                keeper.cancel()
            await asyncio.gather(*keepers, return_exceptions=True)

    def require_room(self) -> None:
        if self.admitted >= self.capacity:
            raise TiltproofError("busy", "Every worker is busy and the queue is full. Try again shortly.")

    @asynccontextmanager
    async def place(self) -> AsyncIterator[None]:
        """A place in the queue, to be held around `judge`."""
        self.require_room()
        self.admitted += 1
        try:
            yield
        finally:
            self.admitted -= 1

    async def judge(self, job: Job, capture: IO[bytes]) -> Outcome:
        worker = await self._given(capture)
        try:
            outcome = await worker.ask(job, self._setup.timeout_s)
        except BaseException as error:
            worker.kill()
            if not isinstance(error, LOST):
                raise
            cause = "took too long over" if isinstance(error, TimeoutError) else "crashed on"
            raise TiltproofError("worker_lost", f"A worker {cause} this capture. Try once more.") from error
        self._idle.put_nowait(worker)
        return outcome

    async def _given(self, capture: IO[bytes]) -> Worker:
        """The next free worker, which now holds the capture. One that died while idle cannot take it."""
        with suppress(TimeoutError):
            async with asyncio.timeout(self._longest_wait_s):
                while True:
                    worker = await self._idle.get()
                    try:
                        socket.send_fds(worker.socket, [b"\0"], [capture.fileno()])
                    except OSError:
                        worker.kill()
                    else:
                        return worker
        raise TiltproofError("unavailable", "No worker came free. Try again shortly.")

    async def _keep_one(self) -> None:
        while True:
            try:
                async with Worker.running() as worker:
                    await worker.ask(self._setup, START_TIMEOUT_S)
                    self._idle.put_nowait(worker)
                    self.ready += 1
                    status = await worker.process.wait()
                    self.ready -= 1
                log.warning("A worker ended with status %s. Starting another.", status)
                self.replaced += 1
            except LOST:
                log.error("A worker could not start.")
                await asyncio.sleep(RESTART_PAUSE_S)
