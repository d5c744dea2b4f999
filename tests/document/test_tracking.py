from dataclasses import replace

import cv2
import numpy as np
import pytest
from studio import shot

from tiltproof.document.finder import find_documents
from tiltproof.document.tracking import retrace_card, track_card
from tiltproof.media import open_capture
from tiltproof.simulate.clips import write_video
from tiltproof.simulate.truth import tracking_error_px


def tracked(path):
    with open_capture(path) as capture:
        return track_card(capture)


@pytest.mark.parametrize(
    "settings", [{}, {"bend_mm": 2.5}, {"fps": 5, "tilt_deg": 24}, {"blur": 2, "fingers": 2}], ids=str
)
def test_the_print_stays_put_on_the_canvas(settings, studio):
    card = tracked(studio.scene(short_side_px=720, **settings))
    assert card.trace.found_share == 1
    assert tracking_error_px(card.trace, shot(short_side_px=720, **settings).camera()) < 0.3


def test_a_card_is_found_again_after_a_blackout_and_after_focus_hunting(tmp_path):
    planned = shot()
    pictures = list(planned.camera().film(6))
    pictures[8:11] = [picture // 40 for picture in pictures[8:11]]
    pictures[18:22] = [
        cv2.GaussianBlur(p, (0, 0), s) for p, s in zip(pictures[18:22], (3, 12, 12, 3), strict=True)
    ]
    card = tracked(write_video(tmp_path / "clip.mp4", pictures, 6, {"crf": "20", "preset": "ultrafast"}))
    assert len(card.frames) >= 23
    assert card.trace.rival_s == 0
    assert tracking_error_px(card.trace, planned.camera()) < 1


def test_a_wrong_first_outline_is_put_right(studio):
    def find(rgb, time_s):
        (found,) = find_documents(rgb)
        return [
            replace(
                found,
                corners_xy=found.corners_xy + (time_s == 0) * np.array([[0, 0], [0, 0], [0, -50], [0, -50]]),
            )
        ]

    with open_capture(studio.scene(holder=2)) as capture:
        card = track_card(capture, find=find)
    assert card.frames[5][-30:-10, 100:-100].min() > 0  # no part of the card is left black
    assert tracking_error_px(card.trace, shot(holder=2).camera()) < 0.5


def test_tilt_is_measured(studio):
    swings = [np.ptp(tracked(studio.scene(tilt_deg=tilt)).scene.tilt_deg, axis=0).max() for tilt in (0, 20)]
    assert swings[0] < 5
    assert 28 < swings[1] < 48


def test_a_trace_gives_the_same_card_again(studio):
    card = tracked(studio.scene())
    with open_capture(studio.scene()) as capture:
        again = retrace_card(capture, replace(card.trace))
    assert np.array_equal(again.frames, card.frames)
    assert np.array_equal(again.scene.tilt_deg, card.scene.tilt_deg)
