import json

import pytest
from PIL import Image

from tiltproof.datasets.layouts import read_dataset
from tiltproof.datasets.outlines import data_root
from tiltproof.errors import TiltproofError

real = pytest.mark.skipif(not (data_root() / "sidtd").is_dir(), reason="no real data: set TILTPROOF_DATA")
ALTERED = {
    "shape_attributes": {"x": 10, "y": 5, "width": 20, "height": 10},
    "region_attributes": {"region_provenance": "altered", "field_name": "name"},
}
BOX = (0.1, 0.1, 0.3, 0.3)
SIDTD_FAKE, SIDTD_NOTE = "Images/fakes/est_id_09_fake_1.jpg", "Annotations/fakes/est_id_09_fake_1.json"


def tree(root, files):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        if content is None:
            Image.new("RGB", (100, 50)).save(root / name)
        else:
            (root / name).write_text(json.dumps(content))
    return root


LAYOUTS = {
    "DLC-2021": (
        dict.fromkeys(["clips/images/alb_id/00.or0001/000001.jpg", "re/images/alb_id/00.re0002/000001.jpg"]),
        [(False, None, "alb_id_00", None), (True, "screen", "alb_id_00", None)],
    ),
    "MIDV-500": (
        {
            "43_tur_id/images/CA/CA43_01.tif": None,
            "43_tur_id/images/43_tur_id.tif": None,
            "43_tur_id/ground_truth/CA/CA43_01.json": {},
        },
        [(False, None, "43_tur_id", None)],
    ),
    "MIDV-2020": (
        {"images/est_id/07.jpg": None, "images/est_id/08/000001.jpg": None, "annotations/est_id.json": {}},
        [(False, None, "est_id_07", None), (False, None, "est_id_08", None)],
    ),
    "SIDTD": (
        {
            "Images/reals/est_id_07.jpg": None,
            SIDTD_FAKE: None,
            "Annotations/reals/est_id.json": {
                "_via_img_metadata": {"07": {"filename": "07.jpg", "regions": [ALTERED]}}
            },
            SIDTD_NOTE: {"src": "reals/est_id_07.jpg", "field": "name", "ctype": "Crop_and_Replace"},
        },
        [(False, None, "est_id_07", None), (True, "crop_and_replace", "est_id_07", BOX)],
    ),
    "FantasyID": (
        {
            "train/bonafide/scan/a-1.jpg": None,
            "train/attack/digital_1/scan/a-1.jpg": None,
            "train/attack/digital_1/scan/a-1.json": {"regions": [ALTERED]},
        },
        [(False, None, "a-1", None), (True, "digital_1", "a-1", BOX)],
    ),
    "IDNet": (
        {
            "EST/EST/positive/p_1.png": None,
            "EST/EST/fraud5_inpaint_and_rewrite/p_1_fake_2.png": None,
            "EST/EST/meta/EST_inpaint_and_rewrite.json": {
                "p_1_fake_2": {"des": {"region": {"bbox": [10, 5, 30, 15]}}}
            },
        },
        [(False, None, "EST/p_1", None), (True, "inpaint_and_rewrite", "EST/p_1", BOX)],
    ),
}


def found_in(folder):
    return [(e.is_attack, e.species, e.holder, e.edited) for e in read_dataset(folder, rectified=True)]


@pytest.mark.parametrize("name", LAYOUTS)
def test_a_published_layout(name, tmp_path):
    files, expected = LAYOUTS[name]
    assert found_in(tree(tmp_path, files)) == expected


@pytest.mark.parametrize("name", LAYOUTS)
def test_a_macs_hidden_files_are_no_part_of_it(name, tmp_path):
    files, expected = LAYOUTS[name]
    for path in list(tree(tmp_path, files).rglob("*")):
        path.with_name(f"._{path.name}").write_bytes(b"\0\5\26\7")
    assert found_in(tmp_path) == expected


def test_a_damaged_picture_costs_only_its_own_box(tmp_path):
    (tree(tmp_path, LAYOUTS["SIDTD"][0]) / SIDTD_FAKE).write_text("no picture")
    assert found_in(tmp_path)[1] == (True, "crop_and_replace", "est_id_07", None)


@pytest.mark.parametrize("text", ["", "[]", '{"src": null}', '{"src": "est_id_07.jpg"}'])
def test_a_damaged_annotation_is_named(text, tmp_path):
    (tree(tmp_path, LAYOUTS["SIDTD"][0]) / SIDTD_NOTE).write_text(text)
    with pytest.raises(TiltproofError, match=SIDTD_NOTE):
        read_dataset(tmp_path)


@real
def test_real_sidtd_fakes_belong_to_their_source_and_have_their_field():
    entries = read_dataset(data_root() / "sidtd")
    fakes = [entry for entry in entries if entry.is_attack]
    assert (len(entries), len(fakes), all(fake.edited for fake in fakes)) == (128, 68, True)
    assert any(not fake.path.name.startswith(fake.holder) for fake in fakes)


@real
def test_real_dlc():
    entries = read_dataset(data_root() / "dlc-2021")
    assert (len(entries), {entry.species for entry in entries}) == (175, {"grey_copy"})
