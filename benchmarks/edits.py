"""Text edits in SIDTD: trained on half of the holders, and tested on the others, with compression made equal.

python benchmarks/edits.py
"""

import numpy as np

from tiltproof import Verifier
from tiltproof.datasets.layouts import read_dataset
from tiltproof.datasets.outlines import data_root
from tiltproof.engine.enrolment import default_methods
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
