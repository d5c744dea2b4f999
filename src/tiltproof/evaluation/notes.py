"""What the reader of an evaluation must know about how the data was used."""

from collections.abc import Iterator, Sequence

from tiltproof.checks.method import Method
from tiltproof.datasets.manifest import Entry
from tiltproof.document.sampling import DENSE_FPS
from tiltproof.evaluation.folds import Fold
from tiltproof.evaluation.levelling import ALIKE, Levelling
from tiltproof.evaluation.outcomes import NOT_ENROLLED, Run, Trial


def notes_on_data(
    datasets: Sequence[Sequence[Entry]], entries: Sequence[Entry], folds: Sequence[Fold], sizes: Sequence[int]
) -> Iterator[str]:
    if unnamed := sum(entry.holder is None for listed in datasets for entry in listed):
        yield f"{unnamed} clips name no holder, so each counts as another person's."
    if entries[0].region_only:
        yield "The clips show only one region of the document, so the portrait check cannot run."
    if all(entry.markup for entry in entries):
        yield "The document's corners come from the markup."
    elif any(entry.markup for entry in entries):
        yield "Only some clips have markup, so the document is searched for in all."
    if sizes and (fewest := min(len(fold.enrol) for fold in folds)) < max(sizes):
        yield f"A fold has only {fewest} genuine clips to enrol, where {max(sizes)} were asked for."


def notes_on_methods(methods: Sequence[Method], levelling: Levelling) -> Iterator[str]:
    fps = levelling.lowest_fps or DENSE_FPS
    if fps < DENSE_FPS / ALIKE and any(getattr(method, "is_dense", False) for method in methods):
        yield f"Spans are meant for {DENSE_FPS} fps, and these clips give {fps:g}."
    yield from dict.fromkeys(f"Training: {m.settings}." for m in methods if hasattr(m, "settings"))


def notes_on_failures(runs: Sequence[Run], trials: Sequence[Trial]) -> Iterator[str]:
    for run in runs:
        if count := sum(NOT_ENROLLED in trial.outcomes[run.title].reasons for trial in trials):
            yield f"{run.title}: no profile could be enrolled for {count} test clips. They count as retries."
    if count := sum(trial.outcomes[runs[0].title].unreadable for trial in trials):
        yield f"{count} test clips could not be read. They count as retries, and the score files say why."
