"""Tracking error against the simulator's truth, on well-filmed 1080p clips with real hand motion.

python benchmarks/tracking.py
"""

import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np

from tiltproof.datasets.outlines import data_root, read_hand_motion
from tiltproof.datasets.simulated import Plan, planned
from tiltproof.document.tracking import track_card
from tiltproof.media import open_capture
from tiltproof.simulate.truth import tracking_error_px

PLAN = Plan(seed=8, designs=6, enrol=4, genuine=0, per_species=0, short_side_px=1080, fps=5)


def main() -> None:
    errors, found = [], []
    with tempfile.TemporaryDirectory() as folder:
        for clip in planned(replace(PLAN, recordings=read_hand_motion(data_root() / "dlc-2021"))):
            with open_capture(clip.shot.save(Path(folder, "clip.mp4"))) as capture:
                card = track_card(capture)
            found.append(card.trace.found_share if card else 0)
            errors.append(tracking_error_px(card.trace, clip.shot.camera()) if card else np.inf)
    print(f"{len(errors)} clips; the card was found in {np.mean(found):.1%} of frames.")
    rms_px = np.sqrt(np.mean(np.square(errors)))
    print(f"On a 1000 px card: {rms_px:.2f} px RMS; worst clip {max(errors):.2f} px.")


if __name__ == "__main__":
    main()
