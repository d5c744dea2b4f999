"""What is held up to the camera: a genuine document, or the stuff of an attack."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tiltproof.arrays import Array, Box, Rgb
from tiltproof.simulate.documents import PrintedDocument, draw_document
from tiltproof.simulate.holograms import Hologram, draw_hologram
from tiltproof.simulate.optics import Surface

METAL_LEVEL = 125  # an opaque patch mirrors the room, and so looks mid grey


@dataclass(frozen=True)
class DocumentType:
    seed: int
    opaque: bool = False  # a metal patch instead of a clear overlay
    back: bool = False
    width_px: int = 960

    def printed(self, holder: int) -> PrintedDocument:
        return draw_document(self.seed, holder, back=self.back, width_px=self.width_px)

    @cached_property
    def hologram(self) -> Hologram:
        blank = self.printed(0)
        return draw_hologram(
            self.seed, (blank.rgb.shape[0], blank.rgb.shape[1]), blank.portrait, opaque=self.opaque
        )


@dataclass(frozen=True)
class Specimen:
    """One holder's genuine document."""

    type: DocumentType
    holder: int

    @cached_property
    def printed(self) -> PrintedDocument:
        return self.type.printed(self.holder)

    @property
    def portrait(self) -> Box:
        if self.printed.portrait is None:
            raise ValueError("This side of the document has no portrait.")
        return self.printed.portrait

    @cached_property
    def hologram(self) -> Hologram:
        return self.type.hologram.placed(np.random.default_rng([self.type.seed, self.holder]))

    @cached_property
    def surface(self) -> Surface:
        metal = self.hologram.metal[..., None]
        face: Rgb = (self.printed.rgb * (1 - metal) + METAL_LEVEL * metal).astype(np.uint8)
        return Surface(face, self.printed.size_mm, self.hologram.layers)


@dataclass(frozen=True)
class Presentation:
    surface_at: Callable[[float], Surface]
    relight: Callable[[Array, float], Array] | None = None  # changes the radiance at a given time
    edit: Callable[[float], float] | None = None  # from the file's time to the time of filming
    retouch: Callable[[Rgb], Rgb] | None = None  # changes the card's picture once it is taken
    is_replayed: bool = False  # the picture is then shown on a display, and taken again
    edited: Box | None = None  # where the document was changed

    @classmethod
    def of(cls, surface: Surface) -> "Presentation":
        return cls(lambda _: surface)


Species = Callable[[Specimen, np.random.Generator], Presentation]
