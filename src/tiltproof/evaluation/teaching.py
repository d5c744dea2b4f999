"""`train`: a profile from labelled datasets, read as `evaluate` reads them."""

from collections.abc import Callable, Sequence

from tiltproof.checks.method import Method, Trainer
from tiltproof.datasets.manifest import Entry
from tiltproof.engine.calibration import DEFAULT_FALSE_REJECT_RATE, require_rate
from tiltproof.engine.enrolment import default_methods
from tiltproof.engine.fitting import fit_methods
from tiltproof.engine.panel import require_distinct
from tiltproof.engine.profile import Profile
from tiltproof.engine.training import Syllabus
from tiltproof.evaluation.observer import observed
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
