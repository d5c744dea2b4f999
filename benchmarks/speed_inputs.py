"""Simulated captures for benchmarks/speed.py, filmed once."""

import os
from dataclasses import replace

import av
import cv2
import numpy as np
from PIL import Image

from tiltproof.files import replacing
from tiltproof.simulate.clips import Shot, write_video
from tiltproof.simulate.conditions import Conditions
from tiltproof.simulate.presentations import DocumentType

SEED = int(os.environ.get("SEED", 7100))
CARD = DocumentType(SEED)
FPS, SECONDS = 30, 6
TAKES = 4  # of other holders, to enrol
QUICK = {
    "libx264": {"preset": "superfast"},
    "libx265": {"preset": "ultrafast", "x265-params": "log-level=none"},
    "libvpx-vp9": {"deadline": "realtime", "cpu-used": "8"},
}
# Name: the picture's shorter side, the codec, Mbit/s and seconds.
CLIPS = {
    "480p-h264-3s.mp4": (480, "libx264", 2.5, 3),
    "1080p-h264-6s.mp4": (1080, "libx264", 12, 6),
    "1080p-hevc-6s.mp4": (1080, "libx265", 8, 6),
    "1080p-vp9-6s.webm": (1080, "libvpx-vp9", 8, 6),
    "4k-h264-6s.mp4": (2160, "libx264", 45, 6),
}
LONG_CLIP, PHOTO = "1080p-h264-60s.mp4", "12mp.jpg"


def prepare(folder):
    if (folder / PHOTO).exists():
        return
    for take in range(TAKES):
        Shot(CARD, take, "genuine", _conditions(take), 720, 12).save(folder / f"enrol/{take}.mp4")
    pictures = list(Shot(CARD, TAKES, "genuine", _conditions(TAKES), 1080).camera().film(FPS))
    for name, (short_px, codec, mbit_s, seconds) in CLIPS.items():
        size_wh = [round(side * short_px / 1080 / 2) * 2 for side in pictures[0].shape[1::-1]]
        sized = (cv2.resize(picture, size_wh) for picture in pictures[: seconds * FPS])
        write_video(folder / name, sized, FPS, {"b": f"{mbit_s}M", **QUICK[codec]}, codec)
    _repeat(folder / "1080p-h264-6s.mp4", 10, folder / LONG_CLIP)
    sharp = Shot(
        replace(CARD, width_px=2200), TAKES, "genuine", replace(_conditions(TAKES), upright_phone=True), 3000
    )
    Image.fromarray(np.ascontiguousarray(sharp.camera().picture(0)[666:4666])).save(
        folder / PHOTO, quality=95
    )


def copies(source, count, folder):
    """Files that decode alike, but whose bytes differ: enrolment leaves duplicates out."""
    folder.mkdir(exist_ok=True)
    for number in range(count):
        if not (path := folder / f"{number}{source.suffix}").exists():
            path.write_bytes(source.read_bytes() + b"\0\0\0\x0cfree" + number.to_bytes(4))
    return folder


def _conditions(take):
    return replace(Conditions.draw(SEED + take), duration_s=SECONDS)


def _repeat(source, times, target):
    with replacing(target) as draft, av.open(draft, "w") as output:
        for turn in range(times):
            with av.open(source) as container:
                stream = output.streams[0] if turn else output.add_stream_from_template(container.streams[0])
                for packet in container.demux():
                    if packet.size:
                        shift = round(turn * SECONDS / packet.time_base)
                        packet.pts, packet.dts, packet.stream = packet.pts + shift, packet.dts + shift, stream
                        output.mux(packet)
