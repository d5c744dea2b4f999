import errno
import io
import socket
import struct

import av
import pytest
from colour_chart import FPS, chart, clip, decode
from phone_files import videos, write_photo, write_video

from tiltproof.errors import TiltproofError
from tiltproof.media import read_photo


def refused(code, cause=None):
    return pytest.raises(TiltproofError, match=cause, check=lambda error: error.code == code)


def sound_only(folder):
    with av.open(folder / "voice.mp4", "w") as container:
        videos.add_silence(container)()
    return folder / "voice.mp4"


def with_codec(folder, tag):
    return write_video(clip(), FPS, folder).read_bytes().replace(b"avc1", tag)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda folder: b"", "empty"),
        (lambda folder: b"%PDF-1.7\n\x80", "a PDF"),
        (lambda folder: b"<html>403 Forbidden</html>", "is text"),
        (lambda folder: bytes(range(256)), "not a video or photo"),
        (lambda folder: folder, "a folder"),
        (lambda folder: "nul\0.mp4", "null"),
        (lambda folder: io.StringIO("text"), "open as text"),
        (sound_only, "audio only"),
        (lambda folder: with_codec(folder, b"cvid"), "codec is not supported"),
        (lambda folder: with_codec(folder, b"what"), "codec is not supported"),
        (lambda folder: write_video(clip(), FPS, folder, muxer="h264"), "without timestamps"),
        (lambda folder: write_video(clip(), FPS, folder).read_bytes()[:900], "cut short .* before its index"),
        (lambda folder: write_photo(chart(), folder).read_bytes()[:900], "JPEG picture is damaged or cut"),
    ],
)
def test_a_refusal_names_its_cause(make, cause, tmp_path):
    source = make(tmp_path)
    with refused("unreadable", cause):
        decode(source)


def test_a_video_is_no_photo(tmp_path):
    with refused("unreadable", "is a video, not a picture"):
        read_photo(write_video(clip(1), FPS, tmp_path))


def test_a_failing_disk_is_named_and_prints_nothing(tmp_path, capfd):
    class Failing(io.BytesIO):
        def read(self, count):
            if count > 256:
                raise OSError(errno.EIO, "Input/output error")
            return super().read(count)

    with refused("unreadable", "Input/output error"):
        decode(Failing(write_video(clip(), FPS, tmp_path).read_bytes()))
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("list.m3u8", "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\nother.ts\n#EXT-X-ENDLIST\n"),
        ("list.mp4", "ffconcat version 1.0\nfile other.ts\n"),
    ],
)
def test_a_playlist_is_not_followed(name, text, tmp_path):
    write_video(clip(), FPS, tmp_path, name="other.ts", muxer="mpegts")
    (tmp_path / name).write_text(text)
    with av.open(tmp_path / name) as unguarded:
        assert len(list(unguarded.decode(video=0))) == 12
    with refused("unreadable", "playlist"):
        decode(tmp_path / name)


def reference_movie(other):
    """The same MOV with its frames wiped, and an alias that says to read them from `other`."""
    data = bytearray(other.read_bytes())
    for offset, size in videos.video_packets(other):
        data[offset : offset + size] = bytes(size)
    path = bytes(other) + bytes(len(bytes(other)) % 2)
    record = bytes(154) + struct.pack(">hH", 2, len(path)) + path + struct.pack(">hH", -1, 0)
    entry = data.rindex(b"dref") + 12
    data[entry : entry + 12] = struct.pack(">I4s", 8 + len(record), b"alis") + record
    for box in (b"moov", b"trak", b"mdia", b"minf", b"dinf", b"dref"):
        start = data.rindex(box, 0, entry) - 4
        struct.pack_into(">I", data, start, int.from_bytes(data[start : start + 4]) + len(record) - 4)
    path = other.with_name("reference.mov")
    path.write_bytes(data)
    return path


def test_a_data_reference_is_not_followed(tmp_path):
    path = reference_movie(write_video(clip(), FPS, tmp_path, name="other.mov", muxer="mov"))
    with av.open(path, options={"enable_drefs": "1", "use_absolute_path": "1"}) as unguarded:
        assert len(list(unguarded.decode(video=0))) == 12
    with refused("unreadable"):
        decode(path)


@pytest.mark.parametrize("name", ["%d.jpg", "file:1.jpg", "concat:1.jpg|1.jpg"])
def test_a_pattern_or_protocol_is_just_a_name(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_photo(chart(), tmp_path, name="1.jpg")
    with refused("not_found"):
        decode(name)
    write_video(clip(), FPS, tmp_path, name=name)
    assert len(decode(name)[0]) == 12


def test_a_url_is_never_fetched():
    with socket.create_server(("127.0.0.1", 0)) as server:
        url = f"http://127.0.0.1:{server.getsockname()[1]}/clip.ts"
        with refused("not_found"):
            decode(url)
        with refused("unreadable"):
            decode(f"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{url}\n#EXT-X-ENDLIST\n".encode())
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()
