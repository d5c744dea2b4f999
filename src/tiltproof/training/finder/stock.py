"""The cards, backgrounds and real frames from which the finder's training scenes are put together."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain

import cv2
import numpy as np

from tiltproof.arrays import Box, Corners, Rgb
from tiltproof.datasets.outlines import PORTRAITS, OutlinedFrame
from tiltproof.document.canvas import outline
from tiltproof.document.finder import propose
from tiltproof.document.finder_views import Picture
from tiltproof.simulate.backgrounds import draw_background
from tiltproof.simulate.security_print import draw_security_print
from tiltproof.simulate.strokes import flat, nonsense, random_colour, write
from tiltproof.training.finder.cards import CARD_WH, Card, random_card

BACKGROUND_PX = 320
# Enough for a close-up of the smallest document in the real frames.
FRAME_PX = 1000


@dataclass(frozen=True)
class Frame:
    picture: Picture
    corners_xy: Corners
    portrait: Box | None


@dataclass(frozen=True)
class Stock:
    frames: list[Frame]
    real_cards: list[Card]
    cards: list[Card]
    blank_pages: list[Card]
    real_backgrounds: list[Rgb]
    drawn_backgrounds: list[Rgb]
    look_alikes: list[Frame]


def gather(
    sources: list[OutlinedFrame], cards: int, card_wh: tuple[int, int], seed: int, mine: bool
) -> Stock:
    """With `mine`, also collect look-alikes."""
    rng = np.random.default_rng(seed)
    frames, real_cards = [], []
    strips: list[Rgb] = []
    for index, source in enumerate(sources):
        rgb, portrait = source.load(), PORTRAITS[source.document_type]
        if source.dataset != "sidtd":
            frames.append(Frame(Picture(rgb, FRAME_PX), source.corners_xy, portrait))
            strips.extend(_beside_document(rgb, source.corners_xy))
        elif index % 3:  # They are all of one design, which should not crowd out the others.
            continue
        rgba = Picture(rgb).view(source.corners_xy, outline(*CARD_WH), CARD_WH)
        if rgba[..., 3].mean() > 250:
            # The colour cards are few, and count twice.
            real_cards += [Card(_whitened(rgba[..., :3]), portrait)] * (1 + (source.dataset == "midv-500"))
    look_alikes: list[Frame] = []
    if mine:
        flipped = (cv2.flip(strip[:, :width], 1) for strip in strips for width in (600, 900))
        drawn = (_drawn_background(rng) for _ in range(cards // 20))
        look_alikes = [frame for rgb in chain(strips, flipped, drawn) for frame in _look_alikes(rgb)]
    return Stock(
        frames,
        real_cards,
        [random_card(rng, real_cards).resized(card_wh) for _ in range(cards)],
        [Card(draw_security_print(rng, CARD_WH), None).resized(card_wh) for _ in range(cards // 20 + 1)],
        [_shrunk(strip) for strip in strips],
        [_shrunk(_drawn_background(rng)) for _ in range(cards // 6 + 1)],
        look_alikes,
    )


def _look_alikes(rgb: Rgb) -> Iterator[Frame]:
    """What the shipped locator proposes in a picture with no document, for the outliner to turn down."""
    picture = Picture(rgb, FRAME_PX)
    return (Frame(picture, box_xy, None) for _, box_xy in propose(picture, min_heat=0.1))


def _shrunk(rgb: Rgb) -> Rgb:
    scale = BACKGROUND_PX / rgb.shape[1]
    return cv2.resize(rgb, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)


def _whitened(rgb: Rgb) -> Rgb:
    """Take out the exposure and the light's colour, since each scene brings its own."""
    return np.asarray(np.clip(rgb * 235.0 / (np.percentile(rgb[::4, ::4], 90, (0, 1)) + 1), 0, 255), np.uint8)


def _beside_document(rgb: Rgb, corners_xy: Corners) -> Iterator[Rgb]:
    top, bottom = int(corners_xy[:, 1].min()) - 10, int(corners_xy[:, 1].max()) + 10
    for strip in (rgb[: max(0, top)], rgb[bottom:]):
        if strip.shape[0] > strip.shape[1] / 4:
            scale = FRAME_PX / strip.shape[1]
            yield cv2.resize(strip, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)


def _dense_text(rng: np.random.Generator) -> Rgb:
    """A page of a book, whose type is the size of a card's own."""
    page, size = flat(random_colour(rng, (0, 0.1), (0.75, 0.95)), (640, 640)), rng.uniform(7, 18)
    ink, weight = random_colour(rng, (0, 0.2), (0, 0.4)), int(rng.choice([400, 700]))
    for y in np.arange(0, 650, size * rng.uniform(1, 1.5)):
        write(page, nonsense(rng, int(1500 / size)).lower(), (-5, y), size, ink, weight)
    return page


def _drawn_background(rng: np.random.Generator) -> Rgb:
    size_wh, choice = (640, 640), rng.random()
    if choice < 0.1:
        return _dense_text(rng)
    if choice < 0.83:
        return draw_background(rng, size_wh)
    if choice < 0.9:
        return flat(random_colour(rng, (0, 0.5)), size_wh)
    cells = int(np.exp(rng.uniform(1.5, 5.7)))
    noise = rng.normal(0, rng.uniform(5, 60), (cells, cells, rng.choice([1, 3]))) + random_colour(
        rng, (0, 0.4)
    )
    interpolation = int(rng.choice([cv2.INTER_NEAREST, cv2.INTER_CUBIC]))
    return cv2.resize(noise.clip(0, 255).astype(np.uint8), size_wh, interpolation=interpolation)
