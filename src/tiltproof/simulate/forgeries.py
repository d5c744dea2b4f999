"""The attacks that leave their mark in a single picture: screens, prints and edits."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import cv2
import numpy as np
from numpy.random import Generator

from tiltproof.arrays import Box, Rgb
from tiltproof.simulate import edits
from tiltproof.simulate.imitations import snapshot
from tiltproof.simulate.portraits import draw_portrait
from tiltproof.simulate.presentations import Presentation, Species, Specimen
from tiltproof.simulate.printers import inkjet_print, laser_print, plastic_print

Printer = Callable[[Generator, Rgb, float], Rgb]
Edit = Callable[[Specimen, Generator], tuple[Callable[[Rgb], Rgb], Box]]  # what it does, and where


def screen_replay(specimen: Specimen, rng: Generator) -> Presentation:
    return replace(Presentation.of(specimen.surface), is_replayed=True)


def copied_by(printer: Printer, gloss: float, edit: Edit | None = None) -> Species:
    def copy(specimen: Specimen, rng: Generator) -> Presentation:
        surface = specimen.surface
        change, box = edit(specimen, rng) if edit else (lambda picture: picture, None)
        picture = printer(rng, change(snapshot(surface, rng)), surface.print.shape[1] / surface.size_mm[0])
        printed = replace(
            surface, print=picture, gratings=(), gloss=gloss, roughness=0.06 if gloss == 1 else 0.4
        )
        return replace(Presentation.of(printed), edited=box)

    return copy


def retouched_by(edit: Edit) -> Species:
    """A picture of the genuine document, changed after it was taken."""

    def retouched(specimen: Specimen, rng: Generator) -> Presentation:
        change, box = edit(specimen, rng)
        return replace(Presentation.of(specimen.surface), retouch=change, edited=box)

    return retouched


def pasted_portrait(specimen: Specimen, rng: Generator) -> Presentation:
    """A paper photo glued onto the genuine document, whether or not a hologram lies there."""
    surface, portrait = specimen.surface, specimen.portrait
    picture, covered = edits.stuck_on(rng, surface.print, portrait, _stranger(rng))
    gratings = tuple(layer.scaled(1 - covered) for layer in surface.gratings)
    return replace(Presentation.of(replace(surface, print=picture, gratings=gratings)), edited=portrait)


def _new_face(specimen: Specimen, rng: Generator) -> tuple[Callable[[Rgb], Rgb], Box]:
    return _repeatable(rng, edits.blended, specimen.portrait, _stranger(rng))


def _new_text(specimen: Specimen, rng: Generator) -> tuple[Callable[[Rgb], Rgb], Box]:
    return _repeatable(rng, edits.rewritten, _any_field(specimen, rng))


def _other_text(specimen: Specimen, rng: Generator) -> tuple[Callable[[Rgb], Rgb], Box]:
    donor = specimen.type.printed(int(rng.integers(2**31))).rgb
    return _repeatable(rng, edits.moved, _any_field(specimen, rng), cv2.GaussianBlur(donor, (0, 0), 0.7))


def _repeatable(
    rng: Generator, edit: Callable[..., Rgb], box: Box, *material: Rgb
) -> tuple[Callable[[Rgb], Rgb], Box]:
    """The same edit in every frame."""
    seed = rng.integers(2**31)
    return lambda picture: edit(np.random.default_rng(seed), picture, box, *material), box


def _any_field(specimen: Specimen, rng: Generator) -> Box:
    return specimen.printed.fields[rng.integers(len(specimen.printed.fields))]


def _stranger(rng: Generator) -> Rgb:
    return draw_portrait(int(rng.integers(2**31)), (300, 380))


FORGERIES: dict[str, Species] = {
    "screen_replay": screen_replay,
    "laser_copy": copied_by(laser_print, gloss=0.3),
    "inkjet_copy": copied_by(inkjet_print, gloss=0.3),
    "grey_copy": copied_by(partial(laser_print, grey=True), gloss=0.3),
    "plastic_copy": copied_by(plastic_print, gloss=1),
    "edited_copy": copied_by(laser_print, gloss=1, edit=_new_text),
    "pasted_portrait": pasted_portrait,
    "blended_portrait": retouched_by(_new_face),
    "rewritten_field": retouched_by(_new_text),
    "moved_field": retouched_by(_other_text),
}
ONLY_IN_PHOTOS = ("blended_portrait", "rewritten_field", "moved_field")
