import io
import socket

import numpy as np
import phone_files
import pytest
from PIL import Image
from studio import codes, shot

from tiltproof import Verifier, enroll
from tiltproof.checks.hologram.portrait import GLIMPSED
from tiltproof.simulate.backgrounds import draw_background
from tiltproof.simulate.clips import write_video
from tiltproof.simulate.forgeries import ONLY_IN_PHOTOS
from tiltproof.simulate.presentations import DocumentType
from tiltproof.simulate.species import ATTACKS

TESTED_AS_FORENSICS = {"screen_replay", "transparent_photo", *ONLY_IN_PHOTOS}
QUICK = {"preset": "ultrafast", "crf": "18"}


def table(size_wh=(540, 960)):
    return draw_background(np.random.default_rng(1), size_wh)


@pytest.mark.parametrize("light", ["torch", "room", "lamps", "daylight"])
def test_a_genuine_card_in_a_scene_is_genuine(light, studio, verifier):
    result = verifier.verify(studio.scene(light=light, holder=2))
    assert result.verdict == "genuine"
    assert {check.status for check in result.checks.values()} == {"pass"}
    assert 0 < result.score < 0.5
    truth_xy = shot(light=light, holder=2).camera().corners_xy(result.document.time_s)
    assert np.abs(np.array(result.document.corners) - truth_xy).max() < 10


@pytest.mark.parametrize(
    "species", sorted(set(ATTACKS) - TESTED_AS_FORENSICS - {"spliced", "face_replacement"})
)
def test_an_attack_is_called_one(species, studio, verifier):
    result = verifier.verify(studio.rectified(species), rectified=True)
    assert result.verdict == "attack"
    assert 0.5 < result.score < 1


def test_a_sticker_on_the_face_is_never_genuine(studio, verifier):
    clips = [studio.rectified("face_replacement", holder=holder) for holder in (1, 2, 3)]
    results = [verifier.verify(clip, rectified=True) for clip in clips]
    reasons = {code for result in results for code in codes(result) or ["none"]}
    assert reasons <= {"portrait_barely_lit", "dead_portrait", "edited_portrait"}
    # The hologram alone must stop each: by a failure, or by doubting a live rim round a dark face.
    portraits = [result.checks["portrait"] for result in results]
    assert all(check.status == "fail" or check.note == GLIMPSED.message for check in portraits)
    assert GLIMPSED.message in [check.note for check in portraits]


def test_a_splice_is_a_cut(studio, verifier):
    assert "cut" in codes(verifier.verify(studio.scene("spliced", fps=15)))


@pytest.mark.parametrize(("species", "reasons"), [("genuine", []), ("spliced", ["cut"])])
def test_frames_that_were_held_up_are_no_cut_and_hide_none_elsewhere(species, reasons, verifier, tmp_path):
    pictures = list(shot(species).camera().film(15))
    times_s = np.arange(len(pictures)) / 15
    for start in (6, 64):
        times_s[start : start + 5] = times_s[start + 4] + 0.002 * np.arange(5)
    assert codes(verifier.verify(phone_files.write_video(pictures, 15, tmp_path, times=times_s))) == reasons


def test_a_long_clip_does_not_hide_a_swap(verifier, tmp_path):
    forged = shot("photo_replacement", short_side_px=None, duration_s=0.7).camera().film(6)
    genuine = shot(short_side_px=None, duration_s=45).camera().film(6)
    result = verifier.verify(
        write_video(tmp_path / "long.mp4", [*forged, *genuine], 6, QUICK), rectified=True
    )
    assert "document_swapped" in codes(result)


def test_a_sharp_forgery_never_becomes_the_best_frame(verifier, tmp_path):
    forged = shot("photo_replacement", short_side_px=None, duration_s=0.34, blur=0.1).camera().film(6)
    genuine = shot(short_side_px=None, blur=1.2).camera().film(6)
    result = verifier.verify(
        write_video(tmp_path / "brief.mp4", [*forged, *genuine], 6, QUICK), rectified=True
    )
    assert result.document.time_s > 0.3


def test_a_replaced_portrait_fails_only_the_portraits_checks(studio, verifier):
    checks = verifier.verify(studio.scene("photo_replacement")).checks
    assert {name for name, check in checks.items() if check.status != "pass"} - {"composite"} == {"portrait"}


def test_without_a_profile_nothing_is_genuine(studio):
    live, copy = (Verifier().verify(studio.scene(species)) for species in ("genuine", "copy_without_holo"))
    assert (live.verdict, codes(live), live.checks["design"].status) == (
        "unverified",
        ["no_profile"],
        "not_run",
    )
    assert (copy.verdict, codes(copy)) == ("attack", ["no_hologram"])


@pytest.mark.parametrize(
    ("conditions", "code"),
    [
        ({"tilt_deg": 0}, "too_little_tilt"),
        ({"brightness": 0.012}, "too_dark"),
        ({"card_share": 0.35}, "too_small"),
        ({"blur": 8}, "blurred"),
        ({"duration_s": 1}, "too_short"),
        ({"light": "flat"}, "flat_light"),
    ],
)
@pytest.mark.parametrize("species", ["genuine", "copy_without_holo"])
def test_a_poor_capture_is_retried_with_advice(species, conditions, code, studio, verifier):
    result = verifier.verify(studio.scene(species, **conditions))
    assert (result.verdict, result.score) == ("retry", None)
    assert code in codes(result)
    assert "fail" not in {check.status for check in result.checks.values()}


def test_heavy_compression_is_no_attack(studio, verifier):
    result = verifier.verify(studio.scene(crf=44))
    assert (result.verdict, codes(result)) == ("retry", ["compressed"])


def test_no_card(verifier, tmp_path):
    result = verifier.verify(write_video(tmp_path / "table.mp4", [table()] * 12, 6, QUICK))
    assert (result.verdict, codes(result), result.document) == ("retry", ["no_document"], None)


def test_two_cards(verifier, tmp_path):
    pairs = zip(*(shot(holder=holder, duration_s=2).camera().film(6) for holder in (1, 2)), strict=True)
    result = verifier.verify(write_video(tmp_path / "two.mp4", map(np.hstack, pairs), 6, QUICK))
    assert (result.verdict, codes(result)[0]) == ("retry", "several_documents")


def test_a_card_may_slide_in_late_and_out_early(verifier, tmp_path):
    camera, fps = shot(duration_s=8).camera(), 12

    def pictures():
        for index, picture in enumerate(camera.film(fps)):
            away = np.clip(max(1.6 - index / fps, index / fps - 6.6), 0, 1)
            top = round(760 * (1 - np.cos(np.pi * away)) / 2)
            yield np.vstack([picture, table()])[top : top + len(picture)]

    result = verifier.verify(write_video(tmp_path / "late.mp4", pictures(), fps, QUICK))
    assert result.verdict == "genuine"
    assert result.document.found_share < 0.85


def test_a_photo_is_measured_but_never_confirmed(verifier):
    photo = io.BytesIO()
    Image.fromarray(shot().camera().picture(0)).save(photo, "JPEG", quality=92)
    result = verifier.verify(photo.getvalue())
    assert (result.verdict, codes(result)) == ("unverified", ["only_a_photo"])
    assert [name for name, c in result.checks.items() if c.status != "not_run"] == [
        "screen",
        "print",
        "composite",
    ]
    assert result.document.quality.width_px == pytest.approx(0.85 * 540, rel=0.1)


def test_an_opaque_patch_on_a_back_protects_no_portrait(studio):
    back = DocumentType(4, opaque=True, back=True, width_px=640)
    *enrolled, live = (studio.rectified(card=back, holder=holder) for holder in range(4))
    verifier = Verifier(enroll(enrolled, rectified=True))
    result = verifier.verify(live, rectified=True)
    assert (result.verdict, codes(result)) == ("genuine", ["portrait_unprotected"])
    assert verifier.verify(studio.rectified("plain_holo", card=back), rectified=True).verdict == "attack"


def test_path_bytes_and_stream_agree_and_nothing_connects(studio, verifier, monkeypatch):
    monkeypatch.delattr(socket, "socket")
    path = studio.scene()
    results = [verifier.verify(source) for source in (path, path.read_bytes(), io.BytesIO(path.read_bytes()))]
    assert len({(result.score, result.sha256) for result in results}) == 1
