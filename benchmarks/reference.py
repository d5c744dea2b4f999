"""Writes the shipped genuine distributions, from the score files of `tiltproof evaluate`.

python benchmarks/reference.py SCORES... > src/tiltproof/engine/reference.json
"""

import csv
import sys
from pathlib import Path

import numpy as np

from tiltproof.engine.calibration import TAIL_SHARE, Norm, Reference
from tiltproof.engine.panel import BUILT_IN

# Real cameras, and profiles of one clip or a drawing, scatter more than the simulator's evaluations do.
WIDENING = 1.5


def main(paths: list[Path]) -> None:
    rows = [row for path in paths for row in csv.DictReader(path.read_text().splitlines())]
    genuine = [row for row in rows if row["label"] == "bona_fide" and row["score"]]
    norms, standard_scores = {}, []
    for scorer in BUILT_IN:
        for measure in (measure for measure in scorer.measures if np.isinf(measure.floor)):
            raw = np.array([row[f"raw_{measure.code}"] or np.nan for row in genuine], float)
            centre, spread = np.nanmean(raw), max(np.nanstd(raw), measure.resolution)
            standard_scores.append((raw - centre) / spread)
            norms[measure.code] = Norm(
                centre=round(centre, 3), spread=round(WIDENING * spread, 3), scorer_version=scorer.version
            )
    maxima = np.nanmax(standard_scores, axis=0)
    start = np.quantile(maxima, 1 - TAIL_SHARE)
    scale = np.mean(maxima[maxima > start] - start)
    print(
        Reference(norms=norms, tail_start=round(start, 2), tail_scale=round(scale, 2)).model_dump_json(
            indent=1
        )
    )


if __name__ == "__main__":
    main([Path(argument) for argument in sys.argv[1:]])
