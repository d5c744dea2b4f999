"""The genuine presentation and every species of attack, under the names that the public datasets use."""

from collections.abc import Callable
from dataclasses import replace

import cv2
import numpy as np
from numpy.random import Generator

from tiltproof.arrays import Array
from tiltproof.simulate.forgeries import FORGERIES
from tiltproof.simulate.gratings import Gratings
from tiltproof.simulate.holograms import draw_hologram
from tiltproof.simulate.imitations import (
    faceted_foil,
    landmarks,
    painted,
    plain_foil,
    reprint,
    rough_cut,
    snapshot,
)
from tiltproof.simulate.motifs import Motif, disc, flower, globe, stars
from tiltproof.simulate.motion import Wander
from tiltproof.simulate.optics import Surface
from tiltproof.simulate.portraits import draw_portrait
from tiltproof.simulate.presentations import Presentation, Species, Specimen


def genuine(specimen: Specimen, rng: Generator) -> Presentation:
    return Presentation.of(specimen.surface)


def copy_with(gloss: float, roughness: float) -> Species:
    return lambda specimen, rng: Presentation.of(
        replace(reprint(specimen.surface, rng), gloss=gloss, roughness=roughness)
    )


def pseudo_holo_copy(specimen: Specimen, rng: Generator) -> Presentation:
    return Presentation.of(reprint(specimen.surface, rng, painted(specimen, rng)))


def photo_holo_copy(specimen: Specimen, rng: Generator) -> Presentation:
    return Presentation.of(reprint(specimen.surface, rng, snapshot(specimen.surface, rng)))


def photo_replacement(specimen: Specimen, rng: Generator) -> Presentation:
    return Presentation.of(_with_other_portrait(specimen, rng, opacity=1, hologram_left=0))


def face_replacement(specimen: Specimen, rng: Generator) -> Presentation:
    """An oval sticker over the face alone, which leaves the rim of the portrait live."""
    share = rng.uniform(0.6, 0.85)
    return Presentation.of(_with_other_portrait(specimen, rng, opacity=1, hologram_left=0, oval=share))


def transparent_photo(specimen: Specimen, rng: Generator) -> Presentation:
    return Presentation.of(
        _with_other_portrait(specimen, rng, opacity=0.75, hologram_left=rng.uniform(0.3, 0.6))
    )


def foiled_portrait(specimen: Specimen, rng: Generator) -> Presentation:
    """A replaced portrait with foil over it, so that the face still flashes."""
    surface = _with_other_portrait(specimen, rng, opacity=1, hologram_left=0)
    window = np.zeros(surface.print.shape[:2])
    window[_portrait_pixels(specimen)] = 0.6
    return Presentation.of(replace(surface, gratings=surface.gratings + faceted_foil(window, rng)))


def plastified_led(specimen: Specimen, rng: Generator) -> Presentation:
    path = Wander(rng, 3, 0.2, 0.6)

    def rings(light: Array, time_s: float) -> Array:
        x, y, hue = path(time_s)
        colour = 0.5 + 0.5 * np.cos(2 * hue + time_s + np.array([0, 2.1, 4.2]))
        ring = _spot(light, complex(0.5 + 0.2 * x, 0.3 + 0.15 * y), radius=0.12, softness=0.012)
        lit: Array = light * (0.7 + 0.5 * colour).astype(np.float32) + ring * colour.astype(np.float32)
        return lit

    return replace(Presentation.of(reprint(specimen.surface, rng)), relight=rings)


def laser(specimen: Specimen, rng: Generator) -> Presentation:
    path, aim = Wander(rng, 2, 0.3, 1.5), landmarks(specimen, 1)[0]

    def dot(light: Array, time_s: float) -> Array:
        spot = _spot(light, aim + 0.05 * complex(*path(time_s)), radius=0, softness=0.012)
        lit: Array = light + spot * np.array([4, 0.15, 0.15], np.float32)
        return lit

    return replace(Presentation.of(reprint(specimen.surface, rng)), relight=dot)


def swap_of(count: int) -> Species:
    """Prints of the document, each with its hologram in another state, shown in turn."""

    def swap(specimen: Specimen, rng: Generator) -> Presentation:
        prints = [reprint(specimen.surface, rng, snapshot(specimen.surface, rng)) for _ in range(count)]
        turn_s = rng.uniform(0.5, 1.6)
        return Presentation(lambda time_s: prints[int(time_s / turn_s) % count])

    return swap


def bait_and_switch(specimen: Specimen, rng: Generator) -> Presentation:
    """The genuine document for most of the clip, and a copy with another portrait for the rest."""
    forged = reprint(_with_other_portrait(specimen, rng, opacity=1, hologram_left=0), rng)
    start_s, length_s = rng.uniform(0, 3), rng.uniform(1, 2)
    return Presentation(lambda time_s: forged if 0 <= time_s - start_s < length_s else specimen.surface)


def foil_on_copy(
    foil: Callable[[Array, Generator], tuple[Gratings, ...]], cut: Callable[[Specimen, Generator], Array]
) -> Species:
    return lambda specimen, rng: Presentation.of(
        replace(reprint(specimen.surface, rng), gratings=foil(cut(specimen, rng), rng))
    )


def other_hologram(specimen: Specimen, rng: Generator) -> Presentation:
    """A real hologram, lifted from another type of document."""
    height, width = specimen.surface.print.shape[:2]
    other = draw_hologram(
        int(rng.integers(2**31)), (height, width), specimen.printed.portrait, opaque=specimen.type.opaque
    )
    return Presentation.of(replace(reprint(specimen.surface, rng), gratings=other.layers))


def looped(specimen: Specimen, rng: Generator) -> Presentation:
    length_s = round(rng.uniform(1.5, 2.4) * 3) / 3
    if rng.random() < 0.5:
        return replace(genuine(specimen, rng), edit=lambda time_s: (time_s + 1e-6) % length_s)
    return replace(
        genuine(specimen, rng), edit=lambda time_s: abs((time_s + length_s) % (2 * length_s) - length_s)
    )


def spliced(specimen: Specimen, rng: Generator) -> Presentation:
    cut_s, skipped_s = rng.uniform(1.5, 3.5), rng.uniform(20, 60)
    return replace(genuine(specimen, rng), edit=lambda time_s: time_s + skipped_s * (time_s > cut_s))


def _whole_sheet(specimen: Specimen, rng: Generator) -> Array:
    return np.full(specimen.surface.print.shape[:2], rng.uniform(0.3, 0.7))


def _exact_cut(specimen: Specimen, rng: Generator) -> Array:
    return specimen.hologram.artwork / 320


def _stickers(*motifs: Motif) -> Callable[[Specimen, Generator], Array]:
    def cut(specimen: Specimen, rng: Generator) -> Array:
        shape = specimen.surface.print.shape[:2]
        places = zip(motifs, landmarks(specimen, len(motifs)), strict=True)
        elements = [
            element for motif, centre in places for element in motif(rng, centre, rng.uniform(0.08, 0.12))
        ]
        coverage: Array = np.max([element.coverage(shape, 0.008) for element in elements], axis=0)
        return coverage

    return cut


def _portrait_pixels(specimen: Specimen) -> tuple[slice, slice]:
    height, width = specimen.surface.print.shape[:2]
    left, top, right, bottom = (np.array(specimen.portrait) * (width, height, width, height)).astype(int)
    return slice(top, bottom), slice(left, right)


def _with_other_portrait(
    specimen: Specimen, rng: Generator, opacity: float, hologram_left: float, oval: float = 2
) -> Surface:
    """`oval` is the size of what is covered, as a share of the portrait."""
    where, picture = _portrait_pixels(specimen), specimen.surface.print.copy()
    height, width = picture[where].shape[:2]
    other = draw_portrait(int(rng.integers(2**31)), (width, height))
    covered = np.hypot(np.linspace(-1, 1, width), np.linspace(-1, 1, height)[:, None]) < oval
    picture[where][covered] = cv2.addWeighted(other, opacity, picture[where], 1 - opacity, 0)[covered]
    shown = np.ones(picture.shape[:2], np.float32)
    shown[where][covered] = hologram_left
    return replace(
        specimen.surface,
        print=picture,
        gratings=tuple(layer.scaled(shown) for layer in specimen.surface.gratings),
    )


def _spot(light: Array, centre: complex, radius: float, softness: float) -> Array:
    """A soft ring, or with no radius a dot, as (height, width, 1)."""
    y, x = (axis.astype(np.float32) / light.shape[1] for axis in np.ogrid[: light.shape[0], : light.shape[1]])
    distance = np.hypot(x - np.float32(centre.real), y - np.float32(centre.imag))
    spot: Array = np.exp(-0.5 * np.minimum(np.square((distance - radius) / softness), 60))[..., None]
    return spot


ATTACKS: dict[str, Species] = {
    "copy_without_holo": copy_with(gloss=1, roughness=0.06),
    "pseudo_holo_copy": pseudo_holo_copy,
    "photo_holo_copy": photo_holo_copy,
    "photo_replacement": photo_replacement,
    "no_holo": copy_with(gloss=0.8, roughness=0.3),
    "plastified_lowreflect": copy_with(gloss=0.4, roughness=0.1),
    "plastified_noholo": copy_with(gloss=2, roughness=0.05),
    "plastified_led": plastified_led,
    "laser": laser,
    "swap": swap_of(2),
    "swap_three": swap_of(3),
    "plain_holo": foil_on_copy(plain_foil, _whole_sheet),
    "leaf_holo": foil_on_copy(faceted_foil, _whole_sheet),
    "double_sticker": foil_on_copy(
        plain_foil, _stickers(flower, lambda rng, at, radius: iter([disc(at, 0.6 * radius)]))
    ),
    "holo_star_world": foil_on_copy(faceted_foil, _stickers(stars, globe)),
    "holo_completemask": foil_on_copy(plain_foil, rough_cut),
    "looped": looped,
    "spliced": spliced,
    "other_hologram": other_hologram,
    "one_sheet": foil_on_copy(plain_foil, _exact_cut),
    "transparent_photo": transparent_photo,
    "faceted_cutout": foil_on_copy(faceted_foil, _exact_cut),
    "foiled_portrait": foiled_portrait,
    "face_replacement": face_replacement,
    "bait_and_switch": bait_and_switch,
    **FORGERIES,
}
SPECIES: dict[str, Species] = {"genuine": genuine, **ATTACKS}

ON_THE_PORTRAIT = (
    "photo_replacement",
    "transparent_photo",
    "foiled_portrait",
    "face_replacement",
)  # only an overlay can show these
NEED_A_SCENE = ("spliced",)  # rectifying hides the jump
