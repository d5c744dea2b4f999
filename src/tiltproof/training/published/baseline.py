"""MIDV-Holo-Baseline learns nothing. Given attacks, it chooses its two thresholds."""

from itertools import product

import numpy as np

from tiltproof.arrays import Array, Box
from tiltproof.checks.method import Lesson
from tiltproof.checks.published.base import Published
from tiltproof.checks.published.film import slow
from tiltproof.checks.published.scorers import colour_history, holographic_share
from tiltproof.training.published.trainer import PublishedTrainer

SIDE_PX = 192  # about the region's own size on the canvas
USUAL = (50, 100)
CHOICES = list(product((30, 40, 50), range(10, 200, 10)))


class BaselineTrainer(PublishedTrainer):
    def trained(self, lesson: Lesson, region: Box) -> Published:
        if not lesson.attacks:
            return self.scorer(region, SIDE_PX, numbers=USUAL)
        films = [*lesson.genuine, *lesson.attacks]
        histories = [colour_history(film.frames(region, SIDE_PX)[slow(film.times_s)]) for film in films]
        is_attack = np.arange(len(films)) >= len(lesson.genuine)

        def merit(choice: tuple[int, int]) -> float:
            return _best_f_score(np.array([holographic_share(h, *choice) for h in histories]), is_attack)

        return self.scorer(region, SIDE_PX, numbers=max(CHOICES, key=merit))


def _best_f_score(shares: Array, is_attack: Array) -> float:
    flagged = shares <= shares[:, None]
    return float((2 * (flagged & is_attack).sum(axis=1) / (flagged.sum(axis=1) + is_attack.sum())).max())
