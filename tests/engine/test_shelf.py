import json

import pytest
from studio import BACK, CARD, OTHER, run

from tiltproof import Profile, TiltproofError, Verifier, load_profiles
from tiltproof.simulate.presentations import DocumentType

STRANGER = DocumentType(7, width_px=640)


@pytest.mark.parametrize(
    ("species", "card", "verdict", "profile"),
    [
        ("genuine", CARD, "genuine", "specimen"),
        ("genuine", OTHER, "genuine", "other"),
        ("copy_without_holo", BACK, "unverified", "back"),
        ("copy_without_holo", CARD, "attack", "specimen"),
        ("genuine", STRANGER, "attack", None),
        ("copy_without_holo", STRANGER, "attack", None),
    ],
)
def test_the_result_names_the_type_that_matched(species, card, verdict, profile, profiles_folder, studio):
    result = Verifier(load_profiles(profiles_folder)).verify(studio.scene(species, card=card))
    assert (result.verdict, result.profile) == (verdict, profile)


def test_the_command_takes_a_folder_or_several_files(profiles_folder, studio):
    files = [f"--profile={path}" for path in profiles_folder.iterdir()]
    for options in (["--profile", profiles_folder], files):
        assert (
            json.loads(run("verify", studio.scene(card=OTHER), "--json", *options).stdout)["profile"]
            == "other"
        )


def test_an_empty_or_ambiguous_set_is_refused(profile_path, tmp_path):
    for profiles, cause in (([], "empty"), ([Profile.load(profile_path)] * 2, "name 'specimen'")):
        with pytest.raises(TiltproofError, match=cause):
            Verifier(profiles)
    with pytest.raises(TiltproofError, match="holds no file"):
        load_profiles(tmp_path)
