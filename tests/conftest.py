import shutil

import pytest
from studio import BACK, OTHER, Studio

from tiltproof import Profile, Verifier, enroll

ENROLLED = range(100, 106)


@pytest.fixture(scope="session")
def studio(tmp_path_factory):
    return Studio(tmp_path_factory.mktemp("clips"))


@pytest.fixture(scope="session")
def enrolled_clips(studio):
    return [studio.rectified(holder=holder) for holder in ENROLLED]


@pytest.fixture(scope="session")
def profile_path(enrolled_clips, tmp_path_factory):
    path = tmp_path_factory.mktemp("profiles") / "specimen.profile"
    enroll(enrolled_clips, rectified=True).save(path)
    return path


@pytest.fixture(scope="session")
def profiles_folder(studio, profile_path, tmp_path_factory):
    """Two fronts with holograms, and a back with none."""
    folder = tmp_path_factory.mktemp("types")
    shutil.copy(profile_path, folder)
    for name, card, count in (("other", OTHER, 3), ("back", BACK, 1)):
        species = "copy_without_holo" if card.back else "genuine"
        clips = [studio.rectified(species, card=card, holder=holder) for holder in ENROLLED[:count]]
        enroll(clips, rectified=True, no_hologram=card.back).save(folder / f"{name}.profile")
    return folder


@pytest.fixture(scope="session")
def verifier(profile_path):
    return Verifier(Profile.load(profile_path))


@pytest.fixture(scope="session")
def labelled_photos(studio):
    def manifest(folder, holders, rectified_clips=()):
        """A genuine photo and a replay for each holder."""
        rows = [
            f"{studio.photo(species, holder=holder)},{species},{holder},phone-{holder % 2},"
            for holder in holders
            for species in ("genuine", "screen_replay")
        ]
        rows += [f"{clip},genuine,,phone-0,true" for clip in rectified_clips]
        folder.mkdir(exist_ok=True)
        (folder / "manifest.csv").write_text("\n".join(["path,species,holder,source,rectified", *rows]))
        return folder / "manifest.csv"

    return manifest
