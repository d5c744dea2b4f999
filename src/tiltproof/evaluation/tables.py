"""The tables of an evaluation, as text. The first two have the layout of Pouliquen et al.'s."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from tiltproof.datasets.species import GROUP_OF, GROUPS
from tiltproof.engine.result import Verdict
from tiltproof.evaluation.outcomes import LIMIT, Evaluation, Run, Trial, by_fold, labels_of, scores_of
from tiltproof.metrics import Estimate, Metrics, measure
from tiltproof.metrics.result import percent

VERDICTS: tuple[Verdict, ...] = ("genuine", "unverified", "retry", "attack")
ISO_FIGURES = {
    "apcer": "APCER (worst species)",
    "bpcer": "BPCER",
    "apnrr": "Attacks retried (pooled)",
    "bpnrr": "Genuine retried",
    "eer": "EER (pooled)",
    "bpcer20": "BPCER20 (worst species)",
    "av_rank": "AV-Rank (worst species)",
}


@dataclass(frozen=True)
class Table:
    title: str
    note: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]


def metrics_of(trials: Sequence[Trial], run: Run) -> Metrics:
    species = [trial.species for trial in trials]
    return measure(labels_of(trials), scores_of(trials, run), species, threshold=LIMIT)


def auc_table(evaluation: Evaluation, *, with_refusals: bool = False) -> Table:
    def auc(metrics: Metrics) -> float | None:
        return (metrics.with_refusals if with_refusals else metrics).auc

    groups = _groups(evaluation.trials) | {"Mix": evaluation.trials}
    rows = [
        [run.title, *(_over_folds(t, run, auc) for t in groups.values())]
        for run in evaluation.calibrated_runs
    ]
    retries = "counted as refusals" if with_refusals else "left out"
    return Table(
        f"Table 1. AUC on {evaluation.provenance}, retries {retries}",
        "Percent. With several folds, their mean and standard deviation. Mix pools every attack. "
        "Methods differ in their retries, so compare both versions of this table.",
        ["Method", *groups],
        [["Genuine + attack clips", *map(_sizes, groups.values())], *rows],
    )


def calibrated_table(evaluation: Evaluation) -> Table:
    def passed(name: str) -> Callable[[Metrics], float | None]:
        return lambda metrics: _complement(getattr(metrics.with_refusals.pooled, name))

    groups = _groups(evaluation.trials)
    first, first_trials = next(iter(groups.items()), ("no attacks", evaluation.trials))
    rows = [
        [
            run.title,
            _over_folds(first_trials, run, lambda metrics: metrics.with_refusals.f_score),
            _over_folds(evaluation.trials, run, passed("bpcer")),
            *(_over_folds(trials, run, passed("apcer")) for trials in groups.values()),
        ]
        for run in evaluation.runs
    ]
    return Table(
        f"Table 2. At the threshold set on genuine clips alone, on {evaluation.provenance}",
        "Percent. Specificity is the share of genuine clips accepted, and recall that of attacks refused. "
        "A retry is a refusal.",
        ["Method", f"F-score, {first}", "Specificity", *(f"Recall, {name}" for name in groups)],
        rows,
    )


def cost_table(evaluation: Evaluation) -> Table:
    rows = []
    for run in evaluation.calibrated_runs:
        costs = [cost for trial in evaluation.trials if (cost := trial.outcomes[run.title].cost)]
        if costs:
            medians = np.median([(c.training_s, c.tracking_s, c.scoring_s) for c in costs], axis=0)
            rows.append([run.title, f"{medians[0]:.0f}", f"{medians[1]:.2f}", f"{medians[2]:.2f}"])
    return Table(
        f"Median seconds on {evaluation.provenance}",
        "Wall time, beside the other jobs. Shared work, such as training WSL for MSM, is charged to "
        "the first that needs it. Cached or resumed work counts only for what was left.",
        ["Method", "Training, a fold", "Tracking and views, a clip", "Scoring, a clip"],
        rows,
    )


def iso_table(evaluation: Evaluation) -> Table:
    rows = []
    for run in evaluation.runs:
        details = metrics_of(evaluation.trials, run).details
        rows.append([run.title, *(_with_interval(details.get(name)) for name in ISO_FIGURES)])
    return Table(
        f"ISO/IEC 30107-3 figures on {evaluation.provenance}",
        "Percent, with 95% intervals, over all folds together. Error rates leave retries out.",
        ["Method", *ISO_FIGURES.values()],
        rows,
    )


def species_table(evaluation: Evaluation, run: Run) -> Table:
    by_species = metrics_of(evaluation.trials, run).species
    counts = Counter((trial.species, trial.outcomes[run.title].verdict) for trial in evaluation.trials)
    verdicts = [verdict for verdict in VERDICTS if any(verdict == found for _, found in counts)]
    rows = [["genuine", "", *(str(counts[None, verdict]) for verdict in verdicts), ""]]
    order = list(GROUP_OF)
    for name in sorted(by_species, key=lambda name: order.index(name) if name in order else len(order)):
        cells = (str(counts[name, verdict]) for verdict in verdicts)
        rows.append([name, GROUP_OF.get(name, ""), *cells, percent(by_species[name].auc)])
    title = f"Verdicts of {run.title} on {evaluation.provenance}"
    return Table(title, "", ["Species", "Group", *(f"Called {verdict}" for verdict in verdicts), "AUC"], rows)


def confusion_table(evaluation: Evaluation, run: Run) -> Table:
    counts = Counter(
        (t.species, check) for t in evaluation.trials for check in t.outcomes[run.title].failed or ["none"]
    )
    checks = sorted({check for _, check in counts}, key=lambda check: (check == "none", check))
    rows = [
        [species or "genuine", *(str(counts[species, check]) for check in checks)]
        for species in sorted({species for species, _ in counts}, key=lambda species: species or "")
    ]
    title = f"Which checks of {run.title} failed, on {evaluation.provenance}"
    return Table(title, "A capture may fail several.", ["Species", *checks], rows)


def quality_table(evaluation: Evaluation) -> Table:
    def cells(trials: Sequence[Trial], run: Run) -> list[str]:
        scores = np.array([trial.outcomes[run.title].unfiltered_score for trial in trials], float)
        figures = measure(labels_of(trials), scores)
        return [str(np.isfinite(scores).sum()), percent(figures.auc), percent(figures.eer)]

    rows = []
    for run in evaluation.calibrated_runs:
        flawless = [trial for trial in evaluation.trials if not trial.outcomes[run.title].is_flawed]
        rows.append([run.title, *cells(evaluation.trials, run), *cells(flawless, run)])
    return Table(
        f"The quality filter's effect, on {evaluation.provenance}",
        "Percent, over all folds together: on every capture that gave a score, and on those with no flaw.",
        ["Method", "Scored", "AUC", "EER", "Flawless", "AUC", "EER"],
        rows,
    )


def condition_table(evaluation: Evaluation, run: Run) -> Table:
    counts = Counter(
        (trial.entry.condition or "not stated", trial.entry.is_attack, trial.outcomes[run.title].verdict)
        for trial in evaluation.trials
    )
    verdicts = [verdict for verdict in VERDICTS if any(key[2] == verdict for key in counts)]
    rows = [
        [name, "attack" if is_attack else "genuine", *(str(counts[name, is_attack, v]) for v in verdicts)]
        for name, is_attack in sorted({key[:2] for key in counts})
    ]
    title = f"Verdicts of {run.title} by condition, on {evaluation.provenance}"
    return Table(title, "", ["Condition", "Clips", *(f"Called {verdict}" for verdict in verdicts)], rows)


def _groups(trials: Sequence[Trial]) -> dict[str, Sequence[Trial]]:
    """Each group of attacks, with all the genuine clips. With no known group, each species is one."""
    species = sorted({trial.species for trial in trials if trial.species})
    group_of = {name: GROUP_OF.get(name, "Other") for name in species}
    if set(group_of.values()) == {"Other"}:
        group_of = {name: name for name in species}
    names = [name for name in dict.fromkeys([*GROUPS, *group_of.values()]) if name in group_of.values()]
    return {name: [t for t in trials if not t.species or group_of[t.species] == name] for name in names}


def _over_folds(trials: Sequence[Trial], run: Run, figure: Callable[[Metrics], float | None]) -> str:
    values = [value for fold in by_fold(trials) if (value := figure(metrics_of(fold, run))) is not None]
    if len(values) < 2:
        return percent(values[0] if values else None)
    return f"{100 * np.mean(values):.1f} ± {100 * np.std(values, ddof=1):.1f}"


def _sizes(trials: Iterable[Trial]) -> str:
    counts = Counter(trial.entry.is_attack for trial in trials)
    return f"{counts[False]} + {counts[True]}"


def _complement(share: float | None) -> float | None:
    return None if share is None else 1 - share


def _with_interval(estimate: Estimate | None) -> str:
    if estimate is None:
        return "-"
    return f"{percent(estimate.value)} ({' to '.join(map(percent, estimate.interval))})"
