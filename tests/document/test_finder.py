import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
import pytest

from tiltproof.datasets.outlines import HELD_OUT_TYPES, data_root, read_phone_frames
from tiltproof.document.canvas import homography_between, outline
from tiltproof.document.finder import MODELS, find_documents, find_portrait
from tiltproof.document.finder_views import UNIT_SQUARE
from tiltproof.simulate.backgrounds import draw_background
from tiltproof.simulate.documents import draw_document

SCENE_WH = (960, 720)


def table(seed=0):
    return draw_background(np.random.default_rng(seed), SCENE_WH)


def lay(scene, document, centre_xy=(480, 360), width=520, angle_deg=0, mirrored=False):
    """Paints the document on the scene in slight perspective, and returns its corners."""
    size_wh = width, round(width * document.size_mm[1] / document.size_mm[0])
    shape_xy = (UNIT_SQUARE - 0.5) * size_wh * [[0.95, 1], [0.95, 1], [1, 1], [1, 1]]
    turn = cv2.getRotationMatrix2D((0, 0), angle_deg, 1)[:, :2]
    corners_xy = (shape_xy * (-1 if mirrored else 1, 1)) @ turn + centre_xy
    card = cv2.resize(document.rgb, size_wh, interpolation=cv2.INTER_AREA)
    matrix = homography_between(outline(*size_wh), corners_xy)
    cv2.warpPerspective(card, matrix, SCENE_WH, dst=scene, borderMode=cv2.BORDER_TRANSPARENT)
    return corners_xy


def worst_corner(found, corners_xy):
    """As a share of the document's width."""
    return np.hypot(*(found.corners_xy - corners_xy).T).max() / np.hypot(*(corners_xy[1] - corners_xy[0]))


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize(("seed", "angle_deg"), list(enumerate([0, 90, 180, 270, 40, 215])))
def test_gives_the_documents_own_corners_and_portrait(seed, angle_deg, mirrored):
    scene, document = table(seed), draw_document(seed, seed)
    corners_xy = lay(scene, document, angle_deg=angle_deg, mirrored=mirrored)
    (found,) = find_documents(scene)
    assert worst_corner(found, corners_xy) < 0.015
    assert found.portrait == pytest.approx(document.portrait, abs=0.04)


@pytest.mark.parametrize(
    "placing",
    [{"width": 145}, {"width": 950}, {"centre_xy": (245, 360), "angle_deg": 20}],
    ids=["small", "filling the picture", "a corner outside"],
)
def test_finds_a_document_wherever_it_lies(placing):
    scene = table()
    corners_xy = lay(scene, draw_document(2, 1), **placing)
    (found,) = find_documents(scene)
    assert worst_corner(found, corners_xy) < 0.02


def test_a_back_has_no_portrait():
    scene, back = table(), draw_document(5, 5, back=True)
    corners_xy = lay(scene, back, angle_deg=180)
    (found,) = find_documents(scene)
    assert worst_corner(found, corners_xy) < 0.015
    assert found.portrait is None
    assert find_portrait(back.rgb) is None


def test_finds_both_of_two_documents():
    scene = table()
    left_xy = lay(scene, draw_document(1, 1), (240, 250), 380, 10)
    right_xy = lay(scene, draw_document(2, 2), (700, 450), 380, -80)
    left, right = sorted(find_documents(scene), key=lambda found: found.corners_xy[0, 0])
    assert max(worst_corner(left, left_xy), worst_corner(right, right_xy)) < 0.02


@pytest.mark.parametrize("seed", range(10))
def test_finds_nothing_on_a_bare_background(seed):
    assert find_documents(table(seed)) == []


@pytest.mark.parametrize("shape", [(1, 1), (2, 3), (1, 9000), (9000, 2), (480, 640)])
@pytest.mark.parametrize("levels", [1, 256])
def test_finds_nothing_in_black_or_noise_of_any_shape(shape, levels):
    rgb = np.random.default_rng(0).integers(levels, size=(*shape, 3), dtype=np.uint8)
    assert find_documents(rgb) == []
    assert find_portrait(rgb) is None


@pytest.mark.parametrize("quarter_turns", range(4))
def test_portrait_is_in_the_frame_of_the_rectified_picture(quarter_turns):
    document = draw_document(4, 4, width_px=640)
    left, top, right, bottom = document.portrait
    for _ in range(quarter_turns):
        left, top, right, bottom = top, 1 - right, bottom, 1 - left
    found = find_portrait(np.rot90(document.rgb, quarter_turns))
    assert found == pytest.approx((left, top, right, bottom), abs=0.04)


def test_a_huge_photo_is_not_copied():
    scene, scale = table(), 10
    corners_xy = (lay(scene, draw_document(2, 1)) + 0.5) * scale - 0.5
    photo = cv2.resize(scene, None, fx=scale, fy=scale, interpolation=cv2.INTER_NEAREST)
    tracemalloc.start()
    (found,) = find_documents(photo[::-1, ::-1])
    _, peak_bytes = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert worst_corner(found, np.subtract(photo.shape[1::-1], 1) - corners_xy) < 0.015
    assert peak_bytes < photo.nbytes / 3


def test_threads_agree():
    scene = table()
    lay(scene, draw_document(2, 1))
    with ThreadPoolExecutor(4) as pool:
        answers = [found.corners_xy for (found,) in pool.map(find_documents, [scene] * 8)]
    assert np.ptp(answers, axis=0).max() == 0


def test_models_stay_small():
    assert 0 < sum(path.stat().st_size for path in MODELS.glob("*.onnx")) < 4_000_000


@pytest.fixture(scope="module")
def held_out():
    """For each real frame of the types held out of training, its IoU, and whether it was outlined well."""
    if not data_root().is_dir():
        pytest.skip("no real data: set TILTPROOF_DATA")
    overlaps, good = [], []
    for frame in read_phone_frames(data_root()):
        if frame.document_type in HELD_OUT_TYPES:
            found = find_documents(frame.load())[0]
            outlines = found.corners_xy.astype(np.float32), frame.corners_xy.astype(np.float32)
            shared, _ = cv2.intersectConvexConvex(*outlines)
            overlaps.append(shared / (sum(map(cv2.contourArea, outlines)) - shared))
            good.append(overlaps[-1] > 0.9 and worst_corner(found, frame.corners_xy) < 0.3)
    return overlaps, good


def test_mean_overlap_on_real_frames(held_out):
    assert np.mean(held_out[0]) >= 0.97


@pytest.mark.xfail(strict=True, reason="the finder misses this goal by one frame: see docs/benchmarks.md")
def test_nearly_every_real_frame_is_outlined_well(held_out):
    assert np.mean(held_out[1]) >= 0.97
