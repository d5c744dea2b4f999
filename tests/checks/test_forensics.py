import io

import cv2
import numpy as np
import pytest
from PIL import Image
from studio import codes

from tiltproof import Input, Verifier, enroll
from tiltproof.datasets.layouts import read_dataset
from tiltproof.datasets.outlines import HELD_OUT_TYPES, data_root, read_phone_frames
from tiltproof.evaluation.teaching import train
from tiltproof.media import read_photo
from tiltproof.report.capture import report_page
from tiltproof.simulate.sensor import as_jpeg

real = pytest.mark.skipif(not (data_root() / "sidtd").is_dir(), reason="no real data: set TILTPROOF_DATA")


def saved(rgb):
    file = io.BytesIO()
    Image.fromarray(rgb).save(file, "PNG", compress_level=1)
    return file.getvalue()


@pytest.fixture(scope="module")
def of_photos(studio):
    return Verifier(enroll([studio.photo(holder=holder) for holder in range(100, 108)]))


def test_a_genuine_photo_is_unverified_at_best(studio, of_photos, verifier):
    for judge in (Verifier(), of_photos, verifier):
        result = judge.verify(studio.photo())
        assert (result.verdict, result.checks["screen"].status, result.checks["print"].status) == (
            "unverified",
            "pass",
            "pass",
        )


def test_composite_needs_a_profile(studio, of_photos):
    photos = [studio.photo("transparent_photo", holder=holder) for holder in range(1, 9)]
    assert "needs a profile" in Verifier().verify(photos[0]).checks["composite"].note
    caught = [result for result in map(of_photos.verify, photos) if result.verdict == "attack"]
    assert len(caught) > len(photos) / 2
    for result in caught:
        assert codes(result) == ["edited_portrait"]
        assert result.checks["composite"].evidence["box"] == pytest.approx(result.document.portrait, abs=0.01)


def test_a_profile_of_photos_still_catches_a_filmed_copy(studio, of_photos):
    assert "no_hologram" in codes(of_photos.verify(studio.scene("copy_without_holo")))
    assert codes(of_photos.verify(studio.scene())) == ["no_design_enrolled"]


def test_a_replay_is_an_attack_and_the_report_shows_its_moire(studio, verifier):
    examination = verifier.examine(Input(studio.scene("screen_replay", holder=2)))
    assert "screen_pattern" in codes(examination.result)
    assert b"Moire, and its spectrum" in report_page(examination)


def test_an_overlaid_portrait_is_an_attack(studio, verifier):
    assert "edited_portrait" in codes(verifier.verify(studio.rectified("transparent_photo"), rectified=True))


@pytest.mark.parametrize("light", [(1, 1, 1), (1.1, 0.9, 0.6), (1, 0.5, 1)])
def test_a_grey_copy_is_caught_in_any_light(light, studio):
    photo = cv2.transform(read_photo(studio.photo("grey_copy")), np.diag(light))
    assert "grey_copy" in codes(Verifier().verify(saved(photo)))


def test_a_black_and_white_picture_is_no_accusation(studio):
    result = Verifier().verify(saved(cv2.cvtColor(read_photo(studio.photo()), cv2.COLOR_RGB2GRAY)))
    assert (result.verdict, codes(result)) == ("retry", ["no_colour"])


def test_a_grey_design_is_not_a_grey_copy(studio):
    *enrolled, other = (studio.photo("grey_copy", holder=holder) for holder in range(1, 8))
    assert Verifier().verify(other).checks["print"].status == "fail"
    assert Verifier(enroll(enrolled, no_hologram=True)).verify(other).checks["print"].status == "pass"


@real
def test_real_frames_of_types_that_no_network_saw():
    frames = [frame for frame in read_phone_frames(data_root()) if frame.document_type in HELD_OUT_TYPES]
    verify = Verifier().verify
    flagged = {"midv-500": [], "dlc-2021": []}
    for frame in frames:
        flagged[frame.dataset].append(verify(frame.path).verdict == "attack")
    assert np.mean(flagged["midv-500"]) <= 0.02 and np.mean(flagged["dlc-2021"]) >= 0.95
    assert codes(verify(data_root() / "dlc-2021/screen_frame.jpg")) == ["screen_pattern"]


@real
def test_a_real_rewritten_field_is_found_where_it_is():
    entries = read_dataset(data_root() / "sidtd")
    enrolled = [entry for entry in entries if entry.holder < "svk_id_15"]
    verifier = Verifier(train([enrolled], []))
    fakes = [e for e in entries if e.species == "inpaint_and_rewrite" and e not in enrolled][:10]
    hits = 0
    for fake in fakes:
        check = verifier.verify(saved(as_jpeg(read_photo(fake.path), 80)), rectified=True).checks["composite"]
        box = check.evidence["box"]
        hits += (
            check.status == "fail"
            and (np.maximum(box, fake.edited)[:2] < np.minimum(box, fake.edited)[2:]).all()
        )
    assert hits >= 8


def test_a_lone_grey_photo_does_not_blunt_the_enrolment(studio):
    profile = enroll(
        [*(studio.photo(holder=holder) for holder in range(100, 104)), studio.photo("grey_copy")]
    )
    assert [clip.reason.code for clip in profile.left_out] == ["grey_copy"]
    result = Verifier(profile).verify(studio.photo("grey_copy", holder=2))
    assert "grey_copy" in codes(result)
    assert result.checks["composite"].status == "not_run"  # four are too few to have tested it


def test_a_blank_picture_is_no_grey_copy():
    assert (
        Verifier().verify(saved(np.full((800, 1200, 3), (220, 200, 170), np.uint8)), rectified=True).verdict
        == "retry"
    )
