"""`train`: a profile from labelled datasets, read as `evaluate` reads them."""

from collections.abc import Callable, Sequence

from tiltproof.checks.method import Method, Trainer
from tiltproof.datasets.manifest import Entry
from tiltproof.engine.calibration import DEFAULT_FALSE_REJECT_RATE, require_rate
from tiltproof.engine.enrolment import default_methods
from tiltproof.engine.fitting import fit_methods
from tiltproof.engine.inputs import in_parallel
from tiltproof.engine.observation import Observation
from tiltproof.engine.panel import require_distinct
from tiltproof.engine.profile import LeftOut, Profile
from tiltproof.engine.training import Syllabus
from tiltproof.evaluation.folds import labelled
from tiltproof.evaluation.levelling import Levelling
from tiltproof.evaluation.observer import Observer
from tiltproof.media.limits import DEFAULT_LIMITS, Limits


def train(
    datasets: Sequence[Sequence[Entry]],
    methods: Sequence[Method],
    *,
    false_reject_rate: float = DEFAULT_FALSE_REJECT_RATE,
    limits: Limits = DEFAULT_LIMITS,
    on_note: Callable[[str], None] = lambda note: None,
    on_progress: Callable[[int, int], None] = lambda done, total: None,
) -> Profile:
    """The default checks are enrolled from the genuine captures, and `methods` are trained on them all.

    Example:
        train([read_dataset(Path("photos"))], find_methods(["pixel-wise"])).save("id.profile")
    """
    require_rate(false_reject_rate)
    require_distinct(methods)
    for method in methods:
        if isinstance(method, Trainer):
            method.prepare()
    everything = [*default_methods(), *methods]
    genuine, attacks = observed(datasets, everything, limits, on_note, on_progress)
    fit = fit_methods(genuine, everything, Syllabus(attacks))
    return fit.of(fit.scorers).profile(false_reject_rate)


def observed(
    datasets: Sequence[Sequence[Entry]],
    methods: Sequence[Method],
    limits: Limits = DEFAULT_LIMITS,
    on_note: Callable[[str], None] = lambda note: None,
    on_progress: Callable[[int, int], None] = lambda done, total: None,
) -> tuple[list[Observation | LeftOut], list[Observation]]:
    """The genuine captures, and the attacks that could be read."""
    entries = labelled(entry for listed in datasets for entry in listed)
    levelling = Levelling.of(datasets, limits)
    for note in levelling.notes():
        on_note(note)
    genuine, attacks = [], []
    outcomes = in_parallel(Observer(methods, levelling, limits, None).observe, entries)
    for done, (entry, outcome) in enumerate(zip(entries, outcomes, strict=True), 1):
        if not entry.is_attack:
            genuine.append(outcome)
        elif isinstance(outcome, Observation):
            attacks.append(outcome)
        else:
            on_note(str(outcome))
        on_progress(done, len(entries))
    return genuine, attacks
