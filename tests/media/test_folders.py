import hashlib
import os

import pytest
from colour_chart import FPS, chart, clip, decode, difference
from phone_files import PHOTO_VARIANTS, write_photo, write_video

from tiltproof.errors import TiltproofError
from tiltproof.media import find_captures, open_capture

CLUTTER = {
    ".DS_Store": b"\0\0\0\1Bud1",
    "Thumbs.db": b"\xd0\xcf\x11\xe0",
    "._1.jpg": b"\0\5\x16\7",
    "list.lst": b"1.jpg\n2.jpg\n",
    "1.jpg.json": b"{}",
    "notes.txt": b"The free text",
    "cars.csv": b"BMW,grey,2019,diesel,estate",
    "id.profile": b"PK\3\4",
    "empty": b"",
}


def litter(folder):
    for name, data in CLUTTER.items():
        (folder / name).write_bytes(data)
    os.mkfifo(folder / "pipe.jpg")


def test_finds_media_by_content_and_broken_files_by_name(tmp_path):
    litter(tmp_path)
    for hidden in (".cache/1.jpg", "__MACOSX/1.jpg"):
        write_photo(chart(), tmp_path, name=hidden)
    (tmp_path / "loop").symlink_to(tmp_path)
    (tmp_path / "Broken.MOV").write_bytes(b"")
    (tmp_path / "dangling.mp4").symlink_to(tmp_path / "gone")
    expected = [
        tmp_path / "Broken.MOV",
        write_video(clip(1), FPS, tmp_path, name="clip 2/vidéo"),
        write_video(clip(1), FPS, tmp_path, name="clip 10/upload.txt"),
        tmp_path / "dangling.mp4",
        PHOTO_VARIANTS["heic"](chart(), tmp_path).rename(tmp_path / "photo.bin"),
    ]
    assert find_captures(tmp_path) == expected


def test_a_missing_folder_is_not_found(tmp_path):
    with pytest.raises(TiltproofError) as refusal:
        find_captures(tmp_path / "gone")
    assert refusal.value.code == "not_found"


def test_numbered_pictures_play_in_natural_order(tmp_path):
    litter(tmp_path)
    names = ["1.jpg", "2.JPG", "10", "11.png"]
    paths = [write_photo(picture, tmp_path, name=name) for name, picture in zip(names, clip(4), strict=True)]
    with open_capture(tmp_path, frames_fps=5) as capture:
        frames = list(capture.frames())
    assert [frame.time_s for frame in frames] == [0, 0.2, 0.4, 0.6]
    assert max(difference(frame.rgb(), chart(index)) for index, frame in enumerate(frames)) <= 3
    assert (capture.is_photo, capture.damaged) == (False, 0)
    assert capture.sha256 == hashlib.sha256(b"".join(path.read_bytes() for path in paths)).hexdigest()


def test_a_broken_picture_is_counted_and_leaves_its_gap(tmp_path):
    paths = [write_photo(chart(), tmp_path, name=f"{index}.jpg") for index in range(5)]
    paths[0].write_bytes(b"")
    paths[2].write_bytes(paths[2].read_bytes()[:700])
    frames, damaged = decode(tmp_path, frames_fps=10)
    assert ([frame.time_s for frame in frames], damaged) == ([0, 0.2, 0.3], 2)


@pytest.mark.parametrize(
    ("source", "fps", "code"),
    [
        ("gone", 5, "not_found"),
        ("empty", 5, "unreadable"),
        ("broken", 5, "unreadable"),
        ("broken", 0, "usage"),
        ("broken", float("nan"), "usage"),
        ("broken/1.jpg", 5, "usage"),
        (b"bytes", 5, "usage"),
    ],
)
def test_unusable_frame_folders(source, fps, code, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "empty").mkdir()
    write_photo(chart(), tmp_path, name="broken/1.jpg").write_bytes(b"nothing")
    with pytest.raises(TiltproofError) as refusal:
        decode(source, frames_fps=fps)
    assert refusal.value.code == code
