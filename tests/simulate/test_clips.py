from dataclasses import astuple

import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import cross_val_score
from studio import run, shot

from tiltproof.datasets.layouts import read_dataset
from tiltproof.datasets.outlines import data_root, read_hand_motion
from tiltproof.datasets.simulated import Plan, planned
from tiltproof.datasets.species import GROUP_OF
from tiltproof.simulate.conditions import GOOD_LIGHTS
from tiltproof.simulate.gratings import Gratings
from tiltproof.simulate.motion import Hand
from tiltproof.simulate.species import ATTACKS


@pytest.mark.parametrize("period_um", [1.0, 1.5])
@pytest.mark.parametrize(("channel", "wavelength_um"), [(0, 0.61), (1, 0.535), (2, 0.46)])
def test_a_grating_sends_each_colour_where_the_equation_says(channel, wavelength_um, period_um):
    sines, angle = np.linspace(0, 0.9, 901), 0.7
    gratings = Gratings.blank((1, len(sines)), spread=0.05)
    gratings.stamp(np.ones((1, len(sines)), np.float32), angle, period_um)
    across, along = (
        gratings.diffract(np.outer(sines, [np.cos(a), np.sin(a)]), 0.01)[:, channel]
        for a in (angle, angle + np.pi / 2)
    )
    assert sines[across.argmax()] == pytest.approx(wavelength_um / period_um, abs=0.006)
    assert along.max() < 1e-3 * across.max()


def test_every_species_of_the_public_datasets_is_simulated():
    assert len(GROUP_OF) == 16
    assert set(GROUP_OF) < set(ATTACKS)


def test_capture_conditions_do_not_give_the_label_away():
    clips = list(planned(Plan(designs=3, enrol=0, genuine=480, per_species=20)))
    conditions = [astuple(clip.shot.conditions) for clip in clips]
    features = [[seed, GOOD_LIGHTS.index(light), *rest] for seed, light, *rest in conditions]
    labels = [clip.shot.species != "genuine" for clip in clips]
    forest = RandomForestClassifier(50, min_samples_leaf=10, random_state=0)
    assert cross_val_score(forest, features, labels, scoring="roc_auc").mean() == pytest.approx(
        0.5, abs=0.035
    )


def test_a_shot_always_gives_the_same_file(tmp_path):
    first, second = (shot("swap", duration_s=1).save(tmp_path / name) for name in ("1.mp4", "2.mp4"))
    assert first.read_bytes() == second.read_bytes()


def test_the_command_writes_a_dataset_and_films_only_what_is_missing(tmp_path):
    command = ["simulate", "-o", tmp_path, "--fast", "--enrol=1", "--genuine=0", "--species=laser"]
    assert run(*command).returncode == 0
    enrolled, attack = read_dataset(tmp_path)
    assert (enrolled.fold, enrolled.is_attack, attack.fold, attack.species) == (
        "train",
        False,
        "design-0",
        "laser",
    )
    assert attack.simulated and attack.rectified
    filmed_ns = enrolled.path.stat().st_mtime_ns
    attack.path.unlink()
    run(*command)
    assert attack.path.exists()
    assert enrolled.path.stat().st_mtime_ns == filmed_ns


def test_the_command_spares_another_datasets_manifest(tmp_path):
    (tmp_path / "manifest.csv").write_text("path,label\n")
    assert run("simulate", "-o", tmp_path).returncode == 2
    assert (tmp_path / "manifest.csv").read_text() == "path,label\n"


@pytest.mark.skipif(not data_root().is_dir(), reason="no real data: set TILTPROOF_DATA")
def test_real_hands_drift_by_a_few_hundredths_of_their_distance():
    hands = [Hand(np.random.default_rng(0), 0, 100, r) for r in read_hand_motion(data_root() / "dlc-2021")]
    drifts_mm = [
        np.std([hand.pose(t).position_mm for t in np.arange(0, 12, 0.2)], axis=0).max() for hand in hands
    ]
    assert 1 < np.median(drifts_mm) < 6
