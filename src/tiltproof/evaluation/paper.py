"""Pouliquen et al.'s protocol: what it requires, what they found, and where this run departs from theirs."""

from collections.abc import Sequence
from dataclasses import replace

from tiltproof.datasets.manifest import Entry
from tiltproof.datasets.species import GROUPS
from tiltproof.errors import TiltproofError
from tiltproof.evaluation.tables import Table

# Means over five folds, on the real MIDV-Holo and MIDV-DynAttack, from their Tables 1 and 2.
AUC_COLUMNS = [*GROUPS, "Mix"]
AUC = {
    "midv-holo-attacks": (93.4, 74.8, 77.2, 48.5, 8.8, 57.3),
    "wsl-attacks": (99.2, 98.4, 95.7, 74.8, 60.7, 84.1),
    "holoverif-attacks": (99.3, 94.3, 98.6, 79.2, 92.7, 94.4),
    "wsl": (98.7, 97.8, 95.2, 80.6, 61.6, 84.7),
    "holoverif": (52.9, 42.7, 80.9, 62.2, 73.1, 68.7),
    "msm": (94.8, 89.7, 93.5, 92.3, 85.6, 91.1),
    "span": (80.4, 84.5, 96.5, 96.9, 98.6, 93.4),
}
CALIBRATED_COLUMNS = ["F-score, Vanilla", "Specificity", *(f"Recall, {group}" for group in GROUPS)]
CALIBRATED = {
    "midv-holo-attacks": (84.8, 84.9, 85.0, 38.0, 72.4, 19.5, 3.1),
    "wsl-attacks": (95.8, 95.3, 96.3, 88.0, 79.3, 16.5, 4.2),
    "holoverif-attacks": (95.9, 94.2, 97.3, 67.0, 92.5, 35.0, 68.9),
    "msm@99": (None, 96.2, 72.0, 34.0, 60.7, 54.0, 58.4),
    "msm@95": (None, 92.6, 83.3, 56.0, 73.6, 71.0, 67.1),
    "span@99": (None, 99.0, 19.0, 24.0, 67.3, 49.5, 87.3),
    "span@95": (None, 94.6, 35.3, 44.0, 85.1, 81.5, 94.4),
}
DEVIATIONS = (
    "The markup places the card, and registration refines it. The canvas is 640 by 400, not 1123 by 709.",
    "Regions are resized to a square, and only the first 21 seconds of a clip are used.",
    "Every frame of a span reaches VideoMAE: the fifth is given twice.",
    "Photometric augmentation is the same for both classes, and adds noise. Silhouettes are procedural.",
    "A genuine span with no flash is Non-Valid, and WSL's pictures also get glare and another white balance.",
    "MSM sees each span less its mean, weighs spans by their change, and fits its Gaussian to logarithms.",
    "HoloVerif's classes are balanced, and a distorted frame of either class is Non-Valid.",
    "WSL's attack negatives come from any other attack clip.",
    "Training keeps the last weights, where the authors keep the best on validation, and never stops early.",
    "The baselines' thresholds come from genuine validation clips, not from the best F-score.",
    "The colour baseline's search uses the training clips alone.",
    "MSM's validation clips are each scored by a Gaussian of the others.",
    "Genuine clips that enrolment finds unusable are not trained on, and a poor test clip is a retry.",
    "The reference code's defects, which docs/methods.md lists, are not reproduced.",
)


def require_papers_data(entries: Sequence[Entry]) -> None:
    for entry in entries:
        if entry.simulated:
            raise TiltproofError("unusable_data", "The paper's protocol is for its own real datasets.")
        if not (entry.markup or entry.rectified):
            message = f"The paper's protocol takes the corners from markup, and {entry.path} has none."
            raise TiltproofError("unusable_data", message)


def beside_published(table: Table) -> Table:
    """`table` with the published figures under each row that has any."""
    columns, figures = (AUC_COLUMNS, AUC) if "Mix" in table.header else (CALIBRATED_COLUMNS, CALIBRATED)
    rows = []
    for row in table.rows:
        rows.append(row)
        if row[0] in figures:
            published = dict(zip(columns, figures[row[0]], strict=True))
            rows.append(
                [f"{row[0]}, as published", *(str(published.get(name) or "-") for name in table.header[1:])]
            )
    return replace(table, rows=rows)
