"""Many inputs: folders searched, and work spread over threads."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import TypeAlias, TypeVar, cast

from tiltproof.cores import CPUS
from tiltproof.engine.observation import Input
from tiltproof.media import Source, find_captures

Inputs: TypeAlias = Source | Input | Iterable[Source | Input]
Job = TypeVar("Job")
Outcome = TypeVar("Outcome")

DEFAULT_JOBS = min(CPUS, 4)  # each job holds a clip's frames


def expanded(inputs: Inputs, frames_fps: float | None = None, rectified: bool = False) -> list[Input]:
    """One `Input` a capture. A folder with no capture in it stays, so that reading it gives an error."""
    is_single = isinstance(inputs, str | bytes | os.PathLike | Input) or hasattr(inputs, "read")
    found = []
    for given in cast(Iterable[Source | Input], [inputs] if is_single else inputs):
        if isinstance(given, Input):
            found.append(given)
        elif frames_fps is None and isinstance(given, str | os.PathLike) and Path(given).is_dir():
            found += [Input(path, None, rectified) for path in find_captures(Path(given)) or [Path(given)]]
        else:
            found.append(Input(given, frames_fps, rectified))
    return found


def in_parallel(
    work: Callable[[Job], Outcome], jobs: Iterable[Job], threads: int = DEFAULT_JOBS
) -> Iterator[Outcome]:
    """Outcomes in order, with only a few waiting in memory. Decoding and pixel work release the GIL."""
    with ThreadPoolExecutor(threads) as pool:
        running: deque[Future[Outcome]] = deque()
        for job in jobs:
            running.append(pool.submit(work, job))
            if len(running) > threads:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
