"""`batch`: what is missing from the output is judged, and added to it."""

from collections import Counter
from collections.abc import Callable
from pathlib import Path

from tiltproof import __version__
from tiltproof.batch.archive import items_of, source_of
from tiltproof.batch.judging import Brief, judged
from tiltproof.batch.ledger import Ledger
from tiltproof.digests import digest
from tiltproof.portable import PortableVerifier

TRANSIENT = ("unavailable", "not_found", "failed")  # errors that a rerun tries again


def run_batch(
    source: str,
    output: Path,
    portable: PortableVerifier,
    *,
    timeout_s: float,
    address: str | None = None,
    jobs: int | None = None,
    rectified: bool = False,
    on_progress: Callable[[int, int], None] = lambda done, total: None,
) -> tuple[Counter[str], int]:
    """The verdicts of all its inputs, and how many of them this run had to judge."""
    portable.opened()  # a bad profile is refused here, and not by each worker in turn
    packed, items = portable.model_dump_json(), items_of(source, rectified)
    settings = digest(__version__, packed)
    keys = {source_of(item): digest(settings, item) for item in items}
    with Ledger.open(output) as ledger:
        done = {name for name, entry in ledger.entries.items() if entry.run_key == keys.get(name)}
        missing = [item for item in items if source_of(item) not in done]
        rows = judged(missing, Brief(packed, timeout_s), address, jobs) if missing else ()
        for count, row in enumerate(rows, 1):
            is_final = row.get("error", {}).get("code") not in TRANSIENT
            ledger.add(row | {"run_key": keys[row["source"]] if is_final else ""})
            on_progress(count, len(missing))
        ledger.merge()
    return Counter(ledger.entries[name].verdict for name in keys), len(missing)
