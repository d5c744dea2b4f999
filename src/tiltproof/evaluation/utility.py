"""Forensic utility: how well a detector that saw only made attacks finds real ones."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from tiltproof.datasets.manifest import Entry
from tiltproof.engine.observation import Observation
from tiltproof.errors import TiltproofError
from tiltproof.evaluation.folds import folds_of, labelled
from tiltproof.evaluation.observer import observed
from tiltproof.metrics import measure
from tiltproof.training.detectors.examples import Examples, Kind, kind_of
from tiltproof.training.detectors.network import over_all
from tiltproof.training.detectors.trainer import DetectorTrainer
from tiltproof.training.generators.catalogue import GENERATORS
from tiltproof.training.generators.realism import Beholder, Realism
from tiltproof.training.presets import Settings

DETECTOR = "patch-cnn"


@dataclass(frozen=True)
class Utility:
    generator: str
    auc: float | None
    eer: float | None
    realism: Realism | None  # None for the real attacks themselves


def utilities(
    datasets: Sequence[Sequence[Entry]],
    generators: Sequence[str],
    settings: Settings,
    stand_in: str | None = None,
    on_note: Callable[[str], None] = lambda note: None,
) -> Iterator[Utility]:
    """The first fold is tested, and the generators learn from the rest."""
    if unknown := [name for name in generators if name not in GENERATORS]:
        raise TiltproofError(
            "usage", f"There is no generator '{unknown[0]}'. Choose from {', '.join(GENERATORS)}."
        )
    beholder, trainer = Beholder(stand_in, settings.pretrained), DetectorTrainer(DETECTOR, settings)
    folds = folds_of(
        [replace(e, document_type=None) for e in labelled(e for listed in datasets for e in listed)]
    )
    tested = {entry.holder for entry in folds[0].test}
    seen = [
        capture
        for captures in observed(datasets, [trainer], on_note=on_note)
        for capture in captures
        if isinstance(capture, Observation)
        and DETECTOR in capture.views
        and kind_of(capture.annotation) != Kind.EDIT  # no generator makes those
        and len(capture.views[DETECTOR].patches)
    ]
    training, test = ([c for c in seen if (c.holder in tested) == is_test] for is_test in (False, True))
    real = trainer.examples(trainer.network(), training)
    unseen = trainer.examples(trainer.network(), test)

    def judged(name: str, examples: Examples, realism: Realism | None) -> Utility:
        network = trainer.network()
        trainer.teach(network, examples)
        scores = [float(over_all(network, capture.views[DETECTOR].patches).mean()) for capture in test]
        figures = measure(np.array([capture.annotation.is_attack for capture in test]), np.array(scores))
        return Utility(name, figures.auc, figures.eer, realism)

    yield judged("real attacks", real, None)
    for name in generators or GENERATORS:
        made = GENERATORS[name](real, settings)
        yield judged(
            name,
            Examples.of_patches(real.genuine, made),
            beholder.realism(made, real.genuine, unseen.attacks),
        )
