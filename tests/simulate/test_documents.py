import numpy as np
import pytest

from tiltproof.engine.inputs import in_parallel
from tiltproof.simulate.backgrounds import draw_background
from tiltproof.simulate.documents import FORMATS_MM, draw_document
from tiltproof.simulate.portraits import draw_portrait


def test_seeds_fix_the_document():
    assert np.array_equal(draw_document(3, 4).rgb, draw_document(3, 4).rgb)
    assert not np.array_equal(draw_document(3, 4).rgb, draw_document(3, 4, back=True).rgb)


def test_threads_draw_what_one_thread_does():
    def drawn(holder):
        return draw_document(holder % 3, holder, width_px=480).rgb

    assert np.array_equal(
        np.vstack(list(in_parallel(drawn, range(40), 4))), np.vstack(list(map(drawn, range(40))))
    )


@pytest.mark.parametrize("type_seed", range(8))
def test_a_holder_changes_the_portrait_but_not_the_design(type_seed):
    first, second = (draw_document(type_seed, holder_seed) for holder_seed in (1, 2))
    assert (first.portrait, first.size_mm) == (second.portrait, second.size_mm)
    changed = (first.rgb != second.rgb).any(2)
    height, width = changed.shape
    left, top, right, bottom = np.multiply(first.portrait, (width, height) * 2).astype(int)
    assert changed[top:bottom, left:right].mean() > 0.9
    changed[top - 1 : bottom + 1, left - 1 : right + 1] = False
    assert 0.002 < changed.mean() < 0.2
    assert not changed[: height // 8].any()


def test_types_cover_every_format_and_both_portrait_sides():
    documents = [draw_document(seed, 0, width_px=240) for seed in range(60)]
    assert {document.size_mm for document in documents} == set(FORMATS_MM)
    assert 0.6 < np.mean([document.portrait[0] < 0.5 for document in documents]) < 0.95
    for document in documents:
        left, top, right, bottom = document.portrait
        assert 0 < left < right < 1 and 0 < top < bottom < 1
        assert document.rgb.shape == (round(240 * document.size_mm[1] / document.size_mm[0]), 240, 3)


def test_a_back_has_the_format_of_its_front_and_no_portrait():
    for seed in range(10):
        back = draw_document(seed, 0, back=True, width_px=240)
        assert back.portrait is None
        assert back.size_mm == draw_document(seed, 0, width_px=240).size_mm


def test_a_holder_looks_the_same_at_any_size():
    small = draw_portrait(5, (60, 80)).astype(int)
    same, other = (draw_portrait(seed, (180, 240))[1::3, 1::3] for seed in (5, 6))
    assert np.abs(small - same).mean() < np.abs(small - other).mean() / 3


@pytest.mark.parametrize("size_wh", [(320, 181), (97, 240)])
def test_backgrounds_are_seeded_and_varied(size_wh):
    pictures = [draw_background(np.random.default_rng(seed), size_wh) for seed in range(30)]
    assert {(picture.shape, picture.dtype.name) for picture in pictures} == {((*size_wh[::-1], 3), "uint8")}
    assert np.array_equal(pictures[7], draw_background(np.random.default_rng(7), size_wh))
    spreads = [picture.std((0, 1)).max() for picture in pictures]
    assert min(spreads) < 10 and max(spreads) > 40
