"""Enrolment: from genuine clips to a calibrated profile."""

from collections.abc import Callable, Iterator, Sequence

from tiltproof.checks.continuity import Continuity
from tiltproof.checks.forensics.composite import Composite
from tiltproof.checks.forensics.reprint import Reprint
from tiltproof.checks.forensics.screen import Screen
from tiltproof.checks.hologram.learning import DesignLearner, read_artwork
from tiltproof.checks.hologram.liveness import Liveness
from tiltproof.checks.look import Look
from tiltproof.checks.method import Method, Trainer
from tiltproof.engine.calibration import DEFAULT_FALSE_REJECT_RATE, require_rate
from tiltproof.engine.fitting import fit_methods
from tiltproof.engine.inputs import Inputs, expanded, in_parallel
from tiltproof.engine.lightening import lightened, reading_order
from tiltproof.engine.observation import Input, Observation, applies, observe
from tiltproof.engine.panel import require_distinct
from tiltproof.engine.profile import LeftOut, Profile
from tiltproof.engine.training import MIN_HOLDERS, Syllabus
from tiltproof.errors import TiltproofError
from tiltproof.media import Limits, Source
from tiltproof.media.limits import DEFAULT_LIMITS
from tiltproof.media.source import name_of


def enroll(
    clips: Inputs = (),
    *,
    artwork: Source | None = None,
    false_reject_rate: float = DEFAULT_FALSE_REJECT_RATE,
    no_hologram: bool = False,
    methods: Sequence[Method] = (),
    attacks: Inputs = (),
    frames_fps: float | None = None,
    rectified: bool = False,
    limits: Limits = DEFAULT_LIMITS,
    on_progress: Callable[[int, int], None] = lambda done, total: None,
) -> Profile:
    """Learn one side of one type of document from genuine clips, from its hologram's artwork, or from both.

    `attacks` serve only the methods that learn from them.

    Example:
        enroll(["genuine-clips/"]).save("utopia-id.profile")
    """
    inputs = expanded(clips, frames_fps, rectified)
    require_rate(false_reject_rate)
    require_distinct(methods)
    if artwork is not None and no_hologram:
        raise TiltproofError("usage", "Artwork of a hologram does not go with --no-hologram.")
    if not inputs and artwork is None:
        raise TiltproofError(
            "usage", "There is nothing to enrol: give genuine clips, or the hologram's artwork."
        )
    all_methods = [*default_methods(artwork, no_hologram=no_hologram), *methods]

    trainers = [method for method in methods if isinstance(method, Trainer)]
    if no_hologram and (of_holograms := [t.name for t in trainers if not applies(t, is_photo=True)]):
        raise TiltproofError("usage", f"'{of_holograms[0]}' does not go with --no-hologram.")
    needy = [trainer.name for trainer in trainers if trainer.learns_from_attacks]
    hostile = expanded(attacks, frames_fps, rectified) if needy else []
    if needy and not hostile:
        raise TiltproofError("usage", f"'{needy[0]}' learns from attacks. List some in a manifest.")
    if trainers and len(inputs) < MIN_HOLDERS:
        raise TiltproofError("too_few_clips", f"'{trainers[0].name}' takes at least {MIN_HOLDERS} clips.")
    for trainer in trainers:
        trainer.prepare()

    def read(given: Input) -> Observation | LeftOut:
        try:
            return observe(given, all_methods, limits)[0]
        except TiltproofError as error:
            if error.code == "not_found":  # a mistyped path must not pass for a smaller enrolment
                raise TiltproofError("not_found", f"{name_of(given.source)} does not exist.") from error
            return LeftOut.unreadable(name_of(given.source), error)

    def read_all(some: Sequence[Input], done: int) -> Iterator[Observation | LeftOut]:
        for count, outcome in enumerate(in_parallel(read, some), done + 1):
            on_progress(count, len(inputs) + len(hostile))
            yield outcome

    order = reading_order(inputs, limits)
    shuffled = lightened(read_all([inputs[index] for index in order], 0), all_methods)
    outcomes = dict(zip(order, shuffled, strict=True))
    syllabus = Syllabus([clip for clip in read_all(hostile, len(inputs)) if isinstance(clip, Observation)])
    fit = fit_methods([outcomes[index] for index in range(len(inputs))], all_methods, syllabus)
    return fit.of(fit.scorers).profile(false_reject_rate)


def default_methods(artwork: Source | None = None, *, no_hologram: bool = False) -> list[Method]:
    for_any_type: list[Method] = [Continuity, Screen, Reprint, Composite, Look]
    if no_hologram:
        return for_any_type
    return [Liveness, DesignLearner(None if artwork is None else read_artwork(artwork)), *for_any_type]
