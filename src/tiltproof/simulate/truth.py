"""Compares what was tracked with what the simulator filmed."""

import numpy as np

from tiltproof.document.canvas import HEIGHT, WIDTH, Placement
from tiltproof.document.card import Trace
from tiltproof.simulate.camera import Camera

CARD_PX = 1000


def tracking_error_px(trace: Trace, camera: Camera) -> float:
    """How far the print wanders under a grid of canvas points: RMS, in pixels of a card 1000 px wide."""
    grid_xy = np.mgrid[0.05:0.95:9j, 0.05:0.95:7j].reshape(2, -1).T * (WIDTH, HEIGHT)
    frames = zip(trace.homographies, trace.bends, trace.times_s, strict=True)
    printed_xy = [camera.print_under(Placement(h, bend).to_picture(grid_xy), t) for h, bend, t in frames]
    return float(np.sqrt(np.var(printed_xy, axis=0).sum(axis=1).mean()) * CARD_PX / camera.card_wh[0])
