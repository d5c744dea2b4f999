"""The base of the published methods' trainers."""

from dataclasses import dataclass
from typing import ClassVar

from tiltproof.arrays import Box
from tiltproof.checks.hologram.design import Design
from tiltproof.checks.method import Lesson, Scorer, Scores
from tiltproof.checks.published.base import Published
from tiltproof.checks.published.film import Film
from tiltproof.checks.published.region import main_region
from tiltproof.document.card import TrackedCard
from tiltproof.training.presets import Settings


@dataclass(frozen=True)
class PublishedTrainer:
    scorer: type[Published]
    settings: Settings

    is_dense: ClassVar = True

    @property
    def name(self) -> str:
        return self.scorer.name

    @property
    def learns_from_attacks(self) -> bool:
        return self.name.endswith("-attacks")

    def view(self, card: TrackedCard) -> Film:
        return self.scorer.view(card)

    def prepare(self) -> None:
        """Fetch any pretrained weights, so that their absence shows before the clips are read."""

    def trained(self, lesson: Lesson, region: Box) -> Published:
        raise NotImplementedError

    def train(self, lesson: Lesson) -> tuple[Scorer, list[Scores]]:
        scorer = self.trained(lesson, self.region(lesson))
        return scorer, [scorer.score(film)[0].scores for film in lesson.held_out]

    def region(self, lesson: Lesson) -> Box:
        return self.settings.region or main_region(self.design(lesson))

    def design(self, lesson: Lesson) -> Design:
        return next(scorer for scorer in lesson.fitted if isinstance(scorer, Design))
