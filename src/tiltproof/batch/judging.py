"""Judges inputs on Ray Data. Each gets a row, even one that kills its worker."""

import faulthandler
import json
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from tiltproof.batch.archive import Item, input_of, source_of
from tiltproof.batch.cluster import ray_session
from tiltproof.batch.ledger import Row
from tiltproof.cores import share_cores
from tiltproof.errors import TiltproofError
from tiltproof.portable import PortableVerifier

CLIPS_A_BLOCK = 2  # what a lost worker loses, and how unevenly the last ones finish
CLIPS_A_WAVE = 40_000  # Ray keeps a record of each block, so a large archive goes in waves
LONE_TRIES = 2  # more than one, as a node may be lost during a try
STDERR = 2


class Brief(NamedTuple):
    portable: str  # a `PortableVerifier`, as JSON
    timeout_s: float


class Judge:
    """One for each worker, so that the profiles are loaded once."""

    def __init__(self, brief: Brief) -> None:
        share_cores()
        self._timeout_s = brief.timeout_s
        self._portable = PortableVerifier.model_validate_json(brief.portable)
        self._verifier = self._portable.opened()

    def __call__(self, task: dict[str, str]) -> dict[str, str]:
        item = json.loads(task["json"])
        # Only the worker's death stops a decoder that is stuck.
        faulthandler.dump_traceback_later(self._timeout_s, exit=True, file=STDERR)
        try:
            row = self._verifier.examine(input_of(item, self._portable.limits)).result.model_dump()
        except TiltproofError as error:
            row = {"error": error.as_json()}
        except Exception as error:  # one capture must not end a million
            row = _failure(f"Judging failed with {type(error).__name__}.")
        faulthandler.cancel_dump_traceback_later()
        return {"json": json.dumps(row | {"source": source_of(item)})}


def judged(items: Sequence[Item], brief: Brief, address: str | None, jobs: int | None) -> Iterator[Row]:
    """Ray retries nothing: it would never give up on a block, and cannot tell which clip is to blame."""
    with ray_session(address, jobs) as ray:
        ray.data.DataContext.get_current().max_errored_blocks = -1
        for start in range(0, len(items), CLIPS_A_WAVE):
            left = {source_of(item): item for item in items[start : start + CLIPS_A_WAVE]}
            for plan in (_in_blocks, *[_each_alone] * LONE_TRIES):
                if not left:
                    break
                tasks = [{"json": json.dumps(item)} for item in left.values()]
                for batch in plan(ray, tasks, brief, jobs).iter_batches(batch_size=None, prefetch_batches=0):
                    for row in map(json.loads, batch["json"]):
                        left.pop(row["source"], None)
                        yield row
            lost = _failure(f"Each try crashed, or passed the --timeout of {brief.timeout_s:g} s.")
            yield from (lost | {"source": source} for source in left)


def _in_blocks(ray: Any, tasks: list[dict[str, str]], brief: Brief, jobs: int | None) -> Any:
    """On warm workers. One that dies takes with it all that it had in hand, and is started again."""
    blocks = -(-len(tasks) // CLIPS_A_BLOCK)
    workers = min(jobs or int(ray.cluster_resources().get("CPU", 1)), blocks)
    return ray.data.from_items(tasks, override_num_blocks=blocks).map(
        Judge,
        fn_constructor_args=[brief],
        compute=ray.data.ActorPoolStrategy(min_size=1, max_size=workers, initial_size=workers),
        num_cpus=1,
        max_task_retries=0,
    )


def _each_alone(ray: Any, tasks: list[dict[str, str]], brief: Brief, jobs: int | None) -> Any:
    """Slower, but a worker that dies holds only one clip."""
    return ray.data.from_items(tasks, override_num_blocks=len(tasks)).map(
        lambda task: Judge(brief)(task),
        compute=ray.data.TaskPoolStrategy(size=jobs),
        num_cpus=1,
        max_retries=0,
    )


def _failure(message: str) -> Row:
    return {"error": TiltproofError("failed", message).as_json()}
