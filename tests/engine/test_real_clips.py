import pytest

from tiltproof import Verifier, enroll
from tiltproof.datasets.layouts import read_dataset
from tiltproof.datasets.outlines import data_root

HOLO = data_root() / "midv-holo"
pytestmark = pytest.mark.skipif(not HOLO.is_dir(), reason="no real data: set TILTPROOF_DATA")


@pytest.mark.parametrize(("artwork", "verdict"), [(None, "unverified"), ("hologram_mask.png", "genuine")])
def test_rectified(artwork, verdict):
    verifier = Verifier(artwork and enroll(artwork=HOLO / "rectified" / artwork))
    entries = sorted(read_dataset(HOLO / "rectified"), key=lambda entry: entry.is_attack)
    verdicts = [verifier.verify(entry.path, frames_fps=5, rectified=True).verdict for entry in entries]
    assert verdicts == [verdict] + ["attack"] * 4


def test_hand_held_with_a_replaced_portrait():
    clip = next((HOLO / "handheld").rglob("*.jpg")).parent
    result = Verifier(enroll(artwork=HOLO / "passport_hologram_mask.png")).verify(clip, frames_fps=5)
    assert (result.verdict, result.document.found_share) == ("attack", 1)
    assert [result.checks[name].status for name in ("hologram", "design", "portrait")] == [
        "pass",
        "pass",
        "fail",
    ]
