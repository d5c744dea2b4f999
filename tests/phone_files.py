"""Writers of the files that people really send. Each variant holds the same scene as the plain one."""

import io
import os
import struct
from fractions import Fraction
from functools import partial

import av
import cv2
import numpy as np
import pillow_heif
from PIL import ExifTags, Image, ImageCms

os.environ.setdefault("SVT_LOG", "1")  # the AV1 encoder prints a banner otherwise

# One tick divides the frame time of every common rate.
TIME_BASE = Fraction(1, 90_000)

ENCODER_OPTIONS = {
    "libx264": {"preset": "veryfast", "crf": "16"},
    "libx265": {"preset": "ultrafast", "crf": "14", "x265-params": "log-level=none"},
    "libvpx": {"deadline": "realtime", "cpu-used": "8", "crf": "4", "qmax": "10", "b": "20M"},
    "libvpx-vp9": {"deadline": "realtime", "cpu-used": "8", "crf": "12", "b": "0", "lag-in-frames": "0"},
    "libsvtav1": {"preset": "11", "crf": "12"},
}

# Code points of ITU-T H.273: matrix, primaries, transfer.
BT709, BT601, HLG, PQ, P3 = (1, 1, 1), (6, 6, 6), (9, 9, 18), (9, 9, 16), (1, 12, 13)
LUMA_WEIGHTS = {1: (0.2126, 0.7152, 0.0722), 6: (0.299, 0.587, 0.114), 9: (0.2627, 0.6780, 0.0593)}
CHROMATICITIES = {
    1: [(0.64, 0.33), (0.30, 0.60), (0.15, 0.06)],
    9: [(0.708, 0.292), (0.170, 0.797), (0.131, 0.046)],
    12: [(0.680, 0.320), (0.265, 0.690), (0.150, 0.060)],
}
D65 = np.array([0.3127, 0.3290, 0.3583]) / 0.3290


def to_xyz(primaries):
    columns = np.array([(x, y, 1 - x - y) for x, y in CHROMATICITIES[primaries]]).T
    return columns * np.linalg.solve(columns, D65)


def srgb_light(signal):
    return np.where(signal <= 0.04045, signal / 12.92, ((signal + 0.055) / 1.055) ** 2.4)


def signal_of(light, transfer):
    """ITU-R BT.2100, with white (a light of 1) where BT.2408 puts it; or the sRGB curve."""
    if transfer == 16:
        y = (light * 203 / 10_000) ** (2610 / 16384)
        return ((3424 / 4096 + 2413 / 128 * y) / (1 + 2392 / 128 * y)) ** (2523 / 32)
    if transfer == 18:
        scene, a = light * 0.265, 0.17883277
        upper = a * np.log(np.maximum(12 * scene - (1 - 4 * a), 1e-6)) + 0.5 - a * float(np.log(4 * a))
        return np.where(scene <= 1 / 12, np.sqrt(3 * scene), upper)
    return np.where(light <= 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)


def wide_signal(rgb, primaries, transfer):
    """The sRGB picture as R'G'B' from 0 to 1 in other primaries."""
    light = cv2.LUT(rgb, srgb_light(np.arange(256) / 255).astype(np.float32))
    light = cv2.transform(light, np.linalg.solve(to_xyz(primaries), to_xyz(1)))
    return signal_of(np.maximum(light, 0), transfer)


def yuv_frame(rgb, tags=BT709, full_range=False):
    """4:2:0 by the standards' formulas, so that swscale is not checked against itself."""
    matrix, primaries, transfer = tags
    bits = 10 if tags in (HLG, PQ) else 8
    signal = wide_signal(rgb, primaries, transfer) if primaries in (9, 12) else rgb * np.float32(1 / 255)
    luma = np.array(LUMA_WEIGHTS[matrix])
    blue, red = ((np.eye(3)[channel] - luma) / (2 - 2 * luma[channel]) for channel in (2, 0))
    black, luma_span, chroma_span = (0, 255, 255) if full_range else (16, 219, 224)
    rows = [[*luma * luma_span, black], [*blue * chroma_span, 128], [*red * chroma_span, 128]]
    levels = cv2.split(cv2.transform(signal, np.array(rows) * 2 ** (bits - 8)))
    frame = av.VideoFrame(rgb.shape[1], rgb.shape[0], "yuv420p10le" if bits == 10 else "yuv420p")
    for plane, level in zip(frame.planes, levels, strict=True):
        level = cv2.resize(level, (plane.width, plane.height), interpolation=cv2.INTER_AREA)
        samples = np.frombuffer(plane, np.uint16 if bits == 10 else np.uint8).reshape(plane.height, -1)
        samples[:, : plane.width] = np.rint(level).clip(0, 2**bits - 1)
    frame.colorspace, frame.color_primaries, frame.color_trc = tags
    frame.color_range = 2 if full_range else 1
    return frame


def add_video(container, first, fps, codec="libx264", options=None):
    stream = container.add_stream(codec, rate=Fraction(fps).limit_denominator(1001))
    stream.width, stream.height, stream.pix_fmt = first.width, first.height, first.format.name
    stream.codec_context.time_base = TIME_BASE
    stream.options = ENCODER_OPTIONS.get(codec, {}) | (options or {})
    for tag in ("colorspace", "color_primaries", "color_trc", "color_range"):
        setattr(stream.codec_context, tag, getattr(first, tag))
    return stream


def encode(encoder, frames, times, **colour):
    for rgb, time_s in zip(frames, times, strict=True):
        frame = yuv_frame(np.ascontiguousarray(rgb), **colour)
        frame.pts, frame.time_base = round(time_s / TIME_BASE), TIME_BASE
        yield from encoder.encode(frame)
    yield from encoder.encode(None)


def write_video(
    frames, fps, folder, *, name="clip.mp4", muxer="mp4", muxing=None, codec="libx264", options=None,
    times=None, prepare=None, **colour,
):  # fmt: skip
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    with av.open(str(path), "w", format=muxer, container_options=muxing or {}) as container:
        first = yuv_frame(np.ascontiguousarray(frames[0]), **colour)
        stream = add_video(container, first, fps, codec, options)
        if prepare:
            prepare(stream)
        times = np.arange(len(frames)) / fps if times is None else times
        container.mux(list(encode(stream, frames, times, **colour)))
    return path


def turned(frames, fps, folder, *, degrees, hflip=False, **settings):
    """Stored so that a player must turn it counter-clockwise, and then mirror it."""
    stored = [np.rot90(frame[:, ::-1] if hflip else frame, -degrees // 90) for frame in frames]
    return write_video(
        stored, fps, folder, prepare=lambda stream: stream.set_display_rotation(degrees, hflip), **settings
    )


def resized(frames, width, height):
    return [cv2.resize(frame, (width, height), interpolation=cv2.INTER_AREA) for frame in frames]


def scaled(frames, factor):
    height, width = (2 * round(side * factor / 2) for side in frames[0].shape[:2])
    return resized(frames, width, height)


def anamorphic(frames, fps, folder):
    def widen(stream):
        stream.codec_context.sample_aspect_ratio = Fraction(width, stored_width)

    height, width = frames[0].shape[:2]
    stored_width = width * 3 // 8 * 2
    return write_video(resized(frames, stored_width, height), fps, folder, prepare=widen)


def add_silence(container):
    stream = container.add_stream("aac", rate=48_000, layout="mono")
    sound = av.AudioFrame.from_ndarray(np.zeros((1, 24_000), np.float32), format="fltp", layout="mono")
    sound.sample_rate, sound.pts = 48_000, 0
    return lambda: container.mux(stream.encode(sound) + stream.encode(None))


def extra_tracks(frames, fps, folder):
    """Sound first, then the video, a metadata track and a timecode track."""
    path = folder / "IMG_0001.MOV"
    with av.open(str(path), "w", format="mov") as container:
        write_silence = add_silence(container)
        stream = add_video(container, yuv_frame(frames[0]), fps)
        stream.metadata["timecode"] = "01:00:00:00"
        write_metadata = add_silence(container)
        write_silence()
        write_metadata()
        container.mux(list(encode(stream, frames, np.arange(len(frames)) / fps)))
    # The muxer writes no Apple metadata track, so the second sound track is relabelled as one.
    before, _, track = path.read_bytes().rpartition(b"mhlrsoun")
    path.write_bytes(before + b"mhlrmeta" + track.replace(b"mp4a", b"mebx").replace(b"esds", b"free"))
    return path


def cover_first(frames, fps, folder):
    """A still that is larger than the video, as the first track."""
    path = folder / "cover.mov"
    cover = np.zeros_like(scaled(frames[:1], 1.5)[0])
    with av.open(str(path), "w", format="mov") as container:
        still = add_video(container, yuv_frame(cover, BT601, full_range=True), fps, "mjpeg")
        stream = add_video(container, yuv_frame(frames[0]), fps)
        container.mux(list(encode(still, [cover], [0], tags=BT601, full_range=True)))
        container.mux(list(encode(stream, frames, np.arange(len(frames)) / fps)))
    return path


def variable_rate(frames, fps, folder):
    """Every third frame is dropped from the second half, as when the light fails."""
    kept = [index for index in range(len(frames)) if index < len(frames) / 2 or index % 3]
    return write_video([frames[index] for index in kept], fps, folder, times=np.array(kept) / fps)


def at_rate(frames, fps, folder, *, rate):
    count = round(len(frames) * rate / fps)
    shown = [frames[int(index * fps / rate + 1e-6)] for index in range(count)]
    return write_video(shown, rate, folder, options={"preset": "ultrafast"})


def late_start(frames, fps, folder):
    return write_video(frames, fps, folder, times=3600 + np.arange(len(frames)) / fps)


def size_change(frames, fps, folder):
    """A browser's recording whose second half is three quarters of the size."""
    path = folder / "resized.webm"
    half, times = len(frames) // 2, np.arange(len(frames)) / fps
    smaller = scaled(frames[half:], 0.75)
    with av.open(str(path), "w", container_options={"live": "1"}) as container:
        stream = add_video(container, yuv_frame(frames[0], BT601), fps, "libvpx")
        container.mux(list(encode(stream, frames[:half], times[:half], tags=BT601)))
        with av.open(io.BytesIO(), "w", format="webm") as scratch:
            second = add_video(scratch, yuv_frame(smaller[0], BT601), fps, "libvpx")
            for packet in encode(second, smaller, times[half:], tags=BT601):
                packet.stream = stream
                container.mux(packet)
    return path


def messenger(frames, fps, folder):
    """848x480 for a 16:9 clip, at 1 Mbit/s."""
    height, width = frames[0].shape[:2]
    scale = 480 / min(height, width)
    small = resized(frames, int(width * scale) // 16 * 16, int(height * scale) // 16 * 16)
    return write_video(small, fps, folder, options={"crf": "-1", "b": "1M", "profile": "baseline"})


def video_packets(path):
    """The offset and size of each frame's bytes."""
    with av.open(str(path)) as container:
        return [(packet.pos, packet.size) for packet in container.demux(video=0) if packet.size]


def cut_short(frames, fps, folder, **settings):
    """Ends in the middle of a frame, nine tenths of the way through."""
    path = write_video(frames, fps, folder, **settings)
    offset, size = video_packets(path)[len(frames) * 9 // 10]
    path.write_bytes(path.read_bytes()[: offset + size // 2])
    return path


def damaged_packets(frames, fps, folder, **settings):
    """Two frames are wiped, each just before a key frame."""
    group = max(2, len(frames) // 4)
    options = {"g": str(group), "bf": "0", "sc_threshold": "0"}
    path = write_video(frames, fps, folder, options=options, **settings)
    data = bytearray(path.read_bytes())
    for offset, size in video_packets(path)[group - 1 : 2 * group : group]:
        data[offset : offset + size] = bytes(size)
    path.write_bytes(data)
    return path


BROWSER = {"name": "recording.webm", "muxer": "webm", "muxing": {"live": "1"}}
SAFARI = {"muxing": {"movflags": "empty_moov+default_base_moof", "frag_duration": "330000"}}
IPHONE = {"name": "IMG_0001.MOV", "muxer": "mov", "codec": "libx265"}

VIDEO_VARIANTS = {
    "plain": write_video,
    "rotated_90": partial(turned, degrees=90),
    "rotated_180": partial(turned, degrees=180),
    "rotated_270": partial(turned, degrees=270, name="clip.mov", muxer="mov"),
    "rotated_and_flipped": partial(turned, degrees=90, hflip=True),
    "hdr_hlg": partial(turned, degrees=270, tags=HLG, **IPHONE),
    "hdr_pq": partial(write_video, tags=PQ, **IPHONE),
    "display_p3": partial(write_video, tags=P3, full_range=True, **IPHONE),
    "bt601": partial(write_video, tags=BT601),
    "bt601_full_range": partial(write_video, tags=BT601, full_range=True),
    "bt709_full_range": partial(write_video, full_range=True),
    "anamorphic": anamorphic,
    "extra_tracks": extra_tracks,
    "cover_first": cover_first,
    "variable_rate": variable_rate,
    "5_fps": partial(at_rate, rate=5),
    "240_fps": partial(at_rate, rate=240),
    "late_start": late_start,
    "webm_vp8": partial(write_video, codec="libvpx", tags=BT601, **BROWSER),
    "webm_vp9": partial(write_video, codec="libvpx-vp9", **BROWSER),
    "webm_av1": partial(write_video, codec="libsvtav1", **BROWSER),
    "webm_h264": partial(write_video, **BROWSER | {"muxer": "matroska"}),
    "fragmented": partial(write_video, **SAFARI),
    "size_change": size_change,
    "odd_size": lambda frames, fps, folder: write_video(
        [frame[:-1, :-1] for frame in frames], fps, folder, codec="libvpx-vp9", **BROWSER
    ),
    "mirrored": lambda frames, fps, folder: write_video([frame[:, ::-1] for frame in frames], fps, folder),
    "messenger": messenger,
    "cut_short": partial(cut_short, muxing={"movflags": "faststart"}),
    "damaged_packets": damaged_packets,
    "upper_case_extension": partial(write_video, name="CLIP.MP4"),
    "wrong_extension": partial(write_video, name="clip.jpg"),
    "no_extension": partial(write_video, name="pièce d'identité/vidéo 1"),
}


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
