"""The default `screen` and `print` checks on real photos, with no profile.

python benchmarks/forensics.py RECAPTURE    RECAPTURE holds recapture.csv's photos, as REPOSITORY/PATH.

It also writes RECAPTURE/manifest.csv, for `tiltproof evaluate`.
"""

import csv
import sys
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np

from tiltproof import Verifier
from tiltproof.datasets.outlines import HELD_OUT_TYPES, data_root, read_phone_frames
from tiltproof.datasets.tables import write_table
from tiltproof.engine.inputs import in_parallel
from tiltproof.metrics import measure

TRAINING_SOURCES = ("Ishika-Tanwar", "aakash-kr-7")


def recaptures(folder):
    """Every other run of four photos was looked at while the check was designed."""
    seen = Counter()
    for row in csv.DictReader((data_root() / "recapture.csv").read_text().splitlines()):
        source, label = row["repository"].partition("/")[0], row["label"]
        yield folder / row["repository"] / row["path"], source, label, seen[source, label] // 4 % 2 == 0
        seen[source, label] += 1


def screens(folder, verifier):
    photos = list(recaptures(folder))
    rows = [
        [
            path.relative_to(folder).as_posix(),
            label.replace("original", "genuine"),
            source,
            "true",
            "train" if source in TRAINING_SOURCES else "test",
        ]
        for path, source, label, _ in photos
    ]
    write_table(folder / "manifest.csv", ["path", "species", "source", "rectified", "fold"], rows)
    groups = defaultdict(list)
    results = in_parallel(lambda photo: verifier.verify(photo[0], rectified=True), photos)
    for (_, source, label, was_seen), result in zip(photos, results, strict=True):
        for group in ("all", "looked at" if was_seen else "not looked at", source):
            groups[group] += [(label == "screen", result.checks["screen"].score)] * (label != "print")
    for group, scored in groups.items():
        is_screen, scores = map(np.array, zip(*scored, strict=True))
        figures, flagged = measure(is_screen, scores.astype(float)), scores > 0.5
        print(
            f"{group}: AUC {figures.auc:.1%}, EER {figures.eer:.1%}; flagged {flagged[is_screen].sum()} of "
            f"{is_screen.sum()} screens and {flagged[~is_screen].sum()} of {(~is_screen).sum()} originals"
        )


def documents(verifier):
    frames = list(read_phone_frames(data_root()))
    counts = defaultdict(Counter)
    for frame, result in zip(
        frames, in_parallel(lambda frame: verifier.verify(frame.path), frames), strict=True
    ):
        for group in [frame.dataset] + [f"{frame.dataset}, held-out types"] * (
            frame.document_type in HELD_OUT_TYPES
        ):
            counts[group].update(
                [result.verdict, *(n for n, c in result.checks.items() if c.status == "fail")]
            )
    for group, count in counts.items():
        print(f"{group}: {dict(count)}")
    print("The screen frame:", verifier.verify(data_root() / "dlc-2021/screen_frame.jpg").checks["screen"])


if __name__ == "__main__":
    screens(Path(sys.argv[1]), Verifier())
    documents(Verifier())
