"""Three sites as real processes, beside training on all their photos at once.

python benchmarks/federated.py DATASET    Its fold `train` is dealt out to the sites, and the rest is tested.
"""

import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np

from tiltproof import Profile, Verifier
from tiltproof.checks.detectors.scorer import DETECTORS
from tiltproof.checks.detectors.snapshot import snapshot_of
from tiltproof.datasets.layouts import read_dataset
from tiltproof.datasets.tables import write_table
from tiltproof.evaluation.teaching import train
from tiltproof.methods import Settings, find_methods
from tiltproof.metrics import measure

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from servers import federation

METHOD, SITES, SEEDS = "two-branch", 3, range(4)


def pooled(learned, seed):
    return train([learned], find_methods([METHOD], Settings(seed=seed)))


def federated(learned, seed, drops_out=False):
    with (
        tempfile.TemporaryDirectory() as folder,
        federation(Path(folder), "--method", METHOD, "--seed", seed) as (coordinator, join),
    ):
        sites = [join(listed(Path(folder, f"{site}.csv"), learned[site::SITES])) for site in range(SITES)]
        for line in coordinator.stderr:
            if drops_out and line.startswith("Round 10 "):
                sites[0].kill()
        assert coordinator.wait() == 0
        return Profile.load(Path(folder, "pooled.profile"))


def listed(manifest, entries):
    rows = [
        [str(entry.path.resolve()), entry.species or "genuine", str(entry.rectified)] for entry in entries
    ]
    write_table(manifest, ["path", "species", "rectified"], rows)
    return manifest


def auc(profile, snapshots, tested):
    detector = DETECTORS[METHOD].restore(profile.states[METHOD])
    scores = [score for snapshot in snapshots for score in detector.score(snapshot)[0].scores.values()]
    return 100 * measure(np.array([entry.is_attack for entry in tested]), np.array(scores)).auc


if __name__ == "__main__":
    entries = read_dataset(Path(sys.argv[1]))
    learned = [entry for entry in entries if entry.fold == "train"]
    tested = [entry for entry in entries if entry.fold != "train"]
    snapshots = [snapshot_of(Verifier().examine(entry.input).card) for entry in tested]
    ways = {
        "Pooled": pooled,
        "Three sites": federated,
        "One killed halfway": partial(federated, drops_out=True),
    }
    for title, way in ways.items():
        aucs = np.array([auc(way(learned, seed), snapshots, tested) for seed in SEEDS])
        print(
            f"{title}: AUC {aucs.mean():.1f} ± {aucs.std(ddof=1):.1f}%, by seed {aucs.round(1)}", flush=True
        )
