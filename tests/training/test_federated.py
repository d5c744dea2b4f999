import subprocess

import numpy as np
import pytest
from servers import federation
from studio import lacking_module

lacking_module("flwr")

from tiltproof import Profile, TiltproofError, Verifier  # noqa: E402
from tiltproof.datasets.layouts import read_dataset  # noqa: E402
from tiltproof.federated.messages import Plan  # noqa: E402
from tiltproof.federated.site import Site  # noqa: E402


def trained_alone(entries, rounds, steps):
    """The last weights of a site that gets its own back in each round."""
    plan = Plan(method="patch-cnn", preset="cpu", steps=steps, rounds=rounds, seed=0)
    site, weights = Site([entries], "", print), plan.trainer().network().weights()
    config = {"plan": plan.model_dump_json()}
    site.fit([], config | {"round": 0})
    for number in range(1, rounds + 1):
        weights = site.fit(weights, config | {"round": number})[0]
    return np.concatenate([array.ravel() for array in weights])


def test_a_round_carries_on_from_the_last(labelled_photos, tmp_path):
    entries = read_dataset(labelled_photos(tmp_path, range(10)))
    assert np.array_equal(trained_alone(entries, 3, 2), trained_alone(entries, 1, 6))


def test_a_manifests_order_does_not_decide_who_is_held_out(labelled_photos, tmp_path):
    entries = read_dataset(labelled_photos(tmp_path, range(10)))
    assert np.array_equal(trained_alone(entries, 1, 2), trained_alone(entries[::-1], 1, 2))


def test_a_site_with_too_few_holders_is_told_so(labelled_photos, tmp_path):
    with pytest.raises(TiltproofError, match="more than 6 holders"):
        trained_alone(read_dataset(labelled_photos(tmp_path, range(6))), 1, 1)


def test_three_sites_make_one_profile_though_one_drops_out(labelled_photos, enrolled_clips, studio, tmp_path):
    manifests = [
        labelled_photos(
            tmp_path / str(site), range(10 * site, 10 * site + 10), enrolled_clips[2 * site : 2 * site + 2]
        )
        for site in range(3)
    ]
    options = "--method", "patch-cnn", "--rounds", 4, "--steps", 15
    with federation(tmp_path, *options) as (coordinator, join):
        stranger = join(manifests[0], key="another-key-altogether", stderr=subprocess.PIPE)
        assert "its key is wrong" in stranger.communicate(timeout=120)[1]
        sites = [join(manifest) for manifest in manifests]
        for line in coordinator.stderr:
            if line.startswith("Round 1"):
                sites[2].kill()
                break
        assert "Round 4 of 4: 2 sites" in coordinator.communicate(timeout=300)[1]
        assert [process.wait(30) for process in (coordinator, *sites[:2])] == [0, 0, 0]
    profile = Profile.load(tmp_path / "pooled.profile")
    assert (profile.enrolment.clips, profile.enrolment.networks) == (24, ("patch-cnn",))
    verify = Verifier(profile).verify
    assert verify(studio.rectified(), rectified=True).checks["design"].status == "pass"
    assert verify(studio.rectified("other_hologram"), rectified=True).checks["design"].status == "fail"
    scores = [
        verify(studio.photo(s, holder=50)).checks["patch-cnn"].score for s in ("genuine", "screen_replay")
    ]
    assert scores[0] < scores[1]


def test_a_failed_run_ends_every_process(enrolled_clips, studio, tmp_path):
    for name, clip in (("good", enrolled_clips[0]), ("bad", studio.rectified("copy_without_holo"))):
        (tmp_path / f"{name}.csv").write_text(f"path,label,rectified\n{clip},genuine,true")
    with federation(tmp_path, "--sites", 2) as (coordinator, join):
        good, bad = (join(tmp_path / f"{name}.csv", stderr=subprocess.PIPE) for name in ("good", "bad"))
        assert "(no_hologram)" in bad.communicate(timeout=120)[1]
        assert "Fewer than 2 sites" in coordinator.communicate(timeout=60)[1]
        assert [process.wait(30) for process in (coordinator, good, bad)] == [2, 2, 2]
