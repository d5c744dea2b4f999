"""Flat cards to train the finder on: drawn, crudely drawn, and real ones cut up and rearranged."""

from dataclasses import dataclass

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from tiltproof.arrays import Array, Box, Rgb
from tiltproof.simulate.backgrounds import draw_background
from tiltproof.simulate.documents import draw_document
from tiltproof.simulate.portraits import draw_portrait
from tiltproof.simulate.security_print import draw_security_print, rosette
from tiltproof.simulate.strokes import (
    blend,
    digits,
    fill,
    flat,
    mix,
    nonsense,
    oval,
    random_colour,
    rectangle,
    skin_colour,
    smooth_noise,
    stroke,
    write,
)

CARD_WH = (480, 312)


@dataclass(frozen=True)
class Card:
    rgb: Rgb
    portrait: Box | None

    def resized(self, size_wh: tuple[int, int]) -> "Card":
        return Card(cv2.resize(self.rgb, size_wh, interpolation=cv2.INTER_AREA), self.portrait)


def random_card(rng: np.random.Generator, real: list[Card]) -> Card:
    make = (_drawn, _rearranged, _crude)[rng.choice(3, p=[0.5, 0.3, 0.2])]
    card = make(rng, real)
    if rng.random() < 0.2:
        card = _with_margins(rng, card)
    if rng.random() < 0.2:
        card = Card(_with_pattern(rng, card), card.portrait)
    return Card(_with_flashes(rng, card.rgb), card.portrait) if rng.random() < 0.25 else card


def _drawn(rng: np.random.Generator, real: list[Card]) -> Card:
    type_seed, holder_seed = rng.integers(2**31, size=2).tolist()
    printed = draw_document(type_seed, holder_seed, back=rng.random() < 0.17, width_px=CARD_WH[0])
    card = Card(printed.rgb, printed.portrait).resized(CARD_WH)
    if card.portrait and rng.random() < 0.65:
        _paste_real_face(rng, _region(card.rgb, card.portrait), real)
    if rng.random() < 0.3:  # Many real designs are nearly white, with a blank margin.
        card.rgb[:] = cv2.convertScaleAbs(card.rgb, alpha=rng.uniform(1.05, 1.25))
    return card


def _rearranged(rng: np.random.Generator, real: list[Card]) -> Card:
    source = real[rng.integers(len(real))]
    assert source.portrait
    rgb, (left, top, right, bottom) = source.rgb.copy(), source.portrait
    photo, choice = _region(rgb, source.portrait), rng.random()
    if choice < 0.15:  # A back: more text where the portrait was.
        shift = 0.33 if left < 0.5 else -0.45
        _paste(photo, _region(source.rgb, (left + shift, top, right + shift, bottom)))
        return Card(rgb, None)
    if choice < 0.5:
        _paste_real_face(rng, photo, real)
    if rng.random() < 0.35:  # The portrait changes sides, so that only the text tells a mirrored card.
        cut = right + 0.01 if left < 0.5 else left - 0.01
        inner = _region(rgb, (0.015, 0, 0.985, 1))
        inner[:] = np.roll(inner, -round((cut - 0.015) * CARD_WH[0]), 1)
        shift = (0.985 if left < 0.5 else 0.015) - cut
        left, right = left + shift, right + shift
    if rng.random() < 0.5:
        rgb = cv2.multiply(rgb, draw_security_print(rng, CARD_WH), scale=1 / 225)
    return Card(rgb, (left, top, right, bottom))


def _crude(rng: np.random.Generator, real: list[Card]) -> Card:
    """As a quick test script would draw one: flat colours, bars for text, a cartoon for a face."""
    paper = random_colour(rng, (0, 0.4), (0.65, 1))
    rgb = flat(paper, CARD_WH) if rng.random() < 0.6 else draw_security_print(rng, CARD_WH)
    if rng.random() < 0.3:
        cells = int(rng.integers(3, 80))
        mottle = rng.uniform(0.1, 0.5) * smooth_noise(rng, (cells, cells), CARD_WH)
        rgb = blend(rgb, flat(random_colour(rng), CARD_WH), mottle)
    if rng.random() < 0.5:
        inset = rng.choice([0, 0.03])
        fill(rgb, rectangle(inset, inset, 1 - inset, rng.uniform(0.1, 0.2)) * CARD_WH, random_colour(rng))
    ink = random_colour(rng, (0, 0.8), (0, 0.4))
    if rng.random() < 0.15:
        half = rng.uniform(0.475, 0.5)
        stroke(rgb, oval(0.5, 0.5, half, half, 60) * CARD_WH, ink, 2)
    wide, tall, inset = rng.uniform((0.2, 0.4, 0.03), (0.34, 0.68, 0.09))
    on_left, top = rng.random() < 0.85, rng.uniform(0.16, min(0.35, 0.95 - tall))
    left = inset if on_left else 1 - inset - wide
    text_left = left + wide + rng.uniform(0.03, 0.08) if on_left else 0.06

    size, pitch = rng.uniform(0.035, 0.07), rng.uniform(0.08, 0.15)
    rows = [
        (text_left, y, rng.uniform(0.15, 0.5)) for y in np.arange(top + size, rng.uniform(0.6, 0.9), pitch)
    ]
    rows += [(rng.uniform(0.04, 0.35), 0.11, rng.uniform(0.3, 0.6))] * (rng.random() < 0.8)
    rows += [(0.04, y, 0.92) for y in (0.87, 0.95) if top + tall < 0.8] * (rng.random() < 0.5)
    style = rng.choice(["bars", "pillow", "sans", "italic", "uni"], p=[0.2, 0.35, 0.25, 0.1, 0.1])
    page, font = Image.fromarray(rgb), ImageFont.load_default(round(size * CARD_WH[1]))
    lines = [(x, y, span, _line_of_text(rng, int(2.5 * span / size))) for x, y, span in rows]
    if style == "pillow":
        for x, y, _, text in lines:
            position = x * CARD_WH[0], y * CARD_WH[1]
            ImageDraw.Draw(page).text(position, text, tuple(map(int, ink)), font, anchor="ls")
        rgb = np.array(page)
    for x, y, span, text in lines:
        if style == "bars":
            fill(rgb, rectangle(x, y - 0.6 * size, x + span, y) * CARD_WH, ink)
        elif style != "pillow":
            write(rgb, text, (x * CARD_WH[0], y * CARD_WH[1]), size * CARD_WH[1], ink, face=str(style))

    if style != "bars" and rng.random() < 0.12:
        return Card(rgb, None)
    portrait = left, top, left + wide, top + tall
    photo = _region(rgb, portrait)
    _paste(
        photo, _cartoon(rng) if rng.random() < 0.85 else draw_portrait(int(rng.integers(2**31)), (90, 120))
    )
    return Card(rgb, portrait)


def _line_of_text(rng: np.random.Generator, letters: int) -> str:
    words = nonsense(rng, letters)
    return (words, words, words.title(), digits(rng, letters), words[:4] + ": " + words[6:])[rng.integers(5)]


def _cartoon(rng: np.random.Generator) -> Rgb:
    size_wh = 90, 120
    rgb = flat(random_colour(rng, (0, 0.4), (0.35, 1)), size_wh)
    skin = skin_colour(rng) if rng.random() < 0.75 else random_colour(rng, (0, 0.4), (0.2, 0.9))
    dark = random_colour(rng, (0, 0.7), (0, 0.45))
    y, across, down = rng.uniform((0.38, 0.22, 0.2), (0.52, 0.38, 0.36))
    for chance, outline, colour in (
        (
            0.7,
            oval(0.5, 1, rng.uniform(0.35, 0.5), rng.uniform(0.2, 0.32)),
            random_colour(rng, value=(0.1, 0.7)),
        ),
        (0.5, oval(0.5, y - 0.08, 1.1 * across, 0.9 * down), dark),
        (1, oval(0.5, y, across, down), skin),
    ):
        if rng.random() < chance:
            fill(rgb, outline * size_wh, colour)
    if rng.random() < 0.75:
        for x in (0.5 - 0.4 * across, 0.5 + 0.4 * across):
            fill(rgb, oval(x, y - 0.15 * down, 0.04, 0.025) * size_wh, dark)
        fill(rgb, oval(0.5, y + 0.5 * down, 0.4 * across, 0.015) * size_wh, dark)
    if rng.random() < 0.25:
        rgb = blend(rgb, flat(dark, size_wh), 0.4 * smooth_noise(rng, (12, 16), size_wh))
    return rgb


def _with_margins(rng: np.random.Generator, card: Card) -> Card:
    """Blank paper beyond the print, so that the print's end is not taken for the card's."""
    margins = rng.uniform(0.01, (0.07, 0.07, 0.07, 0.2)) * (rng.random(4) < 0.6)
    content = margins[0], margins[1], 1 - margins[2], 1 - margins[3]
    paper = tuple(np.percentile(card.rgb[::8, ::8], 75, (0, 1)))
    rgb = flat(mix(paper, (250, 250, 250), rng.random() ** 2), CARD_WH)
    _paste(_region(rgb, content), card.rgb[4:-4, 6:-6])
    if not card.portrait:
        return Card(rgb, None)
    trimmed = (np.reshape(card.portrait, (2, 2)) * CARD_WH - (6, 4)) / np.subtract(CARD_WH, (12, 8))
    left, top, right, bottom = (trimmed.clip(0, 1) * (1 - margins[:2] - margins[2:]) + margins[:2]).ravel()
    return Card(rgb, (left, top, right, bottom))


def _with_pattern(rng: np.random.Generator, card: Card) -> Rgb:
    """A bold picture or pattern under the text, often stopping short of the machine-readable zone."""
    pattern = cv2.normalize(
        draw_background(rng, CARD_WH), card.rgb.copy(), rng.uniform(130, 220), 255, cv2.NORM_MINMAX
    )
    pattern[round(CARD_WH[1] * rng.choice([0.74, 1])) :] = 255
    if card.portrait and rng.random() < 0.7:
        _region(pattern, card.portrait)[:] = 255
    return cv2.multiply(card.rgb, pattern, scale=1 / 245)


def _with_flashes(rng: np.random.Generator, rgb: Rgb) -> Rgb:
    """A hologram's lit strokes, or a metallic patch."""
    alpha = np.zeros(CARD_WH[::-1], np.uint8)
    for _ in range(rng.integers(1, 14)):
        centre_xy = rng.random(2) * CARD_WH
        if rng.random() < 0.35:
            fill(alpha, rosette(rng, centre_xy, rng.uniform(10, 55)), (255,))
        else:
            stroke(alpha, rosette(rng, centre_xy, rng.uniform(15, 130)), (255,), rng.uniform(1, 7))
    hues = np.array([random_colour(rng, (0.2, 1), (0.7, 1)) for _ in range(20)], np.uint8).reshape(4, 5, 3)
    lit = rng.uniform(0.6, 1.5) * smooth_noise(rng, (4, 3), CARD_WH).clip(0, 1) * alpha / np.float32(255)
    return blend(rgb, cv2.resize(hues, CARD_WH), lit.clip(0, 0.9))


def _paste_real_face(rng: np.random.Generator, photo: Rgb, real: list[Card]) -> None:
    donor = real[rng.integers(len(real))]
    assert donor.portrait
    face = _region(donor.rgb, donor.portrait)[:, :: rng.choice([-1, 1])]
    # Matching the paper around it gives a portrait with no visible border, as many real ones have.
    paper = np.percentile(photo[::4, ::4], 90, (0, 1)) if rng.random() < 0.6 else rng.uniform(170, 250)
    gain = paper / (np.percentile(face[::4, ::4], 90, (0, 1)) + 1)
    _paste(photo, np.clip(face * gain, 0, 255).astype(np.uint8))


def _paste(region: Rgb, picture: Rgb) -> None:
    region[:] = cv2.resize(picture, (region.shape[1], region.shape[0]))


def _region(rgb: Rgb, box: Box) -> Array:
    left, top, right, bottom = np.rint(np.multiply(box, CARD_WH * 2)).astype(int)
    return rgb[top:bottom, left:right]
