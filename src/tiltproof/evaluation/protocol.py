"""`evaluate`: from datasets and methods to a report."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import product
from pathlib import Path

from tiltproof.checks.method import Method, Trainer
from tiltproof.datasets.manifest import Entry
from tiltproof.datasets.splits import Split
from tiltproof.digests import code_digest, digest
from tiltproof.engine.calibration import DEFAULT_FALSE_REJECT_RATE, require_rate
from tiltproof.engine.enrolment import default_methods
from tiltproof.engine.inputs import DEFAULT_JOBS
from tiltproof.engine.panel import require_distinct
from tiltproof.errors import TiltproofError
from tiltproof.evaluation import paper
from tiltproof.evaluation.cache import entry_digest, method_digest
from tiltproof.evaluation.experiment import Experiment
from tiltproof.evaluation.folds import folds_of, labelled
from tiltproof.evaluation.leaving_out import Unseen, folds_leaving_out
from tiltproof.evaluation.levelling import Levelling
from tiltproof.evaluation.notes import notes_on_data, notes_on_failures, notes_on_methods
from tiltproof.evaluation.observer import Observer
from tiltproof.evaluation.outcomes import Evaluation, Run
from tiltproof.evaluation.output import write_output
from tiltproof.evaluation.requirements import require_enough_to_learn, require_one_framing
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
    members = _members(defaults, methods)
    runs = _runs(members, enrol_clips, false_reject_rates)

    given = labelled(
        replace(e, source=e.source or f"dataset-{n}") for n, listed in enumerate(datasets, 1) for e in listed
    )
    entries = given if all(e.markup for e in given) else [replace(e, markup=None) for e in given]
    if shots and not leave_out:
        raise TiltproofError("usage", "--shots goes with --leave-out.")
    folds = folds_leaving_out(leave_out, entries, shots) if leave_out else folds_of(entries)
    require_one_framing(entries, methods)
    require_enough_to_learn(folds, methods, min(enrol_clips, default=None), has_artwork=artwork is not None)
    if papers_splits:
        paper.require_papers_data(entries)
    for method in methods:
        if isinstance(method, Trainer):
            method.prepare()
    levelling = Levelling.of(datasets, limits)
    notes = [*notes_on_data(datasets, given, folds, enrol_clips), *levelling.notes()]
    notes += notes_on_methods(methods, levelling)
    notes += [f"Deviation: {deviation}" for deviation in paper.DEVIATIONS] * bool(papers_splits)
    for note in notes:
        on_note(note)

    done = 0

    def step(clips: int) -> None:
        nonlocal done
        done += clips
        on_progress(done, total)

    observer = Observer([*defaults, *methods], levelling, limits, output / "cache")
    code = code_digest("media", "document", "checks", "engine", "datasets", "training", "evaluation")
    settings = digest(
        code, [*map(method_digest, methods)], levelling, limits, artwork and entry_digest(Entry(artwork))
    )
    held_out = {name: split.val for name, split in (papers_splits or {}).items()}
    experiment = Experiment(runs, members, observer, settings, output / "cache", jobs, step, held_out)
    total = sum(len(experiment.enrolled(fold)) + len(fold.test) for fold in folds)
    trials = list(experiment.trials(folds))
    for note in [*experiment.refusals, *notes_on_failures(runs, trials)]:
        notes.append(note)
        on_note(note)
    evaluation = Evaluation(runs, trials, notes, follows_paper=bool(papers_splits))
    write_output(evaluation, observer, output)
    return evaluation


def _members(defaults: Sequence[Method], methods: Sequence[Method]) -> dict[str, Sequence[Method]]:
    """What is tested, by the name that the tables give it."""
    members = {DEFAULT: defaults} | {method.name: [method] for method in methods}
    if len(methods) > 1:
        members[FUSION] = [*methods]
    if methods:
        members[f"{DEFAULT} + {list(members)[-1]}"] = [*defaults, *methods]
    return members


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
