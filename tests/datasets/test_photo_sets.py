import json

import pytest
from PIL import Image

from tiltproof.datasets.layouts import read_dataset
from tiltproof.datasets.outlines import data_root
from tiltproof.evaluation.leaving_out import folds_leaving_out

real = pytest.mark.skipif(not (data_root() / "sidtd").is_dir(), reason="no real data: set TILTPROOF_DATA")
ALTERED = {
    "shape_attributes": {"x": 10, "y": 5, "width": 20, "height": 10},
    "region_attributes": {"region_provenance": "altered"},
}
BOX = (0.1, 0.1, 0.3, 0.3)


def tree(root, files):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        if content is None:
            Image.new("RGB", (100, 50)).save(root / name)
        else:
            (root / name).write_text(json.dumps(content))
    return root


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (
            dict.fromkeys(
                ["clips/images/alb_id/00.or0001/000001.jpg", "re/images/alb_id/00.re0002/000001.jpg"]
            ),
            [(False, None, "alb_id_00", None), (True, "screen", "alb_id_00", None)],
        ),
        (
            {
                "43_tur_id/images/CA/CA43_01.tif": None,
                "43_tur_id/images/43_tur_id.tif": None,
                "43_tur_id/ground_truth/CA/CA43_01.json": {},
            },
            [(False, None, "43_tur_id", None)],
        ),
        (
            {
                "images/est_id/07.jpg": None,
                "images/est_id/08/000001.jpg": None,
                "annotations/est_id.json": {},
            },
            [(False, None, "est_id_07", None), (False, None, "est_id_08", None)],
        ),
        (
            {
                "train/bonafide/scan/a-1.jpg": None,
                "train/attack/digital_1/scan/a-1.jpg": None,
                "train/attack/digital_1/scan/a-1.json": {"regions": [ALTERED]},
            },
            [(False, None, "a-1", None), (True, "digital_1", "a-1", BOX)],
        ),
        (
            {
                "EST/EST/positive/p_1.png": None,
                "EST/EST/fraud5_inpaint_and_rewrite/p_1_fake_2.png": None,
                "EST/EST/meta/EST_inpaint_and_rewrite.json": {
                    "p_1_fake_2": {"des": {"region": {"bbox": [10, 5, 30, 15]}}}
                },
            },
            [(False, None, "EST/p_1", None), (True, "inpaint_and_rewrite", "EST/p_1", BOX)],
        ),
    ],
    ids=["DLC-2021", "MIDV-500", "MIDV-2020", "FantasyID", "IDNet"],
)
def test_a_published_layout(files, expected, tmp_path):
    entries = read_dataset(tree(tmp_path, files), rectified=True)
    assert [(e.is_attack, e.species, e.holder, e.edited) for e in entries] == expected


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


@pytest.mark.parametrize(
    ("unseen", "field"), [("type", "document_type"), ("source", "source"), ("species", "species")]
)
def test_what_is_left_out_is_never_learned(unseen, field, tmp_path):
    rows = [
        f"{n}.jpg,{('genuine', 'print', 'screen')[n % 3]},h{n // 3},t{n // 30},s{n // 15 % 2}"
        for n in range(60)
    ]
    tree(tmp_path, {f"{n}.jpg": None for n in range(60)})
    (tmp_path / "manifest.csv").write_text("\n".join(["path,species,holder,document_type,source", *rows]))
    for shots in (0, 2):
        folds = folds_leaving_out(unseen, read_dataset(tmp_path), shots)
        assert len(folds) == 2
        for fold in folds:
            learned = [*fold.enrol, *fold.attacks]
            assert len({entry.holder for entry in learned if getattr(entry, field) == fold.name}) in range(
                shots, 2 * shots + 1
            )
            assert not {entry.holder for entry in learned} & {entry.holder for entry in fold.test}
            assert {entry.is_attack for entry in fold.test} == {False, True}
