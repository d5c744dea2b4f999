import hashlib
import io
from concurrent.futures import ThreadPoolExecutor

import av
import cv2
import numpy as np
import pytest
from colour_chart import FPS, chart, clip, decode, difference
from phone_files import VIDEO_VARIANTS, signals, videos, write_video
from phone_files.videos import BROWSER, SAFARI

from tiltproof.media import open_capture
from tiltproof.media.clock import Clock
from tiltproof.simulate import clips

EVERY_FRAME = np.arange(12) / FPS

# Where a variant's frames are not those of the plain clip: their times, and how many count as damaged.
TIMES = {
    "variable_rate": np.delete(EVERY_FRAME, [6, 9]),
    "5_fps": [0, 0.2],
    "240_fps": np.arange(96) / 240,
    "damaged_packets": np.delete(EVERY_FRAME, [2, 5]),
}
DAMAGED = {"damaged_packets": 2}
LAST_SHAPE = {"size_change": (72, 96, 3), "odd_size": (95, 127, 3), "messenger": (480, 640, 3)}


@pytest.mark.parametrize("variant", sorted(VIDEO_VARIANTS.keys() - {"cut_short"}))
def test_variant_decodes_to_the_scene(variant, tmp_path):
    scene = clip()
    frames, damaged = decode(VIDEO_VARIANTS[variant](scene, FPS, tmp_path))

    assert [frame.time_s for frame in frames] == pytest.approx(TIMES.get(variant, EVERY_FRAME), abs=1e-3)
    assert damaged == DAMAGED.get(variant, 0)
    assert frames[-1].rgb().shape == LAST_SHAPE.get(variant, scene[0].shape)
    for frame in frames:
        shown = scene[int(frame.time_s * FPS + 0.05)]
        picture = frame.rgb()
        assert picture.dtype == np.uint8
        assert picture.flags.c_contiguous
        assert difference(picture, shown[:, ::-1] if variant == "mirrored" else shown) <= 5


@pytest.mark.parametrize("hflip", [False, True])
@pytest.mark.parametrize("degrees", [0, 90, 180, 270])
def test_every_display_matrix(degrees, hflip, tmp_path):
    frames, _ = decode(videos.turned(clip(1), FPS, tmp_path, degrees=degrees, hflip=hflip))
    assert difference(frames[0].rgb(), chart()) <= 5


def test_extra_tracks_are_really_there(tmp_path):
    with av.open(VIDEO_VARIANTS["extra_tracks"](clip(), FPS, tmp_path)) as container:
        assert [stream.type for stream in container.streams] == ["audio", "video", "data", "data"]


@pytest.mark.parametrize("muxer", ["avi", "mpegts", "matroska", "3gp"])
def test_archive_containers_keep_time(muxer, tmp_path):
    frames, damaged = decode(write_video(clip(), FPS, tmp_path, muxer=muxer))
    assert [frame.time_s for frame in frames] == pytest.approx(EVERY_FRAME, abs=1e-3)
    assert difference(frames[-1].rgb(), clip()[-1]) <= 5
    assert damaged == 0


def test_frames_trimmed_by_an_edit_list_are_not_damage(tmp_path):
    frames, damaged = decode(write_video(clip(), FPS, tmp_path, times=EVERY_FRAME - 4 / FPS))
    assert (len(frames), damaged) == (8, 0)
    assert difference(frames[0].rgb(), clip()[4]) <= 5


def test_a_trailer_after_the_video_is_not_damage(tmp_path):
    frames, damaged = decode(write_video(clip(), FPS, tmp_path).read_bytes() + b"a maker's own trailer")
    assert (len(frames), damaged) == (12, 0)


def test_a_cut_upload_counts_the_frames_that_its_index_promised(tmp_path):
    frames, damaged = decode(VIDEO_VARIANTS["cut_short"](clip(), FPS, tmp_path))
    assert (len(frames), damaged) == (10, 2)


@pytest.mark.parametrize(
    "settings", [SAFARI, BROWSER | {"codec": "libvpx"}, {"muxer": "matroska"}, {"muxer": "avi"}]
)
def test_a_cut_upload_without_an_index_is_noticed(settings, tmp_path):
    frames, damaged = decode(videos.cut_short(clip(), FPS, tmp_path, **settings))
    assert 9 <= len(frames) < 12
    assert damaged > 0


def test_a_cut_between_the_frames_of_two_fragments_is_noticed(tmp_path):
    data = write_video(clip(), FPS, tmp_path, **SAFARI).read_bytes()
    frames, damaged = decode(data[: data.rindex(b"moof") + 8])
    assert (len(frames), damaged) == (10, 1)


def test_a_skipped_cluster_is_noticed(tmp_path):
    settings = BROWSER | {"muxing": {"live": "1", "cluster_time_limit": "100"}}
    path = write_video(clip(), FPS, tmp_path, codec="libvpx", options={"g": "1"}, **settings)
    offset, _ = videos.video_packets(path)[5]
    data = bytearray(path.read_bytes())
    data[offset - 8 : offset + 8] = bytes(16)
    frames, damaged = decode(bytes(data))
    assert len(frames) < 12
    assert frames[-1].time_s == pytest.approx(EVERY_FRAME[-1], abs=1e-3)
    assert damaged > 0


def test_a_concealed_frame_is_kept_and_counted(tmp_path):
    path = write_video(clip(), FPS, tmp_path, options={"g": "1"})
    offset, size = videos.video_packets(path)[5]
    data = bytearray(path.read_bytes())
    data[offset + size // 2 : offset + size] = bytes(size - size // 2)
    frames, damaged = decode(bytes(data))
    assert (len(frames), damaged) == (12, 1)


@pytest.mark.parametrize(
    ("stamps_ms", "times_ms"),
    [
        ([500, 540, 600], [0, 40, 100]),
        ([0, 40, 40, 80], [0, 40, 40.1, 80]),
        ([0, 40, 30, 80], [0, 40, 40.1, 80]),
        ([0, 40, None, 120], [0, 40, 80, 120]),
        ([900, 940, 0, 50], [0, 40, 80, 130]),
        ([None, 700, 740], [0, 1000 / 30, 1000 / 30 + 40]),
    ],
)
def test_time_starts_at_zero_and_always_advances(stamps_ms, times_ms):
    clock = Clock(unit_s=1e-3)
    assert [1000 * clock.tick(stamp) for stamp in stamps_ms] == pytest.approx(times_ms)


@pytest.mark.parametrize("variant", ["plain", "bt709_full_range", "hdr_hlg", "hdr_pq"])
def test_thumbnails_share_one_grey_scale(variant, tmp_path):
    scene = np.full((96, 144, 3), 30, np.uint8)
    scene[24:72, 36:108] = 210
    frames, _ = decode(VIDEO_VARIANTS[variant]([scene] * 3, FPS, tmp_path))
    thumbnail = frames[0].thumbnail()
    assert (thumbnail.shape, thumbnail.dtype) == ((48, 48), np.uint8)
    assert [thumbnail[4, 4], thumbnail[24, 24], thumbnail[44, 44]] == pytest.approx([30, 210, 30], abs=3)


def test_thumbnails_average_fine_detail_away(tmp_path):
    noise = np.random.default_rng(0).integers(0, 256, (360, 640), np.uint8)
    frames, _ = decode(write_video([cv2.merge([noise] * 3)], FPS, tmp_path))
    assert frames[0].thumbnail().std() < noise.std() / 3


def test_hdr_highlights_are_rolled_off_and_not_clipped(tmp_path):
    frame = signals.yuv_frame(np.zeros((64, 128, 3), np.uint8), signals.HLG)
    signal = np.repeat([0.75, 0.8, 0.9, 1.0], 32)  # from paper white up to the peak
    np.frombuffer(frame.planes[0], np.uint16).reshape(64, -1)[:, :128] = 64 + 876 * signal
    with av.open(tmp_path / "bright.mov", "w") as container:
        stream = videos.add_video(container, frame, FPS, "libx264")
        container.mux(stream.encode(frame) + stream.encode(None))
    frames, _ = decode(tmp_path / "bright.mov")
    levels = frames[0].rgb()[32, 16::32, 1].astype(int)
    assert levels[0] >= 235
    assert (np.diff(levels) > 0).all()


def test_frames_outlive_their_capture_and_serve_many_threads(tmp_path):
    frames, _ = decode(VIDEO_VARIANTS["hdr_hlg"](clip(), FPS, tmp_path))
    with ThreadPoolExecutor(4) as pool:
        pictures = list(pool.map(lambda frame: frame.rgb(), np.repeat(frames, 8)))
    assert max(map(difference, pictures, np.repeat(clip(), 8, axis=0))) <= 5


def test_each_pass_starts_from_the_first_frame(tmp_path):
    with open_capture(write_video(clip(), FPS, tmp_path)) as capture:
        next(capture.frames())
        assert len(list(capture.frames())) == 12


class Pipe:
    def __init__(self, data):
        self.read = io.BytesIO(data).read


def test_every_kind_of_source(tmp_path):
    path = write_video(clip(), FPS, tmp_path)
    data = path.read_bytes()
    midway = io.BytesIO(b"form field" + data)
    midway.seek(len(b"form field"))
    with path.open("rb") as file:
        sources = [path, str(path), file, data, midway, Pipe(data)]
        for source, name in zip(sources, [str(path)] * 3 + ["<bytes>"] + ["<stream>"] * 2, strict=True):
            with open_capture(source) as capture:
                assert len(list(capture.frames())) == 12
            assert (capture.name, capture.is_photo) == (name, False)
            assert capture.sha256 == hashlib.sha256(data).hexdigest()
        assert not file.closed


def test_a_tag_that_is_not_text_does_no_harm(tmp_path):
    path = write_video(
        clip(), FPS, tmp_path, prepare=lambda stream: stream.container.metadata.update(title="tagged")
    )
    frames, damaged = decode(path.read_bytes().replace(b"tagged", b"\xff\xfe\xe9\x80\xc3("))
    assert (len(frames), damaged) == (12, 0)


@pytest.mark.parametrize(("fps", "most"), [(30, 60), (60, 50)])
def test_only_frames_beyond_those_wanted_are_skipped_and_none_counts_as_lost(fps, most, tmp_path):
    pictures = (np.full((64, 64, 3), 3 * n, np.uint8) for n in range(60))
    path = clips.write_video(
        tmp_path / "clip.mp4", pictures, fps, {"x264-params": "bframes=3:b-adapt=0:scenecut=0"}
    )
    with open_capture(path) as capture:
        times_s = [frame.time_s for frame in capture.frames(30)]
        assert capture.damaged == 0
    assert len(times_s) <= most and np.diff(times_s).max() < 1.01 / 30
