from contextlib import suppress

from hypothesis import given, settings
from hypothesis import strategies as st
from phone_files import VIDEO_VARIANTS
from studio import shot

from tiltproof import TiltproofError


def test_a_damaged_copy_gives_a_result_or_a_clear_error_and_is_never_genuine(verifier, tmp_path):
    frames = list(shot("copy_without_holo", short_side_px=480, duration_s=3.5).camera().film(5))
    files = [VIDEO_VARIANTS[name](frames, 5, tmp_path).read_bytes() for name in ("fragmented", "webm_vp8")]

    @settings(derandomize=True, deadline=None, max_examples=25, database=None)
    @given(
        st.sampled_from(files),
        st.floats(0, 1.5),
        st.lists(st.tuples(st.floats(0, 0.999), st.integers(0, 255))),
    )
    def check(content, kept, changes):
        damaged = bytearray(content)
        for place, value in changes:
            damaged[int(place * len(damaged))] = value
        with suppress(TiltproofError):
            assert verifier.verify(bytes(damaged[: int(kept * len(damaged))])).verdict in ("attack", "retry")

    check()
