import json
import zipfile
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from studio import codes

from tiltproof import Input, Profile, TiltproofError, Verifier
from tiltproof.engine.observation import observe
from tiltproof.engine.panel import BUILT_IN
from tiltproof.media import Limits

SEEDED = settings(derandomize=True, deadline=None, max_examples=150, database=None)
ODD_VALUES = st.sampled_from(
    [None, -1, 0, 1e-320, 1e308, -1e308, 2**70, "", "../x", [], [0], [1] * 80, {}, True]
)


@pytest.fixture(scope="module")
def observation(studio):
    return observe(Input(studio.rectified(), rectified=True), BUILT_IN, Limits())[0]


def rewritten(path, change, extra=None):
    target = path.with_name("changed.profile")
    with zipfile.ZipFile(path) as source, zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED) as archive:
        members = {name: source.read(name) for name in source.namelist()}
        header = json.loads(members["profile.json"])
        change(header)
        for name, content in (members | {"profile.json": json.dumps(header)} | (extra or {})).items():
            archive.writestr(name, content)
    return target


def places(node):
    keys = node if isinstance(node, dict) else range(len(node)) if isinstance(node, list) else ()
    return [place for key in keys for place in [(node, key), *places(node[key])]]


def test_saving_keeps_everything_and_names_no_clip(profile_path, enrolled_clips, tmp_path):
    profile = Profile.load(profile_path)
    profile.save(tmp_path / "copy.profile")
    with zipfile.ZipFile(profile_path) as first, zipfile.ZipFile(tmp_path / "copy.profile") as second:
        assert {n: first.read(n) for n in first.namelist()} == {n: second.read(n) for n in second.namelist()}
        assert enrolled_clips[0].stem.encode() not in first.read("profile.json")
    assert [path.name for path in tmp_path.iterdir()] == ["copy.profile"]


def test_a_profile_of_format_1_opens(studio):
    verifier = Verifier(Profile.load(Path(__file__).with_name("format-1.zip")))
    verdicts = [
        verifier.verify(studio.rectified(s), rectified=True).verdict for s in ("genuine", "other_hologram")
    ]
    assert verdicts == ["genuine", "attack"]


def test_a_newer_format_asks_for_an_upgrade(profile_path):
    with pytest.raises(TiltproofError, match="Upgrade"):
        Profile.load(rewritten(profile_path, lambda header: header.update(format=99)))


def test_a_calibration_of_another_scorer_version_is_not_used_in_silence(profile_path, observation):
    def age(header):
        header["calibration"]["norms"]["wrong_design"].update(scorer_version=0, centre=-5)

    result = Verifier(Profile.load(rewritten(profile_path, age))).weigh(observation).result
    assert (result.verdict, codes(result)) == ("genuine", ["calibration_outdated"])


@pytest.mark.parametrize("dropped", ["liveness", "design", "continuity"])
def test_a_profile_that_lost_a_check_gives_no_genuine(dropped, profile_path, observation):
    profile = Profile.load(rewritten(profile_path, lambda header: header["scorers"].pop(dropped)))
    assert Verifier(profile).weigh(observation).result.verdict in ("retry", "unverified")


def test_a_zip_bomb_is_refused(profile_path):
    with pytest.raises(TiltproofError, match="larger than the limit"):
        Profile.load(rewritten(profile_path, lambda header: None, {"design/strokes": bytes(300 * 2**20)}))


def test_a_member_is_never_written_out(profile_path):
    Profile.load(rewritten(profile_path, lambda header: None, {"../escaped": b"x"}))
    assert not (profile_path.parent.parent / "escaped").exists()


def test_a_profile_cannot_name_code(profile_path):
    def name_a_module(header):
        header["scorers"]["os:system"] = {"settings": {}, "arrays": {}}

    with pytest.raises(TiltproofError, match="--method"):
        Verifier(Profile.load(rewritten(profile_path, name_a_module)))


@SEEDED
@given(st.data())
def test_changed_bytes_give_the_same_result_or_a_clear_error(profile_path, verifier, observation, data):
    content = bytearray(profile_path.read_bytes())
    for _ in range(data.draw(st.integers(0, 3))):
        content[data.draw(st.integers(-400, len(content) - 1))] = data.draw(st.integers(0, 255))
    changed = profile_path.with_name("bytes.profile")
    changed.write_bytes(content[: data.draw(st.none() | st.integers(0, len(content)))])
    with suppress(TiltproofError):
        result = Verifier(Profile.load(changed)).weigh(observation).result
        assert result.score == verifier.weigh(observation).result.score


@SEEDED
@given(st.data())
def test_a_changed_header_gives_a_result_or_a_clear_error(profile_path, observation, data):
    def change(header):
        found = places(header)
        node, key = found[data.draw(st.integers(0, len(found) - 1))]
        node[key] = data.draw(ODD_VALUES)

    with suppress(TiltproofError):
        result = Verifier(Profile.load(rewritten(profile_path, change))).weigh(observation).result
        assert result.score is None or np.isfinite(result.score)
