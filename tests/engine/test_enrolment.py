import cv2
import numpy as np
import pytest
from PIL import Image
from studio import CARD, codes

from tiltproof import Input, Limits, TiltproofError, Verifier, enroll
from tiltproof.checks.method import scores_of
from tiltproof.document.appearance import MAP_WH
from tiltproof.document.quality import crop
from tiltproof.engine import lightening
from tiltproof.engine.enrolment import default_methods
from tiltproof.engine.fitting import fit_methods
from tiltproof.engine.observation import observe
from tiltproof.simulate.presentations import Specimen


def test_fakes_and_unusable_files_are_named_and_left_out(studio, enrolled_clips, tmp_path):
    (tmp_path / "notes.mp4").write_text("no video")
    (tmp_path / "again.mp4").write_bytes(enrolled_clips[0].read_bytes())
    intruders = {
        studio.rectified("copy_without_holo"): "no_hologram",
        studio.rectified("other_hologram"): "wrong_design",
        studio.rectified("photo_replacement"): "dead_portrait",
        studio.rectified(duration_s=1): "too_short",
        tmp_path / "notes.mp4": "unreadable",
        tmp_path / "again.mp4": "duplicate",
    }
    profile = enroll([*enrolled_clips, *intruders], rectified=True)
    assert {clip.source: clip.reason.code for clip in profile.left_out} == {
        str(k): v for k, v in intruders.items()
    }
    assert (profile.enrolment.clips, profile.enrolment.disagreeing) == (6, 3)


def test_a_few_clips_claim_no_rate(enrolled_clips):
    enrolment = enroll(enrolled_clips[:3], rectified=True).enrolment
    assert (enrolment.tested, enrolment.rejected, enrolment.is_extrapolated) == (3, 0, True)
    assert enrolment.interval == pytest.approx((0, 1 - 0.025 ** (1 / 3)))


def test_one_holders_clips_are_never_tested_against_each_other(enrolled_clips):
    clips = [Input(clip, rectified=True, holder="one") for clip in enrolled_clips[:2]]
    assert enroll(clips).enrolment.tested == 0


def test_the_order_of_clips_does_not_matter(enrolled_clips):
    forwards, backwards = (enroll(enrolled_clips[:3][::step], rectified=True) for step in (1, -1))
    assert forwards.calibration == backwards.calibration


def test_clips_past_those_that_teach_the_design_still_calibrate(studio, enrolled_clips, monkeypatch):
    monkeypatch.setattr(lightening, "MAX_CLIPS", 4)
    fakes = [studio.rectified("copy_without_holo"), studio.rectified("other_hologram")]
    sources = [*enrolled_clips, *fakes, studio.rectified(duration_s=1), enrolled_clips[0]]
    methods = default_methods()
    clips = [observe(Input(source, rectified=True), methods, Limits())[0] for source in sources]
    light = list(lightening.lightened(clips, methods))
    assert ["design" in clip.views for clip in light] == [True] * 4 + [False] * 6
    whole, fit = fit_methods(clips, methods), fit_methods(light, methods)
    assert fit.left_out == whole.left_out
    assert {clip.reason.code for clip in fit.left_out} == {
        "no_hologram",
        "wrong_design",
        "too_short",
        "duplicate",
    }
    for one, same in zip(fit.tested, whole.tested, strict=True):
        assert one.scores["no_hologram"] == same.scores["no_hologram"]
        assert one.scores["wrong_design"] == pytest.approx(same.scores["wrong_design"], abs=0.1)


def test_later_clips_of_an_early_holder_are_scored_without_that_holder(enrolled_clips, monkeypatch):
    monkeypatch.setattr(lightening, "MAX_CLIPS", 2)
    methods = default_methods()
    inputs = [
        Input(clip, rectified=True, holder=name) for clip, name in zip(enrolled_clips, "aba", strict=False)
    ]
    clips = [observe(given, methods, Limits())[0] for given in inputs]
    *_, later = lightening.lightened(clips, methods)
    of_b = fit_methods([clips[1]], methods).scorers[1]
    assert "design" not in later.views
    assert later.scored["design"] == scores_of(of_b.score(clips[2].views["design"]))


def test_the_clips_that_teach_the_design_are_drawn_by_content(enrolled_clips, monkeypatch):
    monkeypatch.setattr(lightening, "MAX_CLIPS", 2)
    paths = enrolled_clips[:4]
    as_bytes = [path.read_bytes() for path in reversed(paths)]
    assert enroll(paths, rectified=True).calibration == enroll(as_bytes, rectified=True).calibration


@pytest.mark.parametrize("source", ["one clip", "white on black", "black on white"])
def test_the_least_that_can_be_enrolled(source, studio, enrolled_clips, tmp_path):
    if source == "one clip":
        profile = enroll(enrolled_clips[0], rectified=True)
    else:
        artwork = CARD.hologram.artwork
        Image.fromarray(artwork if source == "white on black" else 255 - artwork).save(tmp_path / "mask.png")
        profile = enroll(artwork=tmp_path / "mask.png")
    verify = Verifier(profile).verify
    assert verify(studio.rectified(), rectified=True).verdict == "genuine"
    assert "wrong_design" in codes(verify(studio.rectified("other_hologram"), rectified=True))


def test_blank_artwork_is_refused(tmp_path):
    Image.new("L", (600, 400)).save(tmp_path / "blank.png")
    with pytest.raises(TiltproofError, match="shows no design"):
        enroll(artwork=tmp_path / "blank.png")


def test_a_type_without_a_hologram_must_be_asked_for(studio):
    plain = studio.rectified("copy_without_holo")
    with pytest.raises(TiltproofError, match="--no-hologram"):
        enroll(plain, rectified=True)
    result = Verifier(enroll(plain, rectified=True, no_hologram=True)).verify(plain, rectified=True)
    assert (result.verdict, codes(result)) == ("unverified", ["no_design_enrolled"])


@pytest.mark.parametrize("holder", [100, 101, 102])
def test_even_one_clip_leaves_no_portrait_or_text_in_the_profile(holder, studio):
    """What is this holder's own is the difference between their print and another holder's."""
    states = enroll(studio.rectified(holder=holder), rectified=True).states
    strokes, look = (array for state in states.values() for array in state.arrays.values())
    assert look.shape == (20, 32, 3)  # a letter is smaller than a cell
    assert np.ptp(crop(look, CARD.printed(holder).portrait)[2:-2, 2:-2], axis=(0, 1)).max() == 0

    def detail(picture):
        small = cv2.resize(picture.astype(np.float32), MAP_WH, interpolation=cv2.INTER_AREA)
        return small - cv2.GaussianBlur(small, (0, 0), 3)

    own, other = (Specimen(CARD, number).printed.rgb.mean(axis=2) for number in (holder, 0))
    artwork = Specimen(CARD, holder).hologram.artwork
    assert abs(np.corrcoef(detail(strokes).ravel(), detail(own - other).ravel())[0, 1]) < 0.08
    off_design = cv2.resize(cv2.dilate(artwork, np.ones((17, 17), np.uint8)), MAP_WH) == 0
    assert (strokes[off_design] > 0).mean() < 0.005


def test_a_mistyped_path_is_an_error(enrolled_clips, tmp_path):
    with pytest.raises(TiltproofError, match="does not exist"):
        enroll([enrolled_clips[0], tmp_path / "typo"], rectified=True)
