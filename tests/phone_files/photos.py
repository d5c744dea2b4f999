"""Photos as phones and editors write them."""

import struct
from functools import partial

import cv2
import numpy as np
import pillow_heif
from PIL import ExifTags, Image, ImageCms

from phone_files.signals import wide_signal

# For each EXIF orientation, the stored picture that it makes upright.
STORED_AS = {
    1: lambda rgb: rgb,
    2: np.fliplr,
    3: lambda rgb: np.rot90(rgb, 2),
    4: np.flipud,
    5: lambda rgb: rgb.swapaxes(0, 1),
    6: np.rot90,
    7: lambda rgb: np.rot90(rgb, 2).swapaxes(0, 1),
    8: lambda rgb: np.rot90(rgb, -1),
}


def exif_of(orientation):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    return exif.tobytes()


def write_photo(rgb, folder, *, name="photo.jpg", kind="JPEG", mode=None, orientation=None, **options):
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    if orientation:
        rgb, options["exif"] = STORED_AS[orientation](rgb), exif_of(orientation)
    image = Image.fromarray(rgb)
    image = image.quantize() if mode == "P" else image.convert(mode) if mode else image
    image.save(path, kind, **({} if kind == "TIFF" else {"quality": 95}) | options)
    return path


def heic(rgb, folder, *, container=1, exif=1, **options):
    """`container` becomes the irot and imir boxes, which the encoder takes from the EXIF that it is given."""
    path = folder / "IMG_0001.HEIC"
    stored = Image.fromarray(STORED_AS[max(container, exif)](rgb))
    pillow_heif.encode(
        "RGB", stored.size, stored.tobytes(), path,
        exif=exif_of(container), quality=90, enc_params={"preset": "ultrafast"}, **options,
    )  # fmt: skip
    data = path.read_bytes()
    entry = partial(struct.pack, ">HHIH", ExifTags.Base.Orientation, 3, 1)
    assert data.count(entry(container)) == 1
    path.write_bytes(data.replace(entry(container), entry(exif)))
    return path


def sixteen_bit(rgb, folder):
    path = folder / "deep.png"
    path.write_bytes(cv2.imencode(".png", rgb[..., ::-1] * np.uint16(257))[1].tobytes())
    return path


def sixteen_bit_grey(rgb, folder):
    grey = cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY)
    return write_photo(grey * np.uint16(257), folder, name="deep.png", kind="PNG")


def mpo(rgb, folder):
    """A JPEG with a second picture after it, as phones store a depth or gain map."""
    return write_photo(
        rgb, folder, kind="MPO", orientation=6, save_all=True, append_images=[Image.new("RGB", (8, 8))]
    )


def in_p3(rgb):
    return np.rint(255 * wide_signal(rgb, 12, 13)).astype(np.uint8)


def p3_profile():
    """An sRGB profile, with the D50 colorants of Display P3 in place of its own."""
    profile = bytearray(ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes())
    colorants = {
        b"rXYZ": (0.51512, 0.24120, -0.00105),
        b"gXYZ": (0.29198, 0.69225, 0.04189),
        b"bXYZ": (0.15710, 0.06657, 0.78407),
    }
    for tag, xyz in colorants.items():
        (offset,) = struct.unpack_from(">I", profile, profile.index(tag) + 4)
        struct.pack_into(">3i", profile, offset + 8, *(round(value * 2**16) for value in xyz))
    return bytes(profile)


PHOTO_VARIANTS = {
    "plain": write_photo,
    **{f"exif_{tag}": partial(write_photo, orientation=tag) for tag in range(2, 9)},
    "mpo": mpo,
    "heic": heic,
    "heic_container_rotation": partial(heic, container=6),
    "heic_exif_rotation": partial(heic, exif=6),
    "heic_both_rotations": partial(heic, container=6, exif=6),
    "heic_display_p3": lambda rgb, folder: heic(in_p3(rgb), folder, icc_profile=p3_profile()),
    "heic_p3_code_points": lambda rgb, folder: heic(
        in_p3(rgb), folder, color_primaries=12, transfer_characteristics=13
    ),
    "display_p3": lambda rgb, folder: write_photo(in_p3(rgb), folder, icc_profile=p3_profile()),
    "16_bit": sixteen_bit,
    "16_bit_grey": sixteen_bit_grey,
    "grey": partial(write_photo, mode="L"),
    "cmyk": partial(write_photo, mode="CMYK"),
    "palette": partial(write_photo, name="photo.png", kind="PNG", mode="P"),
    "alpha": partial(write_photo, name="photo.png", kind="PNG", mode="RGBA"),
    "webp": partial(write_photo, name="photo.webp", kind="WEBP", orientation=8),
    "avif": partial(write_photo, name="photo.avif", kind="AVIF", orientation=6, speed=10),
    "tiff": partial(write_photo, name="photo.tif", kind="TIFF", orientation=6, compression="tiff_lzw"),
    "bmp": partial(write_photo, name="photo.bmp", kind="BMP"),
    "gif": partial(write_photo, name="photo.gif", kind="GIF"),
    "upper_case_extension": partial(write_photo, name="PHOTO.JPG"),
    "wrong_extension": partial(write_photo, name="photo.mp4"),
    "no_extension": partial(write_photo, name="pièce d'identité/photo 1"),
}
