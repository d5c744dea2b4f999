"""`evaluate`: checks that the data can be used, says how, and runs the experiment."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import product
from math import inf
from pathlib import Path

from tiltproof.checks.method import Method, Trainer
from tiltproof.datasets.manifest import Entry
from tiltproof.datasets.splits import Split
from tiltproof.digests import code_digest, digest
from tiltproof.document.sampling import DENSE_FPS
from tiltproof.engine.calibration import DEFAULT_FALSE_REJECT_RATE, require_rate
from tiltproof.engine.enrolment import default_methods
from tiltproof.engine.inputs import DEFAULT_JOBS
from tiltproof.engine.panel import require_distinct
from tiltproof.engine.training import MIN_HELD_OUT
from tiltproof.errors import TiltproofError
from tiltproof.evaluation import paper
from tiltproof.evaluation.cache import entry_digest, method_digest
from tiltproof.evaluation.experiment import NOT_ENROLLED, Experiment
from tiltproof.evaluation.folds import Fold, folds_of, labelled
from tiltproof.evaluation.leaving_out import Unseen, folds_leaving_out
from tiltproof.evaluation.levelling import ALIKE, Levelling
from tiltproof.evaluation.observer import Observer
from tiltproof.evaluation.outcomes import Evaluation, Run, Trial
from tiltproof.evaluation.output import write_output
from tiltproof.media.limits import DEFAULT_LIMITS, Limits

DEFAULT, FUSION = "default", "fusion"


def evaluate(
    datasets: Sequence[Sequence[Entry]],
    output: Path,
    *,
    methods: Sequence[Method] = (),
    enrol_clips: Sequence[int] = (),
    false_reject_rates: Sequence[float] = (),
    artwork: Path | None = None,
    leave_out: Unseen | None = None,
    shots: int = 0,
    papers_splits: Mapping[str, Split] | None = None,
    limits: Limits = DEFAULT_LIMITS,
    jobs: int = DEFAULT_JOBS,
    on_note: Callable[[str], None] = lambda note: None,
    on_progress: Callable[[int, int], None] = lambda done, total: None,
) -> Evaluation:
    """Test the default method, each of `methods` alone, and all together. Write the results to `output`.

    With `papers_splits`, follow the protocol of Pouliquen et al.

    Example:
        evaluate([read_dataset(Path("clips"))], Path("results"))
    """
    require_distinct(methods)
    defaults = default_methods(artwork)
    members = {DEFAULT: defaults} | {method.name: [method] for method in methods}
    if len(methods) > 1:
        members[FUSION] = [*methods]
    if methods:
        members[f"{DEFAULT} + {list(members)[-1]}"] = [*defaults, *methods]
    runs = _runs(members, enrol_clips, false_reject_rates)

    if any(isinstance(m, Trainer) for m in methods) and min(enrol_clips, default=inf) < 2 * MIN_HELD_OUT:
        raise TiltproofError("usage", f"A trained method needs --enrol-clips of at least {2 * MIN_HELD_OUT}.")

    given = labelled(
        replace(e, source=e.source or f"dataset-{n}") for n, listed in enumerate(datasets, 1) for e in listed
    )
    entries = given if all(e.markup for e in given) else [replace(e, markup=None) for e in given]
    if shots and not leave_out:
        raise TiltproofError("usage", "--shots goes with --leave-out.")
    folds = folds_leaving_out(leave_out, entries, shots) if leave_out else folds_of(entries)
    _require_usable(entries, folds, methods, has_artwork=artwork is not None)
    if papers_splits:
        paper.require_papers_data(entries)
    for method in methods:
        if isinstance(method, Trainer):
            method.prepare()
    levelling = Levelling.of(datasets, limits)
    notes = [*_notes(datasets, given, folds, enrol_clips), *levelling.notes()]
    if (levelling.lowest_fps or DENSE_FPS) < DENSE_FPS / ALIKE and any(
        getattr(m, "is_dense", False) for m in methods
    ):
        notes.append(f"Spans are meant for {DENSE_FPS} fps, and these clips give {levelling.lowest_fps:g}.")
    notes += dict.fromkeys(f"Training: {m.settings}." for m in methods if hasattr(m, "settings"))
    notes += [f"Deviation: {deviation}" for deviation in paper.DEVIATIONS] * bool(papers_splits)
    for note in notes:
        on_note(note)

    done = 0

    def step(clips: int) -> None:
        nonlocal done
        done += clips
        on_progress(done, total)

    observer = Observer([*defaults, *methods], levelling, limits, output / "cache")
    code = (
        code_digest("media", "document", "checks", "engine", "training", "evaluation"),
        [*map(method_digest, methods)],
    )
    settings = digest(code, levelling, limits, artwork and entry_digest(Entry(artwork)))
    held_out = {name: split.val for name, split in (papers_splits or {}).items()}
    experiment = Experiment(runs, members, observer, settings, output / "cache", jobs, step, held_out)
    total = sum(len(experiment.enrolled(fold)) + len(fold.test) for fold in folds)
    trials = list(experiment.trials(folds))
    for note in [*experiment.refusals, *_failures(runs, trials)]:
        notes.append(note)
        on_note(note)
    evaluation = Evaluation(runs, trials, notes, follows_paper=bool(papers_splits))
    write_output(evaluation, observer, output)
    return evaluation


def _runs(
    methods: Mapping[str, Sequence[Method]], enrol_clips: Sequence[int], rates: Sequence[float]
) -> list[Run]:
    """A title names only the settings that were asked for."""
    for rate in rates:
        require_rate(rate)
    runs = []
    sizes: Sequence[int | None] = enrol_clips or [None]
    for method, size, rate in product(methods, sizes, rates or [DEFAULT_FALSE_REJECT_RATE]):
        parts = [method, *[f"{size} enrolled"] * bool(enrol_clips), *[f"{100 * rate:g}% asked"] * bool(rates)]
        runs.append(Run(method, size, rate, ", ".join(parts)))
    for (method, members), size in product(methods.items(), sizes):
        for percentile in getattr(members[0], "percentiles", ()) if len(members) == 1 else ():
            title = ", ".join([f"{method}@{percentile}", *[f"{size} enrolled"] * bool(enrol_clips)])
            runs.append(Run(method, size, DEFAULT_FALSE_REJECT_RATE, title, percentile))
    return list(dict.fromkeys(runs))


def _require_usable(
    entries: Sequence[Entry], folds: Sequence[Fold], methods: Sequence[Method], has_artwork: bool
) -> None:
    framings = {(entry.rectified, entry.region_only): entry for entry in entries}
    if len(framings) > 1:
        first, second, *_ = (entry.path for entry in framings.values())
        raise TiltproofError(
            "mixed_framing",
            f"{first} and {second} are not both whole scenes, both rectified or both crops. "
            "That could give the label away: evaluate them apart.",
        )
    for method in methods:
        if entries[0].region_only and getattr(method, "needs_whole_document", False):
            message = f"'{method.name}' needs whole documents, and the cropped release has only one region."
            raise TiltproofError("unusable_data", message)
    for fold, method in product(folds, methods):
        if isinstance(method, Trainer) and len({entry.holder for entry in fold.enrol}) < 2 * MIN_HELD_OUT:
            message = f"'{method.name}' needs {2 * MIN_HELD_OUT} genuine holders outside fold {fold.name}."
            raise TiltproofError("too_few_clips", message)
        if isinstance(method, Trainer) and method.learns_from_attacks and not fold.attacks:
            message = f"'{method.name}' learns from attacks, and there is none outside fold {fold.name}."
            raise TiltproofError("unusable_data", message)
    for fold in folds:
        if not fold.enrol and not has_artwork:
            kind = f" of type {fold.document_type}" if fold.document_type else ""
            raise TiltproofError(
                "too_few_clips",
                f"Fold {fold.name} has no genuine clip{kind} from another holder to enrol. "
                "Add some, or give --artwork.",
            )


def _notes(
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


def _failures(runs: Sequence[Run], trials: Sequence[Trial]) -> Iterator[str]:
    for run in runs:
        if count := sum(NOT_ENROLLED in trial.outcomes[run.title].reasons for trial in trials):
            yield f"{run.title}: no profile could be enrolled for {count} test clips. They count as retries."
    if count := sum(trial.outcomes[runs[0].title].unreadable for trial in trials):
        yield f"{count} test clips could not be read. They count as retries, and the score files say why."
