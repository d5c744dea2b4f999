"""A trained photo detector: one ONNX network, from views of the card to maps of logits."""

from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any, Self

import numpy as np
from pydantic import BaseModel, Field

from tiltproof.arrays import Array
from tiltproof.checks.detectors.snapshot import PATCH, Sight, Snapshot, snapshot_of
from tiltproof.checks.method import Finding, Measure, Remark, Scorer, State
from tiltproof.checks.published.base import rejection_code
from tiltproof.document.card import TrackedCard
from tiltproof.document.detail import box_of_peak
from tiltproof.onnx_sessions import open_session

UNTRAINED = ("meijering", "foundation-knn")  # these use no gradients, and so take no aid
TRAINED = (
    "two-stage",
    "pixel-wise",
    "foundation",
    "fakeidet",
    "prototypes",
    "patch-cnn",
    "siamese",
    "two-branch",
    "mmdt",
)
AIDS = ("halftone", "surrogate")
NO_PATCH = Remark("no_patches", "The picture has no patch of the kind that this method needs.")

_Side = Annotated[int, Field(ge=16, le=2048)]


class Input(BaseModel):
    sight: Sight
    card_wh: tuple[_Side, _Side]

    def blank(self, count: int) -> Array:
        width, height = self.card_wh if self.sight == "card" else (PATCH, PATCH)
        return np.zeros((count, height, width, 3), np.uint8)


@dataclass(frozen=True, eq=False)
class Detector(Scorer):
    input: Input
    network: bytes

    sees_photos = True

    @classmethod
    def view(cls, card: TrackedCard) -> Snapshot:
        return card.view(snapshot_of)

    def score(self, view: Snapshot) -> list[Finding]:
        views = view.views(self.input.sight, self.input.card_wh)
        if not len(views):
            return [Finding(self.name, note=NO_PATCH)]
        maps = self._session.run(None, {"views": views})[0]
        evidence: dict[str, Any] = (
            {"box": [*box_of_peak(maps[0], maps.max() - 2)]} if maps[0].size > 1 else {}
        )
        return [Finding(self.name, {self.measures[0].code: float(maps.max(axis=(1, 2)).mean())}, evidence)]

    def state(self) -> State:
        return State(self.input.model_dump(), {"network.onnx": np.frombuffer(self.network, np.uint8)})

    @classmethod
    def restore(cls, state: State) -> Self:
        detector = cls(Input.model_validate(state.settings), state.arrays["network.onnx"].tobytes())
        try:
            detector._session.run(None, {"views": detector.input.blank(1)})[0].max(axis=(1, 2))
        except Exception as error:  # ONNX Runtime's errors share no base
            raise ValueError("it cannot be run") from error
        return detector

    @cached_property
    def _session(self) -> Any:
        return open_session(self.network)


def _named(name: str) -> type[Detector]:
    message = "A trained detector takes it for a screen, a print or an edit."
    measure = Measure(name, rejection_code(name), message, resolution=0.01)
    return type(name, (Detector,), {"name": name, "measures": (measure,)})


DETECTORS = {
    name: _named(name) for name in (*TRAINED, *UNTRAINED, *(f"{n}+{aid}" for n in TRAINED for aid in AIDS))
}
