import io
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from studio import run

torch = pytest.importorskip("torch", reason="needs the train extra")

import onnx  # noqa: E402

from tiltproof import Profile, TiltproofError, Verifier, enroll  # noqa: E402
from tiltproof.checks.method import State  # noqa: E402
from tiltproof.checks.published.film import subtracted, windows  # noqa: E402
from tiltproof.checks.published.scorers import Wsl, colour_history, holographic_share  # noqa: E402
from tiltproof.datasets.manifest import Entry  # noqa: E402
from tiltproof.datasets.splits import Split  # noqa: E402
from tiltproof.evaluation.protocol import evaluate  # noqa: E402
from tiltproof.methods import Settings, find_method, find_methods  # noqa: E402
from tiltproof.onnx_sessions import open_session  # noqa: E402
from tiltproof.training.export import to_onnx  # noqa: E402
from tiltproof.training.published import span  # noqa: E402
from tiltproof.training.published.networks import SequenceNetwork  # noqa: E402

# timm's smallest network, from random weights, so that nothing is downloaded.
TINY = Settings(
    backbones=dict.fromkeys(("wsl", "holoverif", "span"), "test_resnet"), steps=3, pretrained=False
)
PAPER = Settings("paper", backbones={"span": "videomae"}, pretrained=False)
RNG = np.random.default_rng(0)


def pictures(*shape):
    return RNG.integers(256, size=(*shape, 3), dtype=np.uint8)


@pytest.fixture(scope="module")
def clips(studio):
    return [studio.rectified(holder=holder, fps=10, duration_s=3.5) for holder in range(100, 115)]


@pytest.mark.parametrize(
    ("build", "views"),
    [
        (lambda: find_method("wsl", PAPER).network(), pictures(3, 224, 224)),
        (lambda: find_method("span", PAPER).network(), pictures(3, 5, 224, 224)),
        (lambda: find_method("span", TINY).network(), pictures(3, 5, 64, 64)),
        (lambda: SequenceNetwork(320), RNG.normal(size=(3, 10, 320)).astype(np.float32)),
    ],
    ids=["MobileViT", "VideoMAE", "stacked frames", "sequence"],
)
def test_exported_and_torch_scores_agree(build, views):
    network = build()
    with torch.no_grad():
        for _ in range(3):  # batch statistics, without which a random network's outputs vanish
            network(torch.from_numpy(views))
        expected = network.eval()(torch.from_numpy(views)).numpy()
    model = to_onnx(network, torch.from_numpy(views[:2]), ["outputs"], [0])
    (exported,) = open_session(model).run(None, {"views": views})
    assert np.abs(exported - expected).max() < 0.01 * np.abs(expected).max()


@pytest.mark.parametrize(("settings", "side_px"), [(PAPER, 224), (TINY, 64)])
def test_every_frame_of_a_span_reaches_the_network(settings, side_px):
    spans = np.repeat(pictures(1, 5, side_px, side_px), 6, axis=0)
    for frame in range(5):
        spans[frame + 1, frame] //= 2
    with torch.no_grad():
        logits = find_method("span", settings).network()(torch.from_numpy(spans))
    assert (logits[1:] != logits[0]).any(dim=1).all()


def test_augmentation_does_not_give_the_label_away(monkeypatch):
    """With regions and frames all alike, only augmentation could tell the classes apart."""
    monkeypatch.setattr(span, "_shows_a_hologram", lambda frames: True)
    regions = [np.full((9, 32, 32, 3), (150, 120, 100), np.uint8)] * 4
    views, labels = map(
        np.array,
        zip(*(span.example(RNG, regions, windows(np.arange(9), 5)) for _ in range(3000)), strict=True),
    )
    for feature in (views.mean(axis=(1, 2, 3, 4)), views.max(axis=(1, 2, 3, 4))):
        auc = np.mean(np.sign(np.subtract.outer(*(feature[labels == k].astype(float) for k in (0, 1))))) / 2
        assert abs(auc) < 0.04


def test_a_corrupted_span_is_never_in_order():
    orders = {tuple(span.corrupted_order(RNG)) for _ in range(5000)}
    assert not orders & {(0, 1, 2, 3, 4), (4, 3, 2, 1, 0)}
    assert {len(set(order)) for order in orders} == {1, 2, 3, 4, 5}


def test_the_last_span_is_kept_and_a_still_clip_divides_by_nothing():
    assert windows(np.arange(15), 10)[:, -1].tolist() == [9, 14]
    assert windows(np.delete(np.arange(20), [7, 8, 9]), 5)[:, 0].tolist() == [0, 10]  # none across the gap
    assert not subtracted(np.full((5, 4, 4, 3), 90, np.uint8), signed=False).any()


def test_glare_does_not_erase_a_pixels_colour_history():
    frames = np.full((7, 10, 10, 3), 120, np.uint8)
    frames[:, 0, 0] = [(220, 90, 90), (90, 220, 90), (90, 90, 220)] * 2 + [(255, 255, 255)]
    frames[:, 5, 5] = 220, 90, 90
    assert holographic_share(colour_history(frames), 50, 100) == 0.01


def test_a_trained_profile_verifies_without_torch(clips, studio, tmp_path):
    profile = enroll(clips, methods=find_methods(["msm", "midv-holo"], TINY), rectified=True)
    profile.save(tmp_path / "trained.profile")
    assert (profile.enrolment.networks, profile.enrolment.tested) == (("msm",), 6)
    script = (
        "import sys; sys.modules['torch'] = None; from tiltproof import Profile, Verifier;"
        "print(*Verifier(Profile.load('trained.profile')).verify(sys.argv[1], rectified=True).checks.items())"
    )
    printed = subprocess.check_output(
        [sys.executable, "-c", script, studio.rectified()], cwd=tmp_path, text=True
    )
    assert str(Verifier(profile).verify(studio.rectified(), rectified=True).checks["msm"].score) in printed

    loaded = Profile.load(tmp_path / "trained.profile")
    broken = replace(loaded.states["msm"], arrays={"projector.onnx": np.zeros(9, np.uint8)})
    with pytest.raises(TiltproofError, match="damaged"):
        Verifier(replace(loaded, states={**loaded.states, "msm": broken}))


def test_a_profiles_network_cannot_read_a_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    model = to_onnx(
        find_method("wsl", TINY).network(), torch.from_numpy(pictures(2, 96, 96)), ["outputs"], [0]
    )
    onnx.save(onnx.load(io.BytesIO(model)), "outer.onnx", save_as_external_data=True, location="weights")
    settings = {"region": [0, 0, 1, 1], "side_px": 96, "numbers": []}
    Wsl.restore(State(settings, {"projector.onnx": np.frombuffer(model, np.uint8)}))
    with pytest.raises(ValueError, match="cannot be run"):
        Wsl.restore(State(settings, {"projector.onnx": np.fromfile("outer.onnx", np.uint8)}))


def test_the_papers_protocol_sets_published_figures_beside_measured_ones(clips, studio, tmp_path):
    def entry(path, holder, fold, species=None):
        return Entry(path, bool(species), species, str(holder), fold=fold, rectified=True)

    entries = [entry(clip, holder, "train") for holder, clip in enumerate(clips)]
    entries += [
        entry(studio.rectified("pseudo_holo_copy"), 0, "train", "pseudo_holo_copy"),
        entry(studio.rectified(), "tested", "k0"),
        entry(studio.rectified("swap"), "tested", "k0", "swap"),
    ]
    splits = {"k0": Split(frozenset(), frozenset(map(str, range(8, 15))), frozenset(["tested"]))}
    names = ["midv-holo-attacks", "wsl-attacks", "holoverif-attacks", "span", "msm"]
    evaluation = evaluate([entries], tmp_path, methods=find_methods(names, TINY), papers_splits=splits)
    titles = {run.title for run in evaluation.runs}
    assert titles == {
        "default",
        *names,
        "fusion",
        "default + fusion",
        "span@95",
        "span@99",
        "msm@95",
        "msm@99",
    }
    assert all(
        outcome.score is not None for trial in evaluation.trials for outcome in trial.outcomes.values()
    )
    page = (tmp_path / "report.html").read_text()
    assert all(text in page for text in ("span@95, as published", "96.9", "Deviation:", "only 3 steps"))
    assert (tmp_path / "msm.svg").exists()


def test_missing_weights_and_data_are_refused_before_any_clip_is_read(tmp_path):
    for number in range(12):
        (tmp_path / f"{number}.mp4").write_text("never read")
    refusals = {
        "not for commercial use": ["--method", "span", "--preset", "paper"],
        "cannot be loaded": ["--method", "wsl", "--backbone", f"wsl={tmp_path}"],
        "learns from attacks": ["--method", "midv-holo-attacks"],
    }
    for message, options in refusals.items():
        finished = run("enroll", *tmp_path.glob("*.mp4"), "-o", tmp_path / "id.profile", *options)
        assert (finished.returncode, message in finished.stderr) == (2, True), finished.stderr
