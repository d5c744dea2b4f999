"""Masked Sequence Modeling: a transformer fills in WSL's embeddings, and a Gaussian bounds how well."""

from dataclasses import replace

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn import functional

from tiltproof.arrays import Array
from tiltproof.checks.method import Lesson, Scorer, Scores
from tiltproof.checks.published.film import windows
from tiltproof.checks.published.scorers import SEQUENCE_FRAMES, Msm, Wsl, centred, remoteness
from tiltproof.training.published.network_trainer import NetworkTrainer
from tiltproof.training.published.networks import SequenceNetwork
from tiltproof.training.published.wsl import WslTrainer

SELECTED_SHARE = 0.8
ZEROED, DISTURBED = 0.8, 0.1  # of the selected; the rest are left alone


class MsmTrainer(NetworkTrainer):
    family = "msm"
    max_gradient_norm = 1.0
    percentiles = (95, 99)

    def prepare(self) -> None:
        WslTrainer(Wsl, self.settings).prepare()

    def train(self, lesson: Lesson) -> tuple[Scorer, list[Scores]]:
        region = self.region(lesson)
        wsl = WslTrainer(Wsl, self.settings).trained(lesson, region)
        embedded = (
            wsl.run("projector", film.frames(region, wsl.side_px))[windows(film.times_s, SEQUENCE_FRAMES)]
            for film in lesson.genuine
        )
        spans = centred(np.concatenate(list(embedded)))

        def batches(rng: Generator) -> list[Array]:
            return _masked(rng, rng.choice(spans, self.recipe.batch)[:, :: rng.choice([1, -1])].copy())

        torch.manual_seed(self.settings.seed)
        sequence = self.exported(
            SequenceNetwork(spans.shape[2]), batches, _losses, len(spans), lesson, region
        )
        scorer = Msm(region, wsl.side_px, {**wsl.networks, "sequence": sequence})
        places = np.array(
            [scorer.place(film.frames(region, wsl.side_px), film.times_s) for film in lesson.held_out]
        )
        # The threshold comes from these clips too, so each is scored by a Gaussian of the others.
        held_out: list[Scores] = [
            {scorer.measures[0].code: remoteness(place, _gaussian(np.delete(places, index, axis=0)))}
            for index, place in enumerate(places)
        ]
        return replace(scorer, numbers=_gaussian(places)), held_out


def _masked(rng: Generator, clean: Array) -> list[Array]:
    selected = rng.random(clean.shape[:2]) < SELECTED_SHARE
    fate = np.where(selected, rng.random(selected.shape), 1)[..., None]
    noise = 0.1 * rng.standard_normal(clean.shape, np.float32) * (fate < ZEROED + DISTURBED)
    return [(clean + noise) * (fate >= ZEROED), clean, selected]


def _losses(network: nn.Module, masked: Tensor, clean: Tensor, selected: Tensor) -> dict[str, Tensor]:
    guessed, true = network(masked)[selected], clean[selected]
    return {
        "squared": functional.mse_loss(guessed, true),
        "cosine": 1 - functional.cosine_similarity(guessed, true).mean(),
    }


def _gaussian(places: Array) -> tuple[float, ...]:
    places = np.log(places)
    covariance = np.cov(places.T, bias=True) + np.diag(1e-6 * places.var(axis=0) + 1e-12)
    return tuple(np.append(places.mean(axis=0), covariance).tolist())
