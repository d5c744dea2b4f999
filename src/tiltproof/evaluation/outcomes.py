"""What an evaluation asks, and what it finds."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from pydantic import Field

from tiltproof.arrays import Array
from tiltproof.datasets.manifest import Entry
from tiltproof.engine.result import Frozen, Verdict
from tiltproof.metrics.samples import UNNAMED_SPECIES

LIMIT = 0.5  # the score above which a check fails
NOT_ENROLLED = "not_enrolled"  # the reason for a clip whose fold gave no profile


class Run(NamedTuple):
    """One row of the tables."""

    method: str
    enrol_clips: int | None  # at most; None takes all
    false_reject_rate: float
    title: str
    percentile: int | None = None  # of genuine scores, as the limit in place of the calibrator's


class Cost(Frozen):
    training_s: float  # of the profile that judged the clip
    tracking_s: float
    scoring_s: float


class Outcome(Frozen):
    verdict: Verdict
    score: float | None
    reasons: list[str]  # codes
    raw: dict[str, float]  # each measure before calibration
    unreadable: bool = False
    failed: list[str] = Field(default_factory=list)  # checks
    unfiltered_score: float | None = None  # what it would be if no capture were too poor to judge
    is_flawed: bool = False
    evidence: dict[str, float] = Field(default_factory=dict)  # of a method that runs alone
    cost: Cost | None = None  # if a method was trained


@dataclass(frozen=True)
class Trial:
    entry: Entry
    fold: str
    outcomes: dict[str, Outcome]  # by the title of the run

    @property
    def species(self) -> str | None:
        return (self.entry.species or UNNAMED_SPECIES) if self.entry.is_attack else None


def labels_of(trials: Sequence[Trial]) -> Array:
    return np.array([trial.entry.is_attack for trial in trials], bool)


def scores_of(trials: Sequence[Trial], run: Run) -> Array:
    """NaN for a retry."""
    return np.array([trial.outcomes[run.title].score for trial in trials], float)


def by_fold(trials: Sequence[Trial]) -> list[list[Trial]]:
    return [[trial for trial in trials if trial.fold == name] for name in sorted({t.fold for t in trials})]


@dataclass(frozen=True)
class Evaluation:
    runs: Sequence[Run]
    trials: Sequence[Trial]
    notes: Sequence[str]  # what a reader must know about how the data was used
    follows_paper: bool = False

    @property
    def calibrated_runs(self) -> list[Run]:
        """A run at a percentile differs from one of these in its limit alone, so most tables skip it."""
        return [run for run in self.runs if run.percentile is None]

    @property
    def provenance(self) -> str:
        simulated = {trial.entry.simulated for trial in self.trials}
        if len(simulated) > 1:
            return "real and simulated data"
        return "simulated data" if True in simulated else "real data (not marked as simulated)"
