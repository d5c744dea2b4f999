"""The plots of an evaluation, as SVG text."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from tiltproof.datasets.species import GROUP_OF
from tiltproof.evaluation.outcomes import Evaluation, Run, Trial, by_fold, labels_of, scores_of
from tiltproof.metrics.curve import Curve, curve_of
from tiltproof.metrics.plots import det_svg, roc_bands_svg, scatter_svg

MSM = "msm"


def figures_of(evaluation: Evaluation) -> dict[str, str]:
    """By file name."""
    runs, trials, data = evaluation.calibrated_runs, evaluation.trials, evaluation.provenance
    pooled = {run.title: curve for run in runs for curve in _curves([trials], run)}
    if not pooled:
        return {}
    folds = by_fold(trials)
    banded = {run.title: curves for run in runs if (curves := list(_curves(folds, run)))}
    figures = {"det": det_svg(pooled, f"DET on {data}")}
    if banded:
        figures["roc"] = roc_bands_svg(banded, f"ROC on {data}")
    if msm := next((run for run in runs if run.method == MSM), None):
        figures[MSM] = _decision_space(folds[0], msm, data)
    return figures


def _curves(folds: Sequence[Sequence[Trial]], run: Run) -> Iterator[Curve]:
    for trials in folds:
        labels, scores = labels_of(trials), scores_of(trials, run)
        if len(set(labels[~np.isnan(scores)])) == 2:
            yield curve_of(labels, scores)


def _decision_space(fold: Sequence[Trial], run: Run, data: str) -> str:
    """Of one profile, since each has an embedding of its own."""
    places = defaultdict(list)
    for trial in sorted(fold, key=lambda trial: bool(trial.entry.is_attack)):
        outcome = trial.outcomes[run.title]
        if outcome.evidence and trial.entry.document_type == fold[0].entry.document_type:
            group = GROUP_OF.get(trial.species, "Other") if trial.species else "Genuine"
            evidence = outcome.evidence
            places[group].append(
                (evidence["spread"], evidence["reconstruction_error"], outcome.verdict == "attack")
            )
    title = f"MSM on {data}, fold {fold[0].fold}. A cross is refused."
    points = {group: np.array(rows) for group, rows in places.items()}
    return scatter_svg(points, title, "Cosine distance between frames", "Reconstruction error")
