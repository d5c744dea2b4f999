"""`batch`: what is missing from the output is judged on Ray Data."""

import json
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from tiltproof import __version__
from tiltproof.batch.archive import Item, input_of, items_of
from tiltproof.batch.cluster import ray_session
from tiltproof.batch.ledger import Ledger
from tiltproof.cores import share_cores
from tiltproof.digests import digest
from tiltproof.errors import TiltproofError
from tiltproof.portable import PortableVerifier

CLIPS_A_BLOCK = 2  # what a lost worker loses, and how unevenly the last ones finish
BLOCKS_A_WAVE = 20_000  # Ray keeps a record of each, so a large archive goes in waves
PASSING = ("unavailable", "not_found", "failed")  # errors that a rerun tries again


class Judge:
    """One for each worker, so that the profiles are loaded once."""

    def __init__(self, portable: str) -> None:
        share_cores()
        self._portable = PortableVerifier.model_validate_json(portable)
        self._verifier = self._portable.opened()

    def __call__(self, task: dict[str, str]) -> dict[str, str]:
        item, run_key = json.loads(task["json"])
        try:
            row = self._verifier.examine(input_of(item, self._portable.limits)).result.model_dump()
        except TiltproofError as error:
            row = {"error": error.as_json()}
        except Exception as error:  # one capture must not end a million
            row = {
                "error": TiltproofError("failed", f"Judging failed with {type(error).__name__}.").as_json()
            }
        is_final = row.get("error", {}).get("code") not in PASSING
        return {"json": json.dumps(row | {"source": _named(item), "run_key": run_key if is_final else ""})}


def run_batch(
    source: str,
    output: Path,
    portable: PortableVerifier,
    *,
    address: str | None = None,
    jobs: int | None = None,
    rectified: bool = False,
    on_progress: Callable[[int, int], None] = lambda done, total: None,
) -> tuple[Counter[str], int]:
    """The verdicts of all its inputs, and how many of them this run had to judge."""
    portable.opened()  # a bad profile is refused here, and not by each worker in turn
    settings, items = digest(__version__, portable.model_dump_json()), items_of(source, rectified)
    keys = {_named(item): digest(settings, item) for item in items}
    with Ledger.open(output) as ledger:
        done = {row["source"]: row["run_key"] for row in ledger.rows()}
        tasks = [
            json.dumps([item, keys[name]]) for item in items if done.get(name := _named(item)) != keys[name]
        ]
        for count, line in enumerate(_judged(tasks, portable, address, jobs) if tasks else (), 1):
            ledger.add(line)
            on_progress(count, len(tasks))
        ledger.merge()
        verdicts = {row["source"]: row.get("verdict") or "error" for row in ledger.rows()}
    return Counter(verdicts[name] for name in keys), len(tasks)


def _judged(
    tasks: Sequence[str], portable: PortableVerifier, address: str | None, jobs: int | None
) -> Iterator[str]:
    with ray_session(address, jobs) as ray:
        for start in range(0, len(tasks), CLIPS_A_BLOCK * BLOCKS_A_WAVE):
            wave = [{"json": task} for task in tasks[start : start + CLIPS_A_BLOCK * BLOCKS_A_WAVE]]
            blocks = -(-len(wave) // CLIPS_A_BLOCK)
            workers = min(jobs or int(ray.cluster_resources().get("CPU", 1)), blocks)
            judged: Any = ray.data.from_items(wave, override_num_blocks=blocks).map(
                Judge,
                fn_constructor_args=[portable.model_dump_json()],
                compute=ray.data.ActorPoolStrategy(min_size=1, max_size=workers, initial_size=workers),
                num_cpus=1,
            )
            for batch in judged.iter_batches(batch_size=None, prefetch_batches=0):
                yield from batch["json"]


def _named(item: Item) -> str:
    """A file's name may hold bytes that are no text, which Parquet cannot store."""
    return item["source"].encode(errors="backslashreplace").decode()
