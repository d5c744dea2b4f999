"""What the published methods' scorers share: a region, a few numbers, and any ONNX networks."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Annotated, ClassVar, Self

import numpy as np
from pydantic import BaseModel, Field

from tiltproof.arrays import Array, Box
from tiltproof.checks.method import Finding, Measure, Scorer, State
from tiltproof.checks.published.film import Film, film_of
from tiltproof.document.card import TrackedCard
from tiltproof.onnx_sessions import open_session, run_in_batches

BATCH = 16  # views at a time, which bounds memory

_session = lru_cache(maxsize=16)(open_session)
_Share = Annotated[float, Field(ge=0, le=1)]


def rejection_code(method: str) -> str:
    return "rejected_by_" + method.replace("-", "_").replace("+", "_")


class _Stored(BaseModel):
    region: tuple[_Share, _Share, _Share, _Share]
    side_px: Annotated[int, Field(ge=16, le=512)]
    numbers: list[float]


@dataclass(frozen=True, eq=False)
class Published(Scorer):
    region: Box
    side_px: int
    networks: Mapping[str, bytes] = field(default_factory=dict)
    numbers: tuple[float, ...] = ()

    is_dense = True
    message: ClassVar[str]

    def __init_subclass__(cls) -> None:
        code = rejection_code(cls.name)
        cls.measures = (Measure(cls.name, code, cls.message, resolution=1e-3, needs_flashes=True),)

    @classmethod
    def view(cls, card: TrackedCard) -> Film:
        return card.view(film_of)

    def judged(self, frames: Array, times_s: Array) -> tuple[float, dict[str, float]]:
        """The raw score and the evidence, from the region's frames and their times."""
        raise NotImplementedError

    def score(self, view: Film) -> list[Finding]:
        raw, evidence = self.judged(view.frames(self.region, self.side_px), view.times_s)
        return [Finding(self.name, {self.measures[0].code: raw}, evidence)]

    def run(self, network: str, views: Array) -> Array:
        return run_in_batches(_session(self.networks[network]), views, BATCH)

    def state(self) -> State:
        settings = {"region": self.region, "side_px": self.side_px, "numbers": self.numbers}
        arrays = {f"{name}.onnx": np.frombuffer(model, np.uint8) for name, model in self.networks.items()}
        return State(settings, arrays)

    @classmethod
    def restore(cls, state: State) -> Self:
        stored = _Stored.model_validate(state.settings)
        if not np.less(stored.region[:2], stored.region[2:]).all():
            raise ValueError("its region is empty")
        networks = {name.removesuffix(".onnx"): model.tobytes() for name, model in state.arrays.items()}
        scorer = cls(stored.region, stored.side_px, networks, tuple(stored.numbers))
        try:
            scorer.judged(np.zeros((2, stored.side_px, stored.side_px, 3), np.uint8), np.arange(2))
        except Exception as error:  # ONNX Runtime's errors share no base
            raise ValueError("it cannot be run") from error
        return scorer
