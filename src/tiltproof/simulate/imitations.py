"""The materials of an attack: reprints, pictures of a hologram, and shop-bought foil."""

from dataclasses import replace

import cv2
import numpy as np

from tiltproof.arrays import Array, Rgb
from tiltproof.simulate.gratings import Gratings
from tiltproof.simulate.holograms import PERIODS_UM
from tiltproof.simulate.motifs import disc
from tiltproof.simulate.motion import Pose
from tiltproof.simulate.optics import FIELD_WH, Lamp, Lighting, Surface, radiance
from tiltproof.simulate.presentations import Specimen


def reprint(surface: Surface, rng: np.random.Generator, picture: Rgb | None = None) -> Surface:
    """A laminated colour print of the surface, or of `picture`: a little soft and off-colour."""
    soft = cv2.GaussianBlur(surface.print if picture is None else picture, (0, 0), 0.6)
    return replace(surface, print=cv2.transform(soft, np.diag(rng.uniform(0.92, 1.02, 3))), gratings=())


def snapshot(surface: Surface, rng: np.random.Generator) -> Rgb:
    """A photograph of the surface at whichever of a few tilts shows its hologram best."""
    torch = Lighting((Lamp(np.zeros(3), 0.02, np.full(3, 0.5)),), 0.45)
    poses = [
        Pose(cv2.Rodrigues(rng.normal(0, 0.25, 3) * (1, 1, 0))[0], np.array([0, 0, 300.0])) for _ in range(4)
    ]
    flat = np.zeros((*FIELD_WH[::-1], 2))
    takes = [radiance(replace(surface, gloss=0), pose, torch, flat, 1.5) for pose in poses]
    return cv2.convertScaleAbs(
        np.sqrt(max(takes, key=lambda take: float((take - surface.albedo).max(axis=2).clip(0).sum()))),
        alpha=255,
    )


def painted(specimen: Specimen, rng: np.random.Generator) -> Rgb:
    """The design coloured in with a rainbow in a picture editor."""
    artwork = specimen.hologram.artwork
    hue = cv2.resize(rng.uniform(0, 179, (5, 8)), artwork.shape[::-1]).astype(np.uint8)
    rainbow = cv2.cvtColor(
        cv2.merge([hue, np.full_like(hue, 190), np.full_like(hue, 245)]), cv2.COLOR_HSV2RGB
    )
    opacity = artwork * np.float32(rng.uniform(0.5, 0.9) / 255)
    return cv2.blendLinear(rainbow, specimen.surface.print, opacity, 1 - opacity)


def plain_foil(coverage: Array, rng: np.random.Generator) -> tuple[Gratings, ...]:
    """One sheet with the same two crossed gratings everywhere, cut to `coverage`."""
    angle, period_um, spread = rng.uniform(0, np.pi), rng.uniform(*PERIODS_UM), rng.uniform(0.06, 0.14)
    layers = tuple(Gratings.blank(coverage.shape, spread) for _ in range(rng.integers(1, 3)))
    for order, layer in enumerate(layers):
        layer.stamp(coverage.astype(np.float32), angle + order * np.pi / 2, period_um)
    return layers


def faceted_foil(coverage: Array, rng: np.random.Generator) -> tuple[Gratings, ...]:
    """A sheet of small facets, each with a grating of its own, cut to `coverage`."""
    seeds = (rng.random(coverage.shape) > rng.uniform(150, 900) / coverage.size).astype(np.uint8)
    facets = cv2.distanceTransformWithLabels(seeds, cv2.DIST_L2, 3)[1]
    angles = rng.uniform(0, np.pi, facets.max() + 1).astype(np.float32)
    layer = Gratings.blank(coverage.shape, rng.uniform(0.05, 0.11))
    layer.stamp(coverage.astype(np.float32), angles[facets], rng.uniform(*PERIODS_UM))
    return (layer,)


def rough_cut(specimen: Specimen, rng: np.random.Generator) -> Array:
    """The design as scissors manage it: fine gaps closed, strokes thickened, edges astray."""
    artwork = specimen.hologram.artwork
    width = artwork.shape[1]
    blade = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (round(width * rng.uniform(0.018, 0.03)),) * 2)
    blobs = cv2.dilate(
        cv2.morphologyEx(artwork, cv2.MORPH_CLOSE, blade), np.ones((width // 200,) * 2, np.uint8)
    )
    astray = cv2.resize(
        rng.normal(0, 0.004 * width, (8, 12, 2)), artwork.shape[::-1], interpolation=cv2.INTER_CUBIC
    )
    cut: Array = (
        cv2.remap(
            blobs,
            (np.indices(artwork.shape[::-1]).T + astray).astype(np.float32, order="C"),
            None,
            cv2.INTER_LINEAR,
        )
        / 255
    )
    return cut


def landmarks(specimen: Specimen, count: int) -> list[complex]:
    """The centres of the design's largest motifs, in card widths."""
    artwork = specimen.hologram.artwork
    density = cv2.GaussianBlur(
        cv2.resize(artwork, None, fx=0.1, fy=0.1, interpolation=cv2.INTER_AREA), (0, 0), 3
    )
    centres = []
    for _ in range(count):
        x, y = cv2.minMaxLoc(density)[3]
        centres.append(complex(x, y) / density.shape[1])
        density[disc(centres[-1], 0.2).coverage(density.shape, 0) > 0] = 0
    return centres
