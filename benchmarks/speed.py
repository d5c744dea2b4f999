"""Time and peak memory of `verify` and `enroll` on simulated phone clips, beside decoding alone.

python benchmarks/speed.py FOLDER

The clips are filmed into FOLDER once. Run it on an idle machine.
"""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from pathlib import Path

import av
import cv2

from tiltproof import Profile, Verifier
from tiltproof.files import replacing
from tiltproof.simulate.clips import Shot, write_video
from tiltproof.simulate.conditions import Conditions
from tiltproof.simulate.presentations import DocumentType

CARD = DocumentType(7000)
FPS, SECONDS = 30, 6
# Filming is slow, so each enrolled take is cut several times, a frame apart. One more take is verified.
TAKES, CUTS = 5, 6
RUNS = 7


def film(folder: Path, take: int) -> None:
    conditions = replace(Conditions.draw(7000 + take), duration_s=SECONDS + CUTS / FPS)
    pictures = list(Shot(CARD, take, "genuine", conditions, 1080).camera().film(FPS))
    cuts = [pictures[start : start + FPS * SECONDS] for start in range(CUTS)]
    options = {"b": "12M", "preset": "superfast"}
    if take < TAKES:
        for start, cut in enumerate(cuts):
            write_video(folder / f"enrol/{take}-{start}.mp4", cut, FPS, options)
        return
    write_video(folder / "1080p-6s.mp4", cuts[0], FPS, options)
    enlarged = (cv2.resize(picture, None, fx=2, fy=2) for picture in cuts[0])
    short = write_video(folder / "4k-6s.mp4", enlarged, FPS, options | {"b": "45M"})
    for times in (5, 10):
        repeat(short, times, folder / f"4k-{times * SECONDS}s.mp4")


def repeat(source: Path, times: int, target: Path) -> None:
    with replacing(target) as draft, av.open(draft, "w") as output:
        for turn in range(times):
            with av.open(source) as container:
                stream = output.streams[0] if turn else output.add_stream_from_template(container.streams[0])
                for packet in container.demux():
                    if packet.size:
                        shift = round(turn * SECONDS / packet.time_base)
                        packet.pts, packet.dts, packet.stream = packet.pts + shift, packet.dts + shift, stream
                        output.mux(packet)


def command(*arguments: object) -> str:
    started = time.perf_counter()
    process = subprocess.Popen(
        [sys.executable, "-m", "tiltproof", *map(str, arguments)], stdout=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(process.pid, 0)
    seconds, exit_status = time.perf_counter() - started, os.waitstatus_to_exitcode(status)
    return f"{seconds:.1f} s, {usage.ru_maxrss * 1024 / 1e6:.0f} MB, exit status {exit_status}"


def decode(path: Path) -> None:
    with av.open(path) as container:
        container.streams.video[0].codec_context.thread_type = "AUTO"
        for _ in container.decode(video=0):
            pass


def seconds(work: Callable[[Path], object], path: Path) -> float:
    started = time.perf_counter()
    work(path)
    return time.perf_counter() - started


def main(folder: Path) -> None:
    if not (folder / "4k-60s.mp4").exists():
        # In another process, since a command's peak memory starts from its parent's.
        with ProcessPoolExecutor(1) as pool:
            list(pool.map(film, [folder] * (TAKES + 1), range(TAKES + 1)))
    profile = folder / "speed.profile"
    print(f"enroll {TAKES * CUTS} clips:", command("enroll", folder / "enrol", "-o", profile))
    for name in ("1080p-6s", "4k-6s", "4k-30s", "4k-60s"):
        print(f"verify {name}, cold:", command("verify", folder / f"{name}.mp4", "--profile", profile))
    verify = Verifier(Profile.load(profile)).verify
    for name in ("1080p-6s", "4k-6s"):
        pairs = [
            [seconds(work, folder / f"{name}.mp4") for work in (decode, verify)] for _ in range(RUNS + 1)
        ]
        decoding, verifying = map(statistics.median, zip(*pairs[1:], strict=True))
        print(f"verify {name}, warm: {verifying:.2f} s, {verifying / decoding:.2f} x {decoding:.2f} s")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
