"""Simulated clips, as video files and photos."""

from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np
from PIL import Image

from tiltproof.arrays import Array, Rgb
from tiltproof.files import replacing
from tiltproof.simulate.camera import Camera
from tiltproof.simulate.conditions import Conditions
from tiltproof.simulate.motion import Recording, Script
from tiltproof.simulate.presentations import DocumentType, Presentation, Specimen
from tiltproof.simulate.species import SPECIES


@dataclass(frozen=True)
class Shot:
    """Everything that decides a clip: the same shot always gives the same pictures."""

    document_type: DocumentType
    holder: int
    species: str
    conditions: Conditions
    short_side_px: int | None = 720  # None skips the scene, and gives a rectified clip
    fps: int = 15
    recording: Recording | None = None
    script: Script | None = None

    def presentation(self) -> Presentation:
        rng = np.random.default_rng([self.conditions.seed, 5])
        return SPECIES[self.species](Specimen(self.document_type, self.holder), rng)

    def camera(self) -> Camera:
        return Camera(self.presentation(), self.conditions, self.short_side_px, self.recording, self.script)

    def save(self, path: Path) -> Path:
        """A video, or a photo if the name ends in .jpg."""
        if path.suffix == ".jpg":
            with replacing(path) as draft:
                Image.fromarray(self.camera().picture(0)).save(
                    draft, quality=110 - round(self.conditions.crf)
                )
            return path
        options = {"crf": str(self.conditions.crf), "preset": "superfast"}
        return write_video(path, self.camera().film(self.fps), self.fps, options)


def write_video(
    path: Path, pictures: Iterable[Rgb], fps: int, options: dict[str, str], codec: str = "libx264"
) -> Path:
    with replacing(path) as draft, av.open(draft, "w") as container:
        stream = container.add_stream(codec, Fraction(fps), options)
        assert isinstance(stream, av.VideoStream)
        stream.codec_context.colorspace = 6  # BT.601, which is what OpenCV converts to
        stream.codec_context.thread_count = 1  # threads would make the bytes depend on the machine
        for index, picture in enumerate(pictures):
            if index == 0:
                stream.codec_context.height, stream.codec_context.width = picture.shape[:2]
            planes: Array = cv2.cvtColor(picture, cv2.COLOR_RGB2YUV_I420)
            container.mux(stream.encode(av.VideoFrame.from_ndarray(planes, format="yuv420p")))
        container.mux(stream.encode(None))
    return path
