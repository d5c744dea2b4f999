"""Whatever the bytes: a result or a TiltproofError, and nothing on standard error."""

import numpy as np
import pytest
from colour_chart import FPS, chart, clip, decode
from hypothesis import given, settings
from hypothesis import strategies as st
from phone_files import PHOTO_VARIANTS, VIDEO_VARIANTS, write_video

from tiltproof.errors import TiltproofError
from tiltproof.media import Limits

SMALL = Limits(video_pixels=10**6, photo_pixels=10**6)

VIDEOS = ["anamorphic", "hdr_hlg", "extra_tracks", "fragmented", "size_change", "webm_vp9", "webm_av1"]
PHOTOS = ["mpo", "heic_both_rotations", "display_p3", "palette", "webp", "avif", "tiff", "bmp", "gif"]
WRITERS = {
    **{name: lambda folder, name=name: VIDEO_VARIANTS[name](clip(), FPS, folder) for name in VIDEOS},
    **{name: lambda folder, name=name: PHOTO_VARIANTS[name](chart(), folder) for name in PHOTOS},
    **{
        name: lambda folder, name=name: write_video(clip(), FPS, folder, muxer=name)
        for name in ("avi", "mpegts")
    },
}


@st.composite
def spoiled(draw, original):
    data = bytearray(original)
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    for _ in range(draw(st.integers(0, 6))):
        offset = rng.integers(len(data))
        data[offset : offset + draw(st.integers(0, 4))] = draw(st.binary(max_size=4))
    return bytes(data[: rng.integers(len(data))] if draw(st.booleans()) else data)


@pytest.mark.parametrize("name", WRITERS)
@pytest.mark.filterwarnings("error")
def test_truncated_and_mutated_media(name, tmp_path, capfd):
    original = WRITERS[name](tmp_path).read_bytes()
    capfd.readouterr()

    @settings(max_examples=60, derandomize=True, database=None, deadline=None)
    @given(spoiled(original))
    def check(data):
        try:
            frames, _ = decode(data, limits=SMALL)
            pictures = [frame.rgb() for frame in frames]
        except TiltproofError as error:
            assert error.code in ("unreadable", "limit_exceeded")
            return
        assert frames[0].time_s == 0
        assert (np.diff([frame.time_s for frame in frames]) > 0).all()
        assert all(picture.dtype == np.uint8 and picture.shape[2] == 3 for picture in pictures)
        assert all(frame.thumbnail().shape == (48, 48) for frame in frames)

    check()
    assert capfd.readouterr().err == ""
