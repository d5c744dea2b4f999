"""What a method is: it is fitted on samples and returns a scorer, which turns a card into raw scores."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, NamedTuple, Protocol, Self, runtime_checkable

from pydantic import JsonValue

from tiltproof.arrays import Array, Box
from tiltproof.document.card import TrackedCard

Scores = Mapping[str, float]  # one clip's raw scores, by measure code


@dataclass(frozen=True)
class Measure:
    """One raw score, higher for attacks. A check fails when any of its measures does."""

    check: str
    code: str  # the reason's code when it fails
    message: str
    ceiling: float = math.inf  # a score that no calibration may accept
    resolution: float = 1e-6  # smaller differences mean nothing, however alike the enrolled clips were
    floor: float = -math.inf  # a score that no calibration may refuse
    is_robust: bool = False  # whether no poor capture can fail it, so that a failure is never a `retry`
    needs_flashes: bool = False  # whether a genuine document fails it when the light raises too few flashes


class Remark(NamedTuple):
    code: str
    message: str


class Doubt(NamedTuple):
    """The capture may be why some measures fail. The message is advice for the holder."""

    code: str
    message: str
    excuses: Callable[[Measure], bool] = lambda measure: measure.needs_flashes


@dataclass(frozen=True)
class Finding:
    """What a scorer found for one check.

    With no scores the check did not run. A score of NaN asks for another capture. `note` says why.
    """

    check: str
    scores: Mapping[str, float] = field(default_factory=dict)  # by measure code
    evidence: Mapping[str, JsonValue] = field(default_factory=dict)
    pictures: Mapping[str, Array] = field(default_factory=dict)  # for the report; never stored
    note: Remark | None = None
    doubt: Doubt | None = None


def scores_of(findings: Sequence[Finding]) -> Scores:
    return {code: score for finding in findings for code, score in finding.scores.items()}


@dataclass(frozen=True)
class State:
    """All that a profile keeps of a scorer."""

    settings: Mapping[str, Any] = field(default_factory=dict)  # JSON
    arrays: Mapping[str, Array] = field(default_factory=dict)


class Scorer:
    """The base of every check. As it stands it learns nothing, and so is its own method."""

    name: ClassVar[str]
    version: ClassVar[int] = 1  # raise it whenever raw scores change: stored calibrations then stop applying
    measures: ClassVar[Sequence[Measure]]
    is_dense: ClassVar[bool] = False  # whether it wants the card at 15 frames a second, not 6
    sees_photos: ClassVar[bool] = False

    @classmethod
    def view(cls, card: TrackedCard) -> Any:
        """What the method needs of a card. Enrolment keeps one for each clip, so it should be small."""
        raise NotImplementedError

    @classmethod
    def fit(cls, views: Sequence[Any]) -> Self:
        """Learn from the views of genuine clips."""
        return cls()

    def score(self, view: Any) -> list[Finding]:
        raise NotImplementedError

    def state(self) -> State:
        return State()

    @classmethod
    def restore(cls, state: State) -> Self:
        """The inverse of `state`. Raises ValueError or KeyError if `state` is not one of this scorer's."""
        return cls()


class Method(Protocol):
    """Whatever enrolment can learn from. It is also a `Fitter` or a `Trainer`."""

    @property
    def name(self) -> str: ...

    def view(self, card: TrackedCard, /) -> Any: ...


@runtime_checkable
class Fitter(Method, Protocol):
    """Quick enough to fit once for each fold: a `Scorer` class itself, or an object that makes one."""

    def fit(self, views: Sequence[Any], /) -> Scorer: ...


@dataclass(frozen=True)
class Annotation:
    """What a dataset says of a capture."""

    is_attack: bool = False
    species: str | None = None
    edited: Box | None = None  # as fractions of the document
    is_support: bool = False  # one of the few captures of a new type


@dataclass(frozen=True)
class Lesson:
    """A trainer's views. No holder of `held_out` is in the others."""

    genuine: Sequence[Any]
    attacks: Sequence[Any]  # none, unless it learns from attacks
    held_out: Sequence[Any]
    fitted: Sequence[Scorer]  # the scorers of the fitters, the design among them
    shared: dict[str, Any]  # one for all trainers of an enrolment
    annotations: Sequence[Annotation] = ()  # of the genuine views, and then of the attacks


@runtime_checkable
class Trainer(Method, Protocol):
    """Trained once."""

    @property
    def learns_from_attacks(self) -> bool: ...

    def prepare(self) -> None: ...

    def train(self, lesson: Lesson, /) -> tuple[Scorer, list[Scores]]:
        """The scorer, and the scores of the held-out clips."""
