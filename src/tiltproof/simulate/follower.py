"""A holder who follows the capture page's prompts, more or less."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import ndtr

from tiltproof.arrays import Array
from tiltproof.checks.challenge import OUTWARDS, Challenge
from tiltproof.simulate.motion import Wander

MISREAD_SHARE = 0.04  # of a sloppy holder's moves


@dataclass(frozen=True)
class Follower:
    """A sloppy one is late, uneven, off axis and unsteady, and now and then tips the wrong edge."""

    challenge: Challenge
    seed: int = 0
    sloppy: bool = False

    def __call__(self, time_s: float) -> Array:
        """In degrees, pointing in the picture towards the edge that is further from the camera."""
        rest_deg, steps_deg, middles_s, turning_s, sway = self._plan
        away_deg: Array = rest_deg + ndtr(4 * (time_s - middles_s) / turning_s) @ steps_deg
        start_s, turns_per_s, reach_deg = self._rocking
        turned = 2 * np.pi * turns_per_s * (time_s - start_s)
        rocked_deg = rest_deg + reach_deg * np.array([np.cos(turned), np.sin(turned)])
        away_deg += ndtr(4 * (time_s - start_s)) * (rocked_deg - away_deg)
        return away_deg + sway(time_s) * (2 if self.sloppy else 1.5)

    @cached_property
    def _rocking(self) -> tuple[float, float, Array]:
        """When it starts, its pace, and how far it goes each way."""
        habit, slack = np.random.default_rng([self.seed, 8]), self._slack
        start_s = self.challenge.rock_at_s + habit.uniform(0.6, 0.7 + 0.8 * slack)
        reach_deg = habit.uniform(18 - 9 * slack, 22) * habit.uniform(1 - 0.4 * slack, 1, 2)
        return start_s, habit.uniform(0.25, 0.6) * habit.choice([-1, 1]), reach_deg

    @property
    def _slack(self) -> float:
        return 1.0 if self.sloppy else 0.3

    @cached_property
    def _plan(self) -> tuple[Array, Array, Array, Array, Wander]:
        moves, slack = self.challenge.moves, self._slack
        # A holder's habits last from one challenge to the next, but not their mistakes.
        habit = np.random.default_rng([self.seed, 7])
        rng = np.random.default_rng([self.seed, *(round(100 * move.at_s) for move in moves)])
        bearings = np.array([np.arctan2(*OUTWARDS[move.edge][::-1]) for move in moves])
        misread = rng.random(len(moves)) < MISREAD_SHARE * self.sloppy
        bearings += misread * rng.integers(1, 4, len(moves)) * np.pi / 2
        bearings += np.radians(rng.normal(0, 13 * slack, len(moves)))
        sizes_deg = habit.uniform(18 - 9 * slack, 22) * np.exp(rng.normal(0, 0.25 * slack, (len(moves), 1)))
        poses_deg = (
            sizes_deg * habit.uniform(1 - 0.4 * slack, 1, 2) * np.c_[np.cos(bearings), np.sin(bearings)]
        )
        reactions_s = habit.uniform(0.25, 0.3 + 0.5 * slack) + np.abs(rng.normal(0, 0.25 * slack, len(moves)))
        turning_s = rng.uniform(0.5, 0.7 + 0.3 * slack, len(moves))
        middles_s = np.array([move.at_s for move in moves]) + reactions_s + turning_s / 2
        steps_deg = np.diff(poses_deg, axis=0, prepend=0)
        return habit.normal(0, 6 * slack, 2), steps_deg, middles_s, turning_s, Wander(rng, 2, 0.05, 0.7)
