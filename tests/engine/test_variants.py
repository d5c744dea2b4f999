"""However a phone saves a capture, it gets the plain file's verdict."""

from functools import cache

import numpy as np
import pytest
from phone_files import PHOTO_VARIANTS, VIDEO_VARIANTS
from studio import codes, shot

FPS = 10
DAMAGED = ("cut_short", "damaged_packets")


@cache
def filmed(species):
    return list(shot(species, short_side_px=480, duration_s=4.5).camera().film(FPS))


@pytest.mark.parametrize("variant", VIDEO_VARIANTS)
@pytest.mark.parametrize(("species", "verdict"), [("genuine", "genuine"), ("photo_replacement", "attack")])
def test_video(species, verdict, variant, verifier, tmp_path):
    result = verifier.verify(VIDEO_VARIANTS[variant](filmed(species), FPS, tmp_path))
    assert result.verdict == verdict
    assert ("damaged_file" in codes(result)) == (variant in DAMAGED)


@pytest.mark.parametrize("variant", PHOTO_VARIANTS)
def test_photo(variant, verifier, tmp_path):
    camera = shot(short_side_px=480).camera()
    result = verifier.verify(PHOTO_VARIANTS[variant](camera.picture(0), tmp_path))
    assert result.verdict == ("retry" if "grey" in variant else "unverified")
    assert np.abs(np.array(result.document.corners) - camera.corners_xy(0)).max() < 10
