"""Text edits in SIDTD: trained on half of the holders, and tested on the others, with compression made equal.
Then how often untouched cards are accused, by how many were enrolled.

python benchmarks/edits.py
"""

import numpy as np

from tiltproof import Verifier
from tiltproof.datasets.layouts import read_dataset
from tiltproof.datasets.outlines import data_root
from tiltproof.engine.calibration import DEFAULT_FALSE_REJECT_RATE
from tiltproof.engine.enrolment import default_methods
from tiltproof.engine.fitting import fit_methods
from tiltproof.evaluation.levelling import Levelling
from tiltproof.evaluation.observer import Observer
from tiltproof.evaluation.teaching import train
from tiltproof.media import Limits
from tiltproof.methods import find_methods
from tiltproof.metrics import measure

entries = read_dataset(data_root() / "sidtd")
learned, tested = ([entry for entry in entries if int(entry.holder[-2:]) % 2 == half] for half in (0, 1))
methods = find_methods(["pixel-wise"])
verifier = Verifier(train([learned], methods))
observer = Observer([*default_methods(), *methods], Levelling.of([entries], Limits()), Limits(), None)
results = [verifier.weigh(observer.observe(entry)).result for entry in tested]
is_attack = np.array([entry.is_attack for entry in tested])
for name in ("composite", "pixel-wise"):
    checks = [result.checks[name] for result in results]
    scores = np.array([check.score for check in checks], float)
    middles = [np.reshape(check.evidence["box"], (2, 2)).mean(axis=0) for check in checks]
    hits = sum(
        np.all((middle > np.subtract(entry.edited[:2], 0.01)) & (middle < np.add(entry.edited[2:], 0.01)))
        for entry, middle in zip(tested, middles, strict=True)
        if entry.is_attack
    )
    print(
        f"{name}: AUC {measure(is_attack, scores).auc:.1%}; flagged {(scores > 0.5)[is_attack].sum()} of "
        f"{is_attack.sum()} edits and {(scores > 0.5)[~is_attack].sum()} of {(~is_attack).sum()} untouched; "
        f"the box's middle is on the field in {hits}"
    )

untouched = [observer.observe(entry) for entry in entries if not entry.is_attack]
rng = np.random.default_rng(1)
for count in (5, 8, 12, 30):
    accused = []
    for _ in range(40):
        rng.shuffle(untouched)
        few = Verifier(fit_methods(untouched[:count], default_methods()).profile(DEFAULT_FALSE_REJECT_RATE))
        accused += [few.weigh(card).result.verdict == "attack" for card in untouched[count:]]
    print(f"{count} enrolled: {np.mean(accused):.1%} of the other untouched cards are called attacks")
