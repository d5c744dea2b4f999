"""Times every feature through each interface, beside its floor or baseline in the same run.

python benchmarks/speed.py FOLDER [PART...]

The parts are those of PARTS, and all of them unless given. Captures are filmed into FOLDER once. Run it on an
idle machine.
"""

import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import av
import numpy as np
import psutil
from PIL import Image
from speed_inputs import CLIPS, LONG_CLIP, PHOTO, copies, prepare

from tiltproof import Input, Profile, Verifier, enroll
from tiltproof.metrics import measure
from tiltproof.report.capture import report_page

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from servers import serving

USUAL, SMALL = "1080p-h264-6s.mp4", "480p-h264-3s.mp4"


def seconds(*works, runs=5):
    """The median of each, in turns, after one turn that warms up."""

    def timed(work):
        started = time.perf_counter()
        work()
        return time.perf_counter() - started

    turns = [[timed(work) for work in works] for _ in range(runs + (runs > 1))]
    return [statistics.median(own[-runs:]) for own in zip(*turns, strict=True)]


def command(*arguments):
    """Seconds, and the peak megabytes of the process and its children."""
    started, peak = time.perf_counter(), 0
    line = [sys.executable, "-m", "tiltproof", *map(str, arguments)]
    with psutil.Popen(line, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        while True:
            with suppress(psutil.NoSuchProcess):
                peak = max(
                    peak, sum(p.memory_info().rss for p in (process, *process.children(recursive=True)))
                )
            with suppress(psutil.TimeoutExpired):
                status = process.wait(0.05 + (time.perf_counter() - started) / 50)
                break
    assert status != 2, line
    return time.perf_counter() - started, f"{peak / 1e6:.0f}"


def row(feature, given, interface, took_s, megabytes, floor, floor_s):
    cells = (
        feature,
        given,
        interface,
        f"{took_s:.2f}",
        floor,
        f"{floor_s:.2f}",
        f"{took_s / floor_s:.2f}",
        megabytes,
    )
    print("|", " | ".join(cells), "|", flush=True)


def decode(path):
    if path.suffix == ".jpg":
        np.asarray(Image.open(path))
        return
    with av.open(path) as container:
        container.streams.video[0].codec_context.thread_type = "AUTO"
        for _ in container.decode(video=0):
            pass


def verifying(folder, profile):
    verifier = Verifier(Profile.load(profile))
    with serving("--profiles", profile) as service:
        for name in (*CLIPS, LONG_CLIP, PHOTO):
            path, runs = folder / name, 1 if name == LONG_CLIP else 3 if "4k" in name else 5
            arguments = "verify", path, "--profile", profile
            floor_s, warm_s, served_s, cold_s = seconds(
                partial(decode, path),
                partial(verifier.verify, path),
                partial(service.verify, path),
                # Timed apart from its memory, whose sampling takes a share of the cores.
                partial(subprocess.run, [sys.executable, "-m", "tiltproof", *arguments], capture_output=True),
                runs=runs,
            )
            row("verify", name, "Python", warm_s, "", "decoding", floor_s)
            row("verify", name, "HTTP", served_s, "", "decoding", floor_s)
            row("verify", name, "command", cold_s, command(*arguments)[1], "Python", warm_s)


def reporting(folder, profile):
    verifier, path = Verifier(Profile.load(profile)), folder / USUAL
    with serving("--profiles", profile) as service, tempfile.TemporaryDirectory() as reports:
        plain_s, own_s, served_s = seconds(
            lambda: verifier.verify(path),
            lambda: report_page(verifier.examine(Input(path))),
            lambda: service.verify(path, "/v1/report"),
            runs=3,
        )
        row("report", USUAL, "Python", own_s, "", "verify", plain_s)
        row("report", USUAL, "HTTP", served_s, "", "verify", plain_s)
        row(
            "report",
            USUAL,
            "command",
            *command("verify", path, "--profile", profile, "--report", reports),
            "verify",
            plain_s,
        )
    (bare_s,) = seconds(lambda: subprocess.run([sys.executable, "-c", ""]))
    (help_s,) = seconds(
        lambda: subprocess.run([sys.executable, "-m", "tiltproof", "--help"], capture_output=True)
    )
    row("--help", "", "command", help_s, "", "starting Python", bare_s)


def the_papers_pipeline(folder, profile):
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:  # torch's threads must not linger
        from paper_pipeline import seconds_for

        paper_s = pool.submit(seconds_for, folder / USUAL).result()
    verifier = Verifier(Profile.load(profile))
    row(
        "verify",
        USUAL,
        "Python",
        *seconds(lambda: verifier.verify(folder / USUAL)),
        "",
        "the paper's pipeline",
        paper_s,
    )


def enrolling(folder, profile):
    for name, count in ((USUAL, 30), (SMALL, 30), (SMALL, 300)):
        clips, given = copies(folder / name, count, folder / f"{count}x-{name}"), f"{count} x {name}"
        verify_s, _ = command("verify", clips, "--profile", profile, "--jobs", 2)
        row(
            "enroll",
            given,
            "command",
            *command("enroll", clips, "-o", folder / "many.profile"),
            "verify --jobs 2",
            verify_s,
        )
        if (name, count) == (SMALL, 30):
            row(
                "enroll",
                given,
                "Python",
                *seconds(lambda clips=clips: enroll(clips), runs=1),
                "",
                "verify --jobs 2",
                verify_s,
            )


def batches(folder, profile):
    for name, count in ((USUAL, 200), (SMALL, 1), (SMALL, 1000)):
        clips, output = copies(folder / name, count, folder / f"{count}x-{name}"), folder / "batch.parquet"
        output.unlink(missing_ok=True)
        verify_s, _ = command("verify", clips, "--profile", profile, "--jobs", 2, "--json")
        row(
            "verify",
            f"{count} x {name}",
            "batch",
            *command("batch", clips, "-o", output, "--profile", profile),
            "verify --jobs 2",
            verify_s,
        )


def researching(folder, profile):
    def written(clips):
        for clip in clips:
            with av.open(clip) as source, av.open("/dev/null", "w", "mp4") as target:
                stream = target.add_stream(
                    "libx264",
                    6,
                    {"preset": "superfast"},
                    width=source.streams[0].codec_context.width,
                    height=source.streams[0].codec_context.height,
                )
                for frame in source.decode():
                    target.mux(stream.encode(frame))

    with tempfile.TemporaryDirectory() as name:
        data, photos, results = (Path(name, part) for part in ("data", "photos", "results"))
        cost = command("simulate", "-o", data, "--fast", "--species", "swap", "--per-species", 4)
        row(
            "simulate",
            "24 rectified clips",
            "command",
            *cost,
            "encoding",
            *seconds(lambda: written(data.rglob("*.mp4")), runs=1),
        )
        verify_s, _ = command("verify", data / "design-0", "--rectified", "--jobs", 2)
        row(
            "evaluate",
            "24 rectified clips",
            "command",
            *command("evaluate", data, "-o", results),
            "verify --jobs 2",
            verify_s,
        )
        command(
            "simulate",
            "-o",
            photos,
            "--photos",
            "--enrol",
            30,
            "--species",
            "screen_replay",
            "--per-species",
            20,
        )
        verify_s, _ = command("verify", photos / "design-0", "--jobs", 2)
        row(
            "train patch-cnn",
            "60 photos",
            "command",
            *command("train", photos, "--method", "patch-cnn", "-o", results / "p.profile"),
            "verify --jobs 2",
            verify_s,
        )
        for count in (1000, 1_000_000):
            labels = np.arange(count) % 2 == 1
            scores = np.random.default_rng(0).normal(labels)
            lines = (
                f"{('genuine', 'attack')[int(label)]},{score:.6f}"
                for label, score in zip(labels, scores, strict=True)
            )
            (results / "scores.csv").write_text("\n".join(["label,score", *lines]))
            floor_s, own_s = seconds(
                lambda s=scores: np.argsort(s), lambda s=scores, a=labels: measure(a, s), runs=3
            )
            row("metrics", f"{count:,} scores", "Python", own_s, "", "sorting", floor_s)
            row(
                "metrics",
                f"{count:,} scores",
                "command",
                *command("metrics", results / "scores.csv"),
                "Python",
                own_s,
            )


PARTS = {
    "verify": verifying,
    "report": reporting,
    "paper": the_papers_pipeline,
    "enroll": enrolling,
    "batch": batches,
    "research": researching,
}

if __name__ == "__main__":
    root = Path(sys.argv[1]).resolve()
    prepare(root)
    enroll(root / "enrol").save(root / "speed.profile")
    print(
        "| Feature | Input | Through | Seconds | Beside | Its seconds | Ratio | Peak MB |\n"
        + "|---" * 8
        + "|"
    )
    for part in sys.argv[2:] or PARTS:
        PARTS[part](root, root / "speed.profile")
