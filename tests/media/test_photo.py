import itertools
import struct
import warnings

import cv2
import numpy as np
import pytest
from colour_chart import chart, difference
from phone_files import PHOTO_VARIANTS, photos, write_photo
from PIL import Image

from tiltproof.media import open_capture, photo, read_photo


@pytest.mark.parametrize("variant", PHOTO_VARIANTS)
def test_variant_decodes_to_the_scene(variant, tmp_path):
    with open_capture(PHOTO_VARIANTS[variant](chart(), tmp_path)) as capture:
        (frame,) = capture.frames()
    grey = cv2.cvtColor(chart(), cv2.COLOR_RGB2GRAY)

    assert (capture.is_photo, capture.damaged, frame.time_s) == (True, 0, 0)
    assert (frame.rgb().shape, frame.rgb().dtype) == (chart().shape, np.uint8)
    assert frame.rgb().flags.c_contiguous
    assert difference(frame.rgb(), cv2.merge([grey] * 3) if "grey" in variant else chart()) <= 3
    assert frame.thumbnail().shape == (48, 48)
    assert difference(frame.thumbnail(), grey) <= 3


@pytest.mark.parametrize("orientation", range(2, 9))
def test_heic_is_turned_once(orientation, tmp_path):
    path = photos.heic(chart(), tmp_path, container=orientation, exif=orientation)
    assert difference(read_photo(path), chart()) <= 3


def test_strips_join_up(tmp_path, monkeypatch):
    monkeypatch.setattr(photo, "STRIP_PIXELS", 1000)
    assert np.array_equal(read_photo(write_photo(chart(), tmp_path, kind="PNG", orientation=6)), chart())


def grey_ink_profile():
    """An ICC profile of a press whose three coloured inks are all grey, with a lightness of 50."""
    ramp = bytes(range(256))
    lab = [
        (0 if inks[3] else 128 if any(inks) else 255, 128, 128)
        for inks in itertools.product((0, 1), repeat=4)
    ]
    identity = struct.pack(">9i", *np.eye(3, dtype=int).ravel() << 16)
    table = (
        b"mft1" + bytes([0, 0, 0, 0, 4, 3, 2, 0]) + identity + ramp * 4 + np.uint8(lab).tobytes() + ramp * 3
    )
    header = struct.pack(">I4xI12s12x4s88x", 144 + len(table), 0x02100000, b"prtrCMYKLab ", b"acsp")
    return header + struct.pack(">I4sII", 1, b"A2B0", 144, len(table)) + table


def test_cmyk_goes_through_its_profile(tmp_path):
    Image.new("CMYK", (8, 8), (255, 0, 0, 0)).save(tmp_path / "ink.jpg", icc_profile=grey_ink_profile())
    assert read_photo(tmp_path / "ink.jpg")[4, 4] == pytest.approx([119] * 3, abs=3)


@pytest.mark.parametrize(
    "metadata",
    [
        {"icc_profile": b"not a profile"},
        {"icc_profile": grey_ink_profile()},
        {"exif": b"Exif\0\0not a directory"},
        {"exif": photos.exif_of(1)[:-9]},
        {"exif": photos.exif_of(9)},
    ],
)
@pytest.mark.parametrize("kind", ["JPEG", "PNG"])
@pytest.mark.filterwarnings("error")
def test_broken_metadata_does_not_spoil_a_sound_picture(kind, metadata, tmp_path):
    assert difference(read_photo(write_photo(chart(), tmp_path, kind=kind, **metadata)), chart()) <= 3


@pytest.mark.parametrize(
    ("mode", "pixels", "options", "on_white", "on_black"),
    [
        ("1", [0, 1], {}, [0, 255], [0, 255]),
        ("LA", [(0, 0), (0, 255), (0, 128)], {}, [255, 0, 127], [0, 0, 0]),
        ("RGBA", [(255, 255, 255, 0), (255, 255, 255, 255)], {}, [255, 255], [0, 255]),
        ("L", [7, 90], {"transparency": 7}, [255, 90], [0, 90]),
        ("P", [0, 1], {"transparency": b"\0\xff"}, [255, 90], [0, 90]),
    ],
)
def test_masks_on_a_backdrop(mode, pixels, options, on_white, on_black, tmp_path):
    image = Image.new(mode, (len(pixels), 1))
    if mode == "P":
        image.putpalette([7, 7, 7, 90, 90, 90])
    image.putdata(pixels)
    image.save(tmp_path / "mask.png", **options)
    assert read_photo(tmp_path / "mask.png")[0, :, 1].tolist() == on_white
    assert read_photo(tmp_path / "mask.png", backdrop=0)[0, :, 1].tolist() == on_black


@pytest.mark.parametrize("variant", ["plain", "palette", "tiff", "heic", "avif"])
@pytest.mark.filterwarnings("error")
def test_the_hosts_pillow_settings_neither_bind_nor_change(variant, tmp_path, monkeypatch):
    path = PHOTO_VARIANTS[variant](chart(), tmp_path)
    monkeypatch.setattr(photo, "STRIP_PIXELS", 1000)
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 1000)
    filters = list(warnings.filters)
    assert read_photo(path).shape == chart().shape
    assert (Image.MAX_IMAGE_PIXELS, warnings.filters, "HEIF" in Image.OPEN) == (1000, filters, False)
