import csv
import json
from dataclasses import astuple

import numpy as np
import pytest
from PIL import Image
from studio import SHARP_CARD, lacking_module, run

torch = lacking_module("torch")

from skimage.filters import meijering  # noqa: E402

from tiltproof import Input, Verifier  # noqa: E402
from tiltproof.checks.detectors.scorer import TRAINED, UNTRAINED  # noqa: E402
from tiltproof.checks.detectors.snapshot import snapshot_of  # noqa: E402
from tiltproof.datasets.layouts import read_dataset  # noqa: E402
from tiltproof.evaluation.utility import utilities  # noqa: E402
from tiltproof.methods import Settings, find_method  # noqa: E402
from tiltproof.onnx_sessions import open_session  # noqa: E402
from tiltproof.training.detectors.examples import Examples, Kind  # noqa: E402
from tiltproof.training.detectors.halftone_aid import HalftoneAid  # noqa: E402
from tiltproof.training.detectors.meijering import ridges  # noqa: E402
from tiltproof.training.detectors.network import over_all  # noqa: E402
from tiltproof.training.generators.catalogue import GENERATORS  # noqa: E402

# timm's smallest networks, from random weights, so that nothing is downloaded.
TINY = dict.fromkeys(("two-stage", "pixel-wise"), "test_resnet") | dict.fromkeys(
    ("foundation", "foundation-knn", "fakeidet", "mmdt"), "test_vit"
)


def striped(seed, size_wh=(64, 64), count=16):
    """Every other view has a display's stripes."""
    rng, (width, height) = np.random.default_rng(seed), size_wh
    kinds = np.arange(count) % 2 * Kind.SCREEN
    stripes = 40 * np.sin(np.arange(width) * 1.9)[:, None] * (kinds > 0)[:, None, None, None]
    views = rng.normal(rng.uniform(120, 130, (count, 1, 1, 1)), 3, (count, height, width, 3)) + stripes
    return Examples(views.astype(np.uint8), kinds, np.tile([0.0, 0, 1, 1], (count, 1)), kinds < 0)


@pytest.mark.parametrize("name", [*TRAINED, *UNTRAINED, "patch-cnn+halftone", "patch-cnn+surrogate"])
def test_a_detector_learns_and_exports_what_it_learned(name):
    trainer = find_method(
        name, Settings(backbones=TINY, steps=60 if name == "pixel-wise" else 25, pretrained=False)
    )
    network = trainer.network()
    size_wh = network.recipe.card_wh if network.sight == "card" else (64, 64)
    trainer.teach(network, striped(0, size_wh))
    unseen = striped(1, size_wh, 6)
    maps = open_session(trainer.exported(network).network).run(None, {"views": unseen.views})[0]
    assert maps == pytest.approx(over_all(network, unseen.views).numpy(), abs=0.1)
    scores = maps.max(axis=(1, 2))
    assert scores[1::2].mean() > scores[::2].mean()


@pytest.mark.parametrize(
    ("name", "backbones"),
    [
        *((name, {}) for name in TINY if name != "foundation-knn"),
        ("foundation", {"foundation": "vit_tiny_patch16_224"}),  # CLIP's size of patch
    ],
)
def test_the_real_architectures_take_their_views(name, backbones):
    network = find_method(name, Settings(backbones=backbones, pretrained=False)).network()
    size_wh = network.recipe.card_wh if network.sight == "card" else (64, 64)
    assert over_all(network.eval(), striped(0, size_wh, 2).views).isfinite().all()


def test_the_ridge_filter_is_meijerings():
    grey = np.asarray(SHARP_CARD.printed(1).rgb[100:300, 100:400, 1], np.float32)
    own, theirs = ridges(torch.from_numpy(grey)[None], 1.5)[0], meijering(grey, [1.5])[6:-6, 6:-6]
    assert np.corrcoef(own.ravel(), theirs.ravel())[0, 1] > 0.98


def test_prototypes_move_to_the_support():
    trainer = find_method("prototypes", Settings(steps=20))
    network, usual = trainer.network(), striped(0)
    trainer.teach(network, usual)
    kinds = np.append(usual.kinds, Kind.SCREEN - usual.kinds)  # on the new type, stripes are genuine
    network.finish(Examples(np.tile(usual.views, (2, 1, 1, 1)), kinds, usual.boxes, np.arange(32) >= 16))
    assert ((over_all(network, usual.views).flatten() > 0).numpy() == (usual.kinds == Kind.GENUINE)).all()


def test_the_halftone_aid_finds_the_band_and_changes_only_that():
    examples = striped(0)
    aid, views = HalftoneAid(examples), torch.from_numpy(examples.views).float()
    assert aid.first_ring <= 1.9 / np.pi * 16 < aid.first_ring + 6
    change = torch.fft.rfft2((aid.augmented(views, torch.from_numpy(examples.kinds)) - views)[..., 0]).abs()
    assert change[:, 0, :4].max() < 1 < change[:, 0, 19].mean()


@pytest.mark.parametrize("name", GENERATORS)
def test_a_generator_changes_the_texture_and_keeps_the_picture(name):
    examples = striped(0)
    made = GENERATORS[name](examples, Settings(steps=10)).astype(float)
    assert np.abs(made - examples.genuine).mean() > 0.3
    assert np.corrcoef(made.mean(axis=(1, 2, 3)), examples.genuine.mean(axis=(1, 2, 3)))[0, 1] > 0.5


def test_blank_patches_show_no_ink_and_no_face(tmp_path):
    printed = SHARP_CARD.printed(1)
    marked = printed.rgb.copy()
    marked[..., 2] &= 254  # the lowest bit of blue then marks the portrait
    left, top, right, bottom = (np.array(printed.portrait) * (marked.shape[1::-1] * 2)).astype(int)
    marked[top:bottom, left:right, 2] |= 1
    Image.fromarray(marked).save(tmp_path / "card.png")
    patches = snapshot_of(Verifier().examine(Input(tmp_path / "card.png", rectified=True)).card).blank_patches
    assert len(patches) and not (patches[..., 2] & 1).any()
    assert patches.max(axis=3).min() > 100


def test_train_evaluate_and_export_from_the_command_line(labelled_photos, studio, tmp_path):
    manifest, profile = labelled_photos(tmp_path, range(20)), tmp_path / "trained.profile"
    trained = run("train", manifest, "--method", "patch-cnn", "--steps", 60, "-o", profile)
    assert "networks trained on the holders' pictures: patch-cnn" in trained.stdout
    photos = [studio.photo(species, holder=50) for species in ("genuine", "screen_replay")]
    lines = run("verify", *photos, "--profile", profile, "--json").stdout.splitlines()
    genuine, replay = (json.loads(line)["checks"]["patch-cnn"]["score"] for line in lines)
    assert genuine < replay

    run("evaluate", manifest, "--leave-out", "source", "-o", tmp_path / "results")
    assert "Which checks of default failed" in (tmp_path / "results/report.html").read_text()
    rows = csv.DictReader((tmp_path / "results/scores-default.csv").read_text().splitlines())
    assert {row["fold"] for row in rows} == {"phone-0", "phone-1"}

    run("patches", manifest, "-o", tmp_path / "patches")
    assert {path.parent.name for path in tmp_path.glob("patches/*/*.png")} == {"attack", "genuine"}


def test_the_utility_report_has_all_four_figures(labelled_photos, tmp_path):
    entries = read_dataset(labelled_photos(tmp_path, range(20)))
    real, made = utilities(
        [entries], ["texture-transfer"], Settings(steps=60, pretrained=False), "test_resnet"
    )
    assert (real.generator, real.realism) == ("real attacks", None)
    assert real.auc > 0.5 and 0 <= made.eer <= 1 and min(astuple(made.realism)) > 0
