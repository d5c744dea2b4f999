import json
import os
from collections import Counter
from pathlib import Path

import pytest

from tiltproof.datasets.layouts import read_dataset
from tiltproof.datasets.manifest import Entry
from tiltproof.datasets.midv_holo import read_corners
from tiltproof.datasets.species import GROUP_OF
from tiltproof.datasets.splits import read_splits
from tiltproof.errors import TiltproofError

REAL = Path(os.environ.get("TILTPROOF_DATA", Path(__file__).parents[3] / "shared/data")) / "midv-holo"
needs_data = pytest.mark.skipif(not REAL.exists(), reason="set TILTPROOF_DATA to the real data")

GENUINE = "origins/ID/id01_03_02"
COPY = "fraud/copy_without_holo/passport/psp05_01_01"
LASER = "fraud/laser/ID/id01_03_01"
QUAD = [[210, 640.5], [905, 655], [898, 1140], [-6, 1122]]


def lay(root, *names, text=""):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)


def frames(clip, count=2):
    return [f"{clip}/img_{index + 1:04}.jpg" for index in range(count)]


def refusal(*arguments, **options):
    with pytest.raises(TiltproofError) as raised:
        read_dataset(*arguments, **options)
    return f"{raised.value.code}: {raised.value.message}"


def test_a_manifest_wins_over_folders(tmp_path):
    lay(tmp_path, "genuine/a.mp4", "print/b.mp4")
    lay(tmp_path, "manifest.csv", text="path,label\ngenuine/a.mp4,attack\n")
    expected = [Entry(tmp_path / "genuine/a.mp4", is_attack=True)]
    assert read_dataset(tmp_path) == read_dataset(tmp_path / "manifest.csv") == expected


def test_a_folder_per_class(tmp_path):
    lay(tmp_path, "Bona Fide/x/a.mp4", "attacks/b.jpg", "attacks/screen/c.mov", "print/x/d.mp4")
    lay(tmp_path, "__MACOSX/e.mp4", ".cache/f.mp4", "print/notes.txt", "mask.png")
    found = {entry.path.name: (entry.is_attack, entry.species) for entry in read_dataset(tmp_path)}
    assert found == {
        "a.mp4": (False, None),
        "b.jpg": (True, None),
        "c.mov": (True, "screen"),
        "d.mp4": (True, "print"),
    }


def test_class_folders_of_frames(tmp_path):
    lay(tmp_path, *frames("genuine/one"), "fraud/two.mp4")
    assert read_dataset(tmp_path, frames_fps=8) == [
        Entry(tmp_path / "fraud/two.mp4", True),
        Entry(tmp_path / "genuine/one", False, frames_fps=8),
    ]


def test_midv_names_in_class_folders_lose_no_clip(tmp_path):
    lay(tmp_path, "genuine/a.mp4", "fraud/laser/id01_01_01.mp4")
    assert [entry.is_attack for entry in read_dataset(tmp_path)] == [True, False]


def test_what_is_no_dataset(tmp_path):
    lay(tmp_path, "a/one.mp4", "b/two.mp4")
    assert refusal(tmp_path).startswith("unknown_layout")
    assert refusal(tmp_path / "absent").startswith("unreadable")


def test_midv_holo_as_published(tmp_path):
    lay(tmp_path / "images", *frames(GENUINE, 3), *frames(COPY), f"{COPY}/list.lst")
    lay(tmp_path, f"video/{GENUINE}.MOV", "templates/hologram_masks/passport_hologram_mask.png")
    markup = {"document": {"templates": {"uto.id.type1:front": {"template_quad": QUAD}}}}
    lay(tmp_path / "markup" / GENUINE, "img_0002.jpg.json", text=json.dumps(markup))

    copy, genuine = read_dataset(tmp_path)
    assert copy == Entry(
        tmp_path / "images" / COPY, True, "copy_without_holo", "psp05_01", "passport", frames_fps=5
    )
    assert (genuine.is_attack, genuine.holder, genuine.document_type, genuine.frames_fps) == (
        False,
        "id01_03",
        "ID",
        5,
    )
    assert [quad if quad is None else quad.tolist() for quad in read_corners(genuine)] == [None, QUAD, None]
    assert read_dataset(tmp_path / "images/origins") == [genuine]

    lay(genuine.markup, "img_0001.jpg.json", text="{}")
    with pytest.raises(TiltproofError, match=r"img_0001\.jpg\.json"):
        read_corners(genuine)


@pytest.mark.parametrize(
    ("tree", "files", "fps", "rectified", "region_only"),
    [
        ("video", [f"{LASER}.mp4"], None, False, False),
        ("video", [f"{LASER}/take.mp4"], None, False, False),
        ("video", ["laser/id01_03_01.mp4"], None, False, False),
        ("images", frames(LASER), 15, False, False),
        ("rectified", frames(LASER), 15, True, False),
        ("rectified", frames(GENUINE, 45), 5, True, False),
        ("rectified", frames(GENUINE, 130), 15, True, False),
        ("cropped", frames(GENUINE), 15, True, True),
    ],
)
def test_each_tree(tmp_path, tree, files, fps, rectified, region_only):
    lay(tmp_path / tree, *files)
    (entry,) = read_dataset(tmp_path)
    assert (entry.frames_fps, entry.rectified, entry.region_only) == (fps, rectified, region_only)
    assert (entry.holder, entry.species) == ("id01_03", "laser" if "laser" in files[0] else None)
    assert read_dataset(tmp_path / tree, frames_fps=30)[0].frames_fps == (fps and 30)


def test_a_linked_species_is_found(tmp_path):
    lay(tmp_path, *frames(f"images/{GENUINE}"), *frames(f"elsewhere/{LASER}"))
    (tmp_path / "images/fraud").symlink_to(tmp_path / "elsewhere/fraud")
    assert [entry.species for entry in read_dataset(tmp_path / "images")] == ["laser", None]


def test_crops_are_never_mixed_with_whole_documents(tmp_path, caplog):
    lay(tmp_path, *frames(f"images/{GENUINE}"), *frames(f"cropped/{LASER}"), *frames(f"cropped_sub/{COPY}"))
    assert [entry.path for entry in read_dataset(tmp_path)] == [tmp_path / "images" / GENUINE]
    assert "cropped is left out" in caplog.text
    assert refusal(tmp_path / "cropped_sub").startswith("unknown_layout")


def test_splits(tmp_path):
    data, splits = tmp_path / "video", tmp_path / "splits"
    lay(data, f"{GENUINE}.mp4", f"{LASER}.mp4", f"{COPY}.mp4")
    assert "has no folds" in refusal(data, splits=splits)

    lay(splits, "k0/test.txt", "k1/simple/train.txt", text="ID/id01_03_01\r\nID/id01_03_02\r\n\r\n")
    lay(splits, "k0/train.txt", "k1/simple/test.txt", text="passport/psp05_01_01")
    lay(splits, "k0/val.txt", "k1/simple/val.txt", text="ID/id02_01_01")
    assert [entry.fold for entry in read_dataset(data, splits=splits)] == ["k1", "k0", "k0"]

    lay(data, "origins/ID/id09_01_01.mp4")
    assert "0 folds test its holder, id09_01" in refusal(data, splits=splits)
    lay(splits, "k0/val.txt", text="ID/id01_03_03")
    assert "id01_03 in two of its lists" in refusal(data, splits=splits)
    lay(splits, "k0/val.txt", text="\nclip")
    assert "line 2: 'clip'" in refusal(data, splits=splits)


@needs_data
def test_the_official_splits():
    splits = read_splits(REAL / "splits").values()
    assert [(len(split.train), len(split.val), len(split.test)) for split in splits] == [(64, 16, 20)] * 5
    assert len({holder for split in splits for holder in split.test}) == 100


@needs_data
def test_the_real_rectified_clips():
    entries = read_dataset(REAL / "rectified", splits=REAL / "splits")
    assert Counter(GROUP_OF.get(entry.species) for entry in entries) == {"Vanilla": 4, None: 1}
    assert {(entry.frames_fps, entry.rectified, entry.region_only) for entry in entries} == {(5, True, False)}
    assert all(entry.holder in (REAL / "splits" / entry.fold / "test.txt").read_text() for entry in entries)
