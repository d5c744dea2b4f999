import pytest
from studio import Studio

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
def verifier(profile_path):
    return Verifier(Profile.load(profile_path))
