from PIL import Image

from tiltproof import Limits
from tiltproof.datasets.manifest import Entry
from tiltproof.evaluation.levelling import Levelling


def test_photos_do_not_hide_that_the_clips_differ_in_rate(tmp_path):
    for name in ("1.png", "2.png"):
        Image.new("RGB", (96, 64)).save(tmp_path / name)
    photo = Entry(tmp_path / "1.png", True, "screen")
    fast, slow = Entry(tmp_path, False, frames_fps=15), Entry(tmp_path, True, "print", frames_fps=5)
    assert Levelling.of([[fast, slow, photo]], Limits()) == Levelling(fps=5, lowest_fps=5)
    assert Levelling.of([[fast, photo]], Limits()) == Levelling(lowest_fps=15)
    assert Levelling.of([[photo]], Limits()) == Levelling()
