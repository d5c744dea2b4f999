import struct
import zlib

import numpy as np
import pytest
from colour_chart import FPS, chart, clip, decode
from phone_files import PHOTO_VARIANTS, write_photo, write_video
from phone_files.videos import BROWSER

from tiltproof.errors import TiltproofError
from tiltproof.media import Limits, open_capture, read_photo

PIXELS = 128 * 96
JUST_UNDER = [("bytes", 500), ("duration_s", 0.3), ("frames", 11), ("video_pixels", PIXELS - 1)]
JUST_ENOUGH = Limits(duration_s=0.4, frames=12, video_pixels=PIXELS, photo_pixels=PIXELS)


def exceeding(limit):
    return pytest.raises(TiltproofError, match=limit, check=lambda error: error.code == "limit_exceeded")


@pytest.mark.parametrize(("limit", "amount"), JUST_UNDER)
def test_headers_are_refused_before_any_decoding(limit, amount, tmp_path):
    path = write_video(clip(), FPS, tmp_path)
    assert len(decode(path, limits=JUST_ENOUGH)[0]) == 12
    with exceeding(limit), open_capture(path, limits=Limits(**{limit: amount})):
        pass


def test_a_matroska_duration_is_refused_at_once_but_a_late_start_is_not(tmp_path):
    path = write_video(clip(), FPS, tmp_path, muxer="matroska", times=3600 + np.arange(12) / FPS)
    assert len(decode(path)[0]) == 12
    with open_capture(path, limits=Limits(duration_s=0.3)) as capture, exceeding("duration_s"):
        next(capture.frames())


@pytest.mark.parametrize(("limit", "amount"), [("duration_s", 0.3), ("frames", 11)])
def test_a_stream_that_declares_nothing_is_stopped_while_decoding(limit, amount, tmp_path):
    path = write_video(clip(), FPS, tmp_path, codec="libvpx", **BROWSER)
    with open_capture(path, limits=Limits(**{limit: amount})) as capture, exceeding(limit):
        list(capture.frames())


@pytest.mark.parametrize("size", [(256, 192), (1600, 1200)], ids=["decoded", "stopped by the decoder"])
def test_a_header_that_understates_the_frame_size(size, tmp_path):
    data = write_video([np.zeros((*size[::-1], 3), np.uint8)] * 3, FPS, tmp_path).read_bytes()
    lie = data.replace(struct.pack(">HH", *size), struct.pack(">HH", 128, 96))
    with open_capture(lie, limits=JUST_ENOUGH) as capture, exceeding("video_pixels"):
        next(capture.frames())


@pytest.mark.parametrize(("limit", "amount"), JUST_UNDER)
def test_frame_folders_obey_the_same_limits(limit, amount, tmp_path):
    for index in range(12):
        write_photo(chart(), tmp_path, name=f"{index}.jpg")
    assert len(decode(tmp_path, frames_fps=FPS, limits=JUST_ENOUGH)[0]) == 12
    with exceeding(limit):
        decode(tmp_path, frames_fps=FPS, limits=Limits(**{limit: amount}))


def test_an_endless_stream_is_not_read_far_past_the_limit():
    class Endless:
        given = 0

        def read(self, count):
            self.given += count
            return bytes(count)

    stream = Endless()
    with exceeding("bytes"):
        decode(stream, limits=Limits(bytes=3_000_000))
    assert stream.given < 5_000_000


@pytest.mark.parametrize("variant", ["plain", "heic", "webp", "avif", "tiff", "palette"])
def test_photo_pixels(variant, tmp_path):
    path = PHOTO_VARIANTS[variant](chart(), tmp_path)
    assert read_photo(path, JUST_ENOUGH).shape == chart().shape
    with exceeding("photo_pixels"):
        read_photo(path, Limits(photo_pixels=PIXELS - 1))


def test_a_picture_bomb_is_refused_by_its_header(tmp_path):
    data = write_photo(chart(), tmp_path, kind="PNG").read_bytes()
    header = b"IHDR" + struct.pack(">II", 60_000, 60_000) + data[24:29]
    with exceeding("photo_pixels"):
        read_photo(data[:12] + header + struct.pack(">I", zlib.crc32(header)) + data[33:])
