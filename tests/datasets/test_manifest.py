import pytest

from tiltproof.datasets.manifest import Entry, read_manifest
from tiltproof.errors import TiltproofError


@pytest.fixture
def read(tmp_path):
    (tmp_path / "clips/frames").mkdir(parents=True)
    for name in ("a.mp4", "café.mp4"):
        (tmp_path / "clips" / name).touch()

    def read(text, encoding="utf-8", **defaults):
        (tmp_path / "list.csv").write_bytes(text.encode(encoding))
        return read_manifest(tmp_path / "list.csv", **defaults)

    return read


def test_every_column_of_a_windows_file(read, tmp_path):
    text = (
        "Path;Label;Species;Holder;Document Type;Fold;Rectified;FPS;Note\r\n"
        "clips\\café.mp4;Bona fide;genuine;007;ID;1;;30;x\r\n"
        "clips\\frames;ATTACK;print;;;;TRUE;7,5\r\n"
    )
    assert read(text, "cp1252") == [
        Entry(tmp_path / "clips/café.mp4", False, None, "007", "ID", "1"),
        Entry(tmp_path / "clips/frames", True, "print", frames_fps=7.5, rectified=True),
    ]


def test_a_path_is_enough_and_may_be_absolute(read, tmp_path):
    assert read(f"path\n{tmp_path}/clips/a.mp4\n") == [Entry(tmp_path / "clips/a.mp4")]


def test_a_decomposed_accent_finds_its_file(read):
    assert read("path\nclips/cafe\u0301.mp4\n")[0].path.exists()


def test_a_species_stands_in_for_a_label(read):
    entries = read("path,species\nclips/a.mp4,laser\nclips/café.mp4,genuine\n")
    assert [(entry.is_attack, entry.species) for entry in entries] == [(True, "laser"), (False, None)]


def test_defaults_fill_only_blanks(read):
    text = "path,fps,rectified\nclips/frames,,\nclips/frames,15,no\nclips/a.mp4\n"
    found = [(entry.frames_fps, entry.rectified) for entry in read(text, frames_fps=5, rectified=True)]
    assert found == [(5, True), (15, False), (None, True)]


@pytest.mark.parametrize(
    ("text", "code", "words"),
    [
        ("path,label\nclips/a.mp4,1\n", "unknown_label", "line 2: label '1'"),
        ("path,label\n,attack\n", "bad_value", "line 2: path ''"),
        ("path\nclips/a.mp4\nclips/b.mp4\n", "not_found", "line 3: path 'clips/b.mp4'"),
        ("path\nclips/frames\n", "no_frame_rate", "'fps'"),
        ("path,fps\nclips/frames,0\n", "bad_number", "line 2: fps '0'"),
        ("path,rectified\nclips/a.mp4,maybe\n", "bad_value", "line 2: rectified 'maybe'"),
        ("path,label\nclips/a.mp4,real\nclips/a.mp4,fake\n", "conflicting_labels", "label on line 2"),
    ],
)
def test_a_refusal_names_its_cause(read, text, code, words):
    with pytest.raises(TiltproofError) as refusal:
        read(text)
    assert refusal.value.code == code
    assert words in refusal.value.message
