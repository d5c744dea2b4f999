"""Time to measure a million random scores, in Python and through the command."""

import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

from tiltproof.datasets.tables import write_table
from tiltproof.metrics import measure

SAMPLES = 1_000_000
SPECIES = 16
NON_RESPONSE_RATE = 0.01
RUNS = 3


def cpu_seconds() -> float:
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def median_seconds(work: Callable[[], object]) -> float:
    seconds = []
    for _ in range(RUNS):
        start = cpu_seconds()
        work()
        seconds.append(cpu_seconds() - start)
    return statistics.median(seconds)


def main() -> None:
    rng = np.random.default_rng(0)
    is_attack = rng.random(SAMPLES) < 0.5
    species = np.where(
        is_attack, np.char.add("species_", rng.integers(SPECIES, size=SAMPLES).astype(str)), ""
    )
    scores = np.where(rng.random(SAMPLES) < NON_RESPONSE_RATE, np.nan, rng.normal(2 * is_attack))
    print(
        f"measure():         {median_seconds(lambda: measure(is_attack, scores, species, threshold=1)):.2f} s"
    )

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "scores.csv")
        labels = np.where(is_attack, "attack", "bona_fide")
        write_table(
            path,
            ["label", "species", "score"],
            zip(labels.tolist(), species.tolist(), scores.tolist(), strict=True),
        )
        command = [Path(sys.executable).with_name("tiltproof"), "metrics", path, "--json", "--threshold=1"]
        seconds = median_seconds(lambda: subprocess.run(command, check=True, stdout=subprocess.DEVNULL))
        print(f"tiltproof metrics: {seconds:.2f} s for {path.stat().st_size / 1e6:.0f} MB")


if __name__ == "__main__":
    main()
