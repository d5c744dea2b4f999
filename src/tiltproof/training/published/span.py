"""HoloVerif-Span: a classifier of five frames, whose negatives are made from genuine clips."""

import numpy as np
from numpy.random import Generator
from torch import nn

from tiltproof.arrays import Array, Box
from tiltproof.checks.method import Lesson
from tiltproof.checks.published.base import Published
from tiltproof.checks.published.film import SPAN_FRAMES, subtracted, windows
from tiltproof.checks.published.region import other_regions
from tiltproof.checks.published.scorers import NON_VALID, VALID
from tiltproof.training.loop import stacked
from tiltproof.training.published import augmentation
from tiltproof.training.published.network_trainer import NetworkTrainer, cross_entropy
from tiltproof.training.published.networks import SpanNetwork

# A clip's spans in one epoch: as filmed, corrupted, and from each of three other regions.
SPANS = np.array([60, 20, 20, 20, 20])
AS_FILMED, CORRUPTED = 0, 1
MAX_LIT_SHARE = 0.25  # with more, a span shows noise or glare and no hologram
FLASH_LEVEL, MIN_FLASH_SHARE = 12, 0.002  # with less, a genuine span looks just like a copy's
IN_ORDER = np.arange(SPAN_FRAMES)


class SpanTrainer(NetworkTrainer):
    family = "span"
    needs_whole_document = True
    percentiles = (95, 99)

    def network(self) -> nn.Module:
        return SpanNetwork(self.recipe, self.settings.pretrained)

    def trained(self, lesson: Lesson, region: Box) -> Published:
        regions = [region, *other_regions(self.design(lesson), region)]
        clips = [[film.frames(box, self.recipe.side_px) for box in regions] for film in lesson.genuine]
        spans = [windows(film.times_s, SPAN_FRAMES, stride=1) for film in lesson.genuine]

        def batches(rng: Generator) -> list[Array]:
            chosen = (rng.integers(len(clips)) for _ in range(self.recipe.batch))
            return stacked([example(rng, clips[clip], spans[clip]) for clip in chosen])

        examples = len(clips) * int(SPANS.sum())
        classifier = self.exported(self.seeded(), batches, cross_entropy, examples, lesson, region)
        return self.scorer(region, self.recipe.side_px, {"classifier": classifier})


def example(rng: Generator, regions: list[Array], spans: Array) -> tuple[Array, ...]:
    """A span of one clip, given as the frames of its main region and of three others, and the label."""
    source = int(rng.choice(len(SPANS), p=SPANS / SPANS.sum()))
    frames = regions[max(source - CORRUPTED, 0)]
    span = frames[spans[rng.integers(len(spans))]]
    label = VALID if source == AS_FILMED and _shows_a_hologram(span) else NON_VALID
    if source == CORRUPTED:
        span = span[corrupted_order(rng)]
    elif source != AS_FILMED:
        span = augmentation.reframed(rng, span, 0.1, 10, flips=True)
    return _augmented(rng, span), np.array(label)


def corrupted_order(rng: Generator) -> Array:
    """A freeze or a few frames in turn; a resampling; or a shuffle. Never the true order, nor its reverse."""
    while True:
        choice = rng.random()
        if choice < 1 / 2:
            order = np.resize(rng.choice(SPAN_FRAMES, rng.integers(1, 4), replace=False), SPAN_FRAMES)
        elif choice < 2 / 3:
            order = rng.integers(SPAN_FRAMES, size=SPAN_FRAMES)
        elif choice < 5 / 6:
            order = np.append(rng.choice(SPAN_FRAMES, 3, replace=False), rng.integers(SPAN_FRAMES, size=2))
        else:
            order = IN_ORDER
        order = rng.permutation(order)
        if (order != IN_ORDER).any() and (order != IN_ORDER[::-1]).any():
            return order


def _shows_a_hologram(span: Array) -> bool:
    residual = subtracted(span, signed=True)
    flashed_share = np.mean(np.ptp(residual, axis=-1) > FLASH_LEVEL)
    return bool(
        flashed_share >= MIN_FLASH_SHARE and np.mean(residual > 0.01 * residual.max()) <= MAX_LIT_SHARE
    )


def _augmented(rng: Generator, span: Array) -> Array:
    """Each block is left out of many spans, so that the network also sees what it will be tested on."""
    if rng.random() < 0.5:
        span = augmentation.shaken(rng, span)
    if rng.random() < 0.5:
        span = augmentation.doodled(rng, augmentation.jittered(rng, span, 0.3, 0.3, 0.2, 0.1))
        span = augmentation.blurred(span, (3, 3), rng.uniform(0.1, 0.5)) if rng.random() < 0.5 else span
        span = augmentation.under_plasma(rng, augmentation.toned(rng, span))
    span = subtracted(augmentation.noisy(rng, span), signed=True)
    if rng.random() < 0.15:
        span = augmentation.toned(rng, augmentation.under_plasma(rng, augmentation.doodled(rng, span)))
    return span
