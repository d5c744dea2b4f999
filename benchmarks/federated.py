"""Three sites as real processes, beside training on all their photos at once.

python benchmarks/federated.py DATASET    Its fold `train` is dealt out to the sites, and the rest is tested.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np

from tiltproof import Profile, Verifier
from tiltproof.datasets.layouts import read_dataset
from tiltproof.datasets.tables import write_table
from tiltproof.evaluation.teaching import train
from tiltproof.methods import find_methods
from tiltproof.metrics import measure

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from servers import federation

METHOD, SITES = "two-branch", 3


def federated(folder, learned, drops_out):
    for site in range(SITES):
        rows = [
            [str(e.path.resolve()), e.species or "genuine", str(e.rectified)] for e in learned[site::SITES]
        ]
        write_table(folder / f"{site}.csv", ["path", "species", "rectified"], rows)
    with federation(folder, "--method", METHOD) as (coordinator, join):
        sites = [join(folder / f"{site}.csv") for site in range(SITES)]
        for line in coordinator.stderr:
            if drops_out and line.startswith("Round 10 "):
                sites[0].kill()
        assert coordinator.wait() == 0
    return Profile.load(folder / "pooled.profile")


def report(title, profile, tested):
    examinations = map(Verifier(profile).examine, (entry.input for entry in tested))
    scores = [
        next(s for f in e.findings if f.check == METHOD for s in f.scores.values()) for e in examinations
    ]
    print(
        f"{title}: AUC {measure(np.array([e.is_attack for e in tested]), np.array(scores)).auc:.1%}",
        flush=True,
    )


if __name__ == "__main__":
    entries = read_dataset(Path(sys.argv[1]))
    learned, tested = (
        [e for e in entries if (e.fold == "train") == is_learned] for is_learned in (True, False)
    )
    report("Pooled", train([learned], find_methods([METHOD])), tested)
    for title, drops_out in (("Three sites", False), ("One killed halfway", True)):
        with tempfile.TemporaryDirectory() as name:
            report(title, federated(Path(name), learned, drops_out), tested)
