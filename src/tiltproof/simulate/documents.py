"""Fictional identity documents: a type fixes the design, a holder fills it in."""

from dataclasses import dataclass, field

import cv2
import numpy as np

from tiltproof.arrays import Box, Rgb
from tiltproof.simulate.portraits import draw_portrait
from tiltproof.simulate.security_print import draw_emblem, draw_security_print
from tiltproof.simulate.strokes import (
    Colour,
    digits,
    fill,
    mix,
    nonsense,
    oval,
    random_colour,
    rectangle,
    stroke,
    write,
)

# ISO/IEC 7810. ID-3 is a passport's page.
ID_1_MM = (85.6, 53.98)
ID_2_MM = (105.0, 74.0)
ID_3_MM = (125.0, 88.0)
FORMATS_MM = (ID_1_MM, ID_1_MM, ID_1_MM, ID_2_MM, ID_3_MM, ID_3_MM)
# ICAO 9303: lines, and characters a line, of the machine-readable zone.
MRZ_SHAPES = {ID_1_MM: (3, 30), ID_2_MM: (2, 36), ID_3_MM: (2, 44)}
# A capital's mean advance, as a share of the font size.
LETTER_WIDTH = 0.68


@dataclass(frozen=True)
class PrintedDocument:
    """The flat print, with square corners and no hologram. A back has no portrait."""

    rgb: Rgb
    portrait: Box | None
    size_mm: tuple[float, float]
    fields: list[Box]  # what the holder fills in


@dataclass(frozen=True)
class _Page:
    """A side being drawn. Nothing that places a thing may be drawn from `holder`."""

    rgb: Rgb
    size_wh: tuple[int, int]
    design: np.random.Generator
    holder: np.random.Generator
    ink: Colour
    accent: Colour
    fields: list[Box] = field(default_factory=list)

    def write(self, text: str, x: float, y: float, size: float, colour: Colour, weight: int = 400) -> None:
        """`x` is a share of the width; `y` and `size` are shares of the height."""
        width, height = self.size_wh
        write(self.rgb, text, (x * width, y * height), size * height, colour, weight)

    def letters_in(self, span: float, size: float) -> int:
        return max(2, int(span * self.size_wh[0] / (LETTER_WIDTH * size * self.size_wh[1])))

    def region(self, box: Box) -> Rgb:
        left, top, right, bottom = np.rint(np.multiply(box, self.size_wh * 2)).astype(int)
        return self.rgb[top:bottom, left:right]


def draw_document(
    type_seed: int, holder_seed: int, *, back: bool = False, width_px: int = 960
) -> PrintedDocument:
    both_sides = np.random.default_rng([type_seed, 2])
    size_mm = FORMATS_MM[both_sides.integers(len(FORMATS_MM))]
    size_wh = width_px, round(width_px * size_mm[1] / size_mm[0])
    page = _Page(
        ink=random_colour(both_sides, (0, 0.6), (0.03, 0.25)),
        accent=random_colour(both_sides, (0.3, 1), (0.2, 0.65)),
        rgb=draw_security_print(both_sides, size_wh),
        size_wh=size_wh,
        design=np.random.default_rng([type_seed, 3, back]),
        holder=np.random.default_rng([holder_seed, 4, back]),
    )
    mrz_chance = 0.75 if back else {ID_1_MM: 0.15, ID_2_MM: 0.6, ID_3_MM: 0.92}[size_mm]
    bottom = 0.96
    if page.design.random() < mrz_chance:
        lines, length = MRZ_SHAPES[size_mm]
        bottom = _draw_mrz(page, lines if back else 2, length)
    if back:
        _draw_back(page, bottom)
        return PrintedDocument(page.rgb, None, size_mm, page.fields)
    return PrintedDocument(page.rgb, _draw_front(page, holder_seed, bottom), size_mm, page.fields)


def _draw_front(page: _Page, holder_seed: int, bottom: float) -> Box:
    rng, (width, height) = page.design, page.size_wh
    top = _draw_heading(page)
    tall = min(rng.uniform(0.44, 0.72), bottom - top - 0.01)
    wide = tall * rng.uniform(0.72, 0.84) * height / width
    inset, above = rng.uniform(0.02, 0.07), rng.uniform(top, bottom - tall)
    on_left = rng.random() < 0.8
    left = inset if on_left else 1 - inset - wide
    portrait = left, above, left + wide, above + tall
    text_left = left + wide + rng.uniform(0.02, 0.06) if on_left else rng.uniform(0.03, 0.2)
    text_right = 0.97 if on_left else left - 0.02

    photo = page.region(portrait)
    face = draw_portrait(holder_seed, (photo.shape[1], photo.shape[0]))
    if rng.random() < 0.3:  # Laser engraving is grey.
        face = cv2.cvtColor(cv2.cvtColor(face, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB)
    photo[:] = face if rng.random() < 0.6 else cv2.multiply(photo, face, scale=1 / 220)
    if rng.random() < 0.15:
        stroke(page.rgb, rectangle(*portrait)[[0, 1, 2, 3, 0]] * page.size_wh, page.accent, width / 480)

    extra = rng.choice(["ghost", "chip", "emblem", "none"], p=[0.4, 0.2, 0.15, 0.25])
    x, y = text_right - rng.uniform(0.13, 0.17), rng.uniform(top + 0.03, bottom - 0.3)
    if extra == "ghost":
        ghost = page.region((x, y, x + 0.38 * wide, y + 0.38 * tall))
        small = cv2.resize(face, (ghost.shape[1], ghost.shape[0]), interpolation=cv2.INTER_AREA)
        opacity = rng.uniform(0.3, 0.8)
        ghost[:] = cv2.addWeighted(small, opacity, ghost, 1 - opacity, 0)
    elif extra == "chip":
        _draw_chip(page, x + 0.06, y + 0.1)
    elif extra == "emblem":
        draw_emblem(rng, page.rgb, np.multiply((x + 0.06, y + 0.1), page.size_wh), 0.08 * height)

    _draw_fields(page, (text_left, top, text_right if extra == "none" else x, bottom - 0.08))
    _draw_signature(
        page, rng.uniform(text_left + 0.15, max(text_left + 0.16, text_right - 0.22)), bottom - 0.05
    )
    page.write("SPECIMEN", text_left, bottom - 0.02, 0.04, page.accent, 600)
    return portrait


def _draw_back(page: _Page, bottom: float) -> None:
    rng = page.design
    left = rng.uniform(0.04, 0.1)
    if rng.random() < 0.5:
        _draw_chip(page, 0.16, rng.uniform(0.25, 0.42))
        left = 0.28
    top = 0.05
    if rng.random() < 0.4:
        bars = page.region((rng.uniform(0.3, 0.6), 0.05, 0.95, 0.19))
        code = (page.holder.random((rng.choice([1, 12]), 90, 1)) < 0.5).repeat(3, 2).astype(np.uint8)
        bars[:] = cv2.resize(20 + 210 * code, bars.shape[1::-1], interpolation=cv2.INTER_NEAREST)
        top = 0.21
    if rng.random() < 0.4:
        draw_emblem(rng, page.rgb, np.multiply((0.87, 0.36), page.size_wh), 0.1 * page.size_wh[1])
    _draw_fields(page, (left, top, rng.uniform(0.7, 0.95), bottom - 0.06))
    page.write("SPECIMEN", left, bottom - 0.01, 0.045, page.accent, 600)


def _draw_heading(page: _Page) -> float:
    """Returns where the heading ends."""
    rng = page.design
    size, baseline, left = rng.uniform((0.04, 0.085, 0.03), (0.075, 0.12, 0.35))
    end, colour = baseline + rng.uniform(0.06, 0.09), page.accent
    if rng.random() < 0.25:
        dark = rng.random() < 0.6
        band = mix(page.accent, (255, 255, 255), 0 if dark else 0.7)
        fill(page.rgb, rectangle(-1, -1, 2, end - 0.01) * page.size_wh, band)
        colour = (245, 245, 240) if dark else page.ink
    for x in (0.09, 0.91):
        if rng.random() < (0.6 if x < 0.5 else 0.3):
            centre_xy = np.multiply((x, end / 2), page.size_wh)
            draw_emblem(rng, page.rgb, centre_xy, 0.4 * end * page.size_wh[1])
            left = max(left, 0.18)
    title = nonsense(rng, page.letters_in(rng.uniform(0.6, 1) * (0.88 - left), size))
    page.write(title, left, baseline, size, colour, int(rng.choice([400, 600, 800])))
    page.write(nonsense(rng, rng.integers(12, 36)).title(), left, baseline + 0.045, 0.033, colour)
    return float(end)


def _draw_fields(page: _Page, box: Box) -> None:
    rng, (left, top, right, bottom) = page.design, box
    size, weight = rng.uniform(0.034, 0.058), int(rng.choice([400, 500, 700]))
    pitch, labelled, capitals = size + rng.uniform(0.034, 0.06), rng.random() < 0.85, rng.random() < 0.75
    for row, y in enumerate(np.arange(top + pitch, bottom + 0.02, pitch)):
        columns = 2 if row > 1 and rng.random() < 0.45 else 1
        span = (right - left) / columns
        for x in left + span * np.arange(columns):
            if labelled:
                label = nonsense(
                    rng, min(int(rng.integers(5, 26)), page.letters_in(span, 0.023))
                ).capitalize()
                page.write(label, x, y - size, 0.026, page.accent)
            room = page.letters_in(span - 0.01, size)
            name = nonsense(page.holder, page.holder.integers(4, 16))
            date = ".".join(f"{part:02}" for part in page.holder.integers((1, 1, 1950), (29, 13, 2035)))
            values = name if capitals else name.title(), date, name[:2] + digits(page.holder, 7), name[0]
            value = values[0 if row < 2 else rng.choice(4, p=[0.3, 0.35, 0.25, 0.1])]
            page.write(value[:room], x, y, size, page.ink, weight)
            end = x + span * (len(value[:room]) + 0.5) / (room + 0.5)
            page.fields.append((x - 0.004, y - 0.95 * size, end, y + 0.2 * size))


def _draw_mrz(page: _Page, lines: int, length: int) -> float:
    """Returns where the zone begins."""
    size = 1.3 * page.size_wh[0] / page.size_wh[1] / length
    pitch, last, margin = page.design.uniform((1.4 * size, 0.91, 0.035), (1.8 * size, 0.95, 0.06))
    top = last - pitch * lines + 0.2 * size
    if page.design.random() < 0.4:
        fill(
            page.rgb, rectangle(-1, top, 2, 2) * page.size_wh, random_colour(page.design, (0, 0.06), (0.9, 1))
        )
    for line in range(lines):
        text = digits(page.holder, length - 12) if line % 2 else "P<UTO" + nonsense(page.holder, 18)
        for column, letter in enumerate(text.replace(" ", "<").ljust(length, "<")):
            x = margin + (1 - 2 * margin) * column / length
            page.write(letter, x, last - pitch * (lines - 1 - line), 0.9 * size, page.ink)
    return float(top)


def _draw_chip(page: _Page, x: float, y: float) -> None:
    gold = random_colour(page.design, (0.2, 0.6), (0.6, 0.85), (0.1, 0.14))
    centre_xy, scale = np.multiply((x, y), page.size_wh), page.size_wh[0]
    fill(page.rgb, oval(0, 0, 0.062, 0.052, 8) * scale + centre_xy, gold)
    for half_wh in ((0.062, 0.052), (0.062, 0.018), (0.02, 0.052)):
        stroke(page.rgb, oval(0, 0, *half_wh, 8) * scale + centre_xy, mix(gold, page.ink, 0.6), scale / 600)


def _draw_signature(page: _Page, x: float, y: float) -> None:
    along = np.linspace(0, 1, 120)
    cycles, phases = page.holder.uniform(2, 9, (3, 2)), page.holder.uniform(0, 2 * np.pi, (3, 2))
    loops = np.sin(2 * np.pi * cycles * along[:, None, None] + phases).sum(1) * (0.007, 0.016)
    curve = loops * (1.3 - along[:, None]) + np.outer(along, (0.18, -0.02)) + (x, y)
    stroke(page.rgb, curve * page.size_wh, page.ink, page.size_wh[0] / 500)
