"""Trains the network that sees a portrait which was stuck on, overlaid or blended in.

python -m tiltproof.training.shipped.portrait
"""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn import functional

from tiltproof.arrays import Array, Box, Rgb
from tiltproof.checks.forensics.face import SIDE, face_view
from tiltproof.datasets.outlines import HELD_OUT_TYPES, PORTRAITS, data_root, read_phone_frames
from tiltproof.document.canvas import Placement, Pyramid
from tiltproof.document.quality import crop
from tiltproof.simulate import edits
from tiltproof.simulate.documents import draw_document
from tiltproof.simulate.sensor import log_uniform, processed
from tiltproof.simulate.strokes import (
    blend,
    fill,
    flat,
    nonsense,
    oval,
    random_colour,
    skin_colour,
    smooth_noise,
    stroke,
    write,
)
from tiltproof.training.layers import convolution, halvings
from tiltproof.training.muon import Muon
from tiltproof.training.shipped.recipe import FIRST_DESIGN, ship

DESIGNS, EXAMPLES, STEPS = 8000, 150_000, 8000
REAL_SHARE = 0.2


class Card(NamedTuple):
    picture: Rgb
    portrait: Box

    @classmethod
    def around(cls, picture: Rgb, portrait: Box) -> "Card":
        """Only the part near the portrait, which is quicker to edit."""
        start, end = np.reshape(portrait, (2, 2)) * picture.shape[1::-1]
        near = cv2.getRectSubPix(picture, ((end - start) / 0.7).astype(int), (start + end) / 2 - 0.5)
        return cls(near, (0.15, 0.15, 0.85, 0.85))


class PortraitNetwork(nn.Module):
    """Views from `face_view` to one logit."""

    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            halvings(4, 16, 32), convolution(32, 32), halvings(32, 48, 64), convolution(64, 64)
        )
        self.head = nn.Linear(128, 1)

    def forward(self, views: Tensor) -> Tensor:
        light = torch.log(views.float() + 12)
        grey = (light[..., 0] + light[..., 1] + light[..., 2])[:, None] / 3
        # A second face shows as faint edges, which the strong ones must not drown.
        faint = torch.tanh(20 * (grey - functional.avg_pool2d(grey, 3, 1, 1, count_include_pad=False)))
        inputs = torch.cat([2 * (light - grey.mean((2, 3), keepdim=True)), faint.permute(0, 2, 3, 1)], 3)
        maps = self.layers(inputs.permute(0, 3, 1, 2))
        logits: Tensor = self.head(torch.cat([maps.mean((2, 3)), maps.amax((2, 3))], 1))
        return logits.float()


def real_cards(data: Path) -> list[Card]:
    return [
        Card.around(
            Pyramid(frame.load()).rectify(Placement.at(frame.corners_xy)), PORTRAITS[frame.document_type]
        )
        for frame in read_phone_frames(data)
        if frame.document_type not in HELD_OUT_TYPES
    ]


def drawn_cards() -> list[Card]:
    documents = (draw_document(FIRST_DESIGN + n, n, width_px=640) for n in range(DESIGNS))
    return [Card.around(document.rgb, document.portrait) for document in documents if document.portrait]


def example(rng: Generator, cards: Sequence[Card]) -> tuple[Array, Array]:
    (picture, portrait), donor = (cards[index] for index in rng.integers(len(cards), size=2))
    other = crop(*donor)
    # Matched in colour, so that another camera's white balance is not what gives it away.
    gains = crop(picture, portrait).mean(axis=(0, 1)) / (other.mean(axis=(0, 1)) + 1)
    other = cv2.transform(other, np.diag(gains ** rng.random()))
    if rng.random() < 0.3:
        picture = _overprinted(rng, picture)
    kind = rng.choice(["none", "stuck", "overlaid", "blended"], p=[0.48, 0.28, 0.2, 0.04])
    if kind == "stuck":
        picture = edits.stuck_on(rng, picture, portrait, other)[0]
    elif kind != "none":
        picture = (edits.overlaid if kind == "overlaid" else edits.blended)(rng, picture, portrait, other)
    # The finder's outline is never quite true, so a portrait that lies askew with its card tells nothing.
    skew = np.eye(2) + rng.normal(0, rng.choice([0.004, 0.015, 0.03]), (2, 2))
    middle_xy = np.array(picture.shape[1::-1]) / 2
    picture = cv2.warpAffine(
        picture,
        np.c_[skew, middle_xy - skew @ middle_xy],
        picture.shape[1::-1],
        borderMode=cv2.BORDER_REFLECT,
    )
    left, top, right, bottom = np.add(portrait, rng.normal(0, 0.02, 4))
    return _filmed(rng, face_view(picture, (left, top, right, bottom))), np.array(
        [kind != "none"], np.float32
    )


def _overprinted(rng: Generator, picture: Rgb) -> Rgb:
    """Real designs run wavy lines, seals and lettering across the portrait."""
    ink, side = np.zeros(picture.shape[:2], np.uint8), picture.shape[1]
    centre_xy, along = rng.uniform(0.1, 0.9, 2) * picture.shape[1::-1], np.linspace(0, 1, 120)
    lobes, depth, spacing = rng.integers(2, 14), rng.uniform(0, 0.04), rng.uniform(0.015, 0.06)
    radius = log_uniform(rng, 0.08, 1.5)
    for ring in range(rng.integers(1, 12)):
        reach = radius + ring * spacing + depth * np.sin(2 * np.pi * lobes * along + ring / 2)
        circle = np.c_[np.cos(2 * np.pi * along), np.sin(2 * np.pi * along)]
        stroke(ink, centre_xy + side * reach[:, None] * circle, (255,), rng.uniform(0.003, 0.008) * side)
    if rng.random() < 0.3:
        write(ink, nonsense(rng, 8), tuple(centre_xy), side * rng.uniform(0.05, 0.15), (255,))
    colour = flat(random_colour(rng), picture.shape[1::-1])
    return blend(picture, colour, ink * np.float32(rng.uniform(0.15, 0.7) / 255))


def _filmed(rng: Generator, view: Rgb) -> Rgb:
    """With uneven light, and sometimes a finger, a smear, glare or the strokes of a hologram."""
    if rng.random() < 0.1:
        x, y = rng.permutation([rng.choice([0, SIDE]), rng.uniform(0, SIDE)])
        fill(view, oval(x, y, *rng.uniform(12, 32, 2)), skin_colour(rng))
    if rng.random() < 0.3:
        smear = np.zeros((7, 7), np.uint8)
        stroke(smear, 3 + np.outer([-1, 1], rng.uniform(-1.5, 1.5, 2)), (255,))
        view = cv2.filter2D(view, -1, smear / smear.sum())
    flashes = np.zeros_like(view)
    for _ in range(rng.integers(1, 9) * (rng.random() < 0.5)):
        curve = np.vander(np.linspace(-1, 1, 20), 4) @ rng.normal(0, 18, (4, 2)) + rng.uniform(0, SIDE, 2)
        stroke(flashes, curve, random_colour(rng, (0.5, 1), (0.05, 0.5)), rng.uniform(1, 3))
    light = 1 + rng.uniform(-0.3, 0.3) * smooth_noise(rng, (2, 2), (SIDE, SIDE))
    glare = np.maximum(smooth_noise(rng, (3, 3), (SIDE, SIDE)) - 0.4, 0) * rng.choice([0, 0, 30, 120])
    gains = np.exp(rng.normal(0, 0.05, 3)) * log_uniform(rng, 0.55, 1.15)
    levels = cv2.add(view, flashes) * (light[..., None] * gains) + glare[..., None]
    soft = cv2.GaussianBlur(levels.astype(np.float32), (0, 0), log_uniform(rng, 0.2, 1.4))
    return processed(rng, soft)[:, :: rng.choice([1, -1])]


def optimisers(network: nn.Module) -> list[torch.optim.Optimizer]:
    kernels = [weight for weight in network.parameters() if weight.ndim == 4]
    others = [weight for weight in network.parameters() if weight.ndim < 4]
    return [Muon(kernels, 0.01, 0.08), torch.optim.AdamW(others, 3e-3, fused=True)]


if __name__ == "__main__":
    real, drawn = real_cards(data_root()), drawn_cards()
    ship(
        "portrait",
        PortraitNetwork,
        lambda rng: example(rng, real if rng.random() < REAL_SHARE else drawn),
        EXAMPLES,
        STEPS,
        optimisers,
    )
