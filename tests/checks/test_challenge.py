import itertools

import numpy as np
import pytest
from servers import EDGES, KNOWN
from studio import codes, shot

from tiltproof import Input
from tiltproof.checks.challenge import (
    MOVES,
    OUTWARDS,
    Challenge,
    Response,
    is_askable,
    read_edges,
    schedule_of,
)
from tiltproof.checks.continuity import CUT
from tiltproof.checks.hologram.design import WRONG_DESIGN
from tiltproof.checks.hologram.liveness import FEW_STATES, NO_FLASHES
from tiltproof.checks.hologram.portrait import DEAD_PORTRAIT
from tiltproof.checks.method import Finding
from tiltproof.engine.challenging import abrupt_moves, narrow_tilting
from tiltproof.service.sessions import MAX_ATTEMPTS
from tiltproof.simulate.clips import write_video
from tiltproof.simulate.follower import Follower


def response(script, challenge):
    times_s = np.arange(0, challenge.duration_s, 1 / 6)
    seen = read_edges(times_s, np.array([script(time_s) for time_s in times_s]), schedule_of(challenge))
    return Response([move.edge for move in challenge.moves], seen)


def test_no_reading_passes_over_one_percent_of_sessions():
    askable = [edges for edges in itertools.product(OUTWARDS, repeat=MOVES) if is_askable(list(edges))]
    passes = {}
    for edges in askable:
        for places in itertools.combinations(range(MOVES), 2):
            twice_wrong = [None if n in places else edge for n, edge in enumerate(edges)]
            assert not Response(list(edges), twice_wrong).is_followed
        for seen in {(*edges[:n], edge, *edges[n + 1 :]) for n in range(MOVES) for edge in [*OUTWARDS, None]}:
            passes[seen] = passes.get(seen, 0) + Response(list(edges), list(seen)).is_followed
    assert MAX_ATTEMPTS * max(passes.values()) / len(askable) < 0.01


def test_each_challenge_is_new():
    assert len({tuple(move.edge for move in Challenge.draw().moves) for _ in range(50)}) > 45


def test_most_sloppy_attempts_pass():
    assert (
        np.mean([response(Follower(KNOWN, seed, sloppy=True), KNOWN).is_followed for seed in range(100)])
        > 0.8
    )


@pytest.mark.parametrize("late_s", [-1.5, 2.0])
def test_the_right_moves_at_the_wrong_time_fail(late_s):
    assert not response(lambda time_s: Follower(KNOWN)(time_s - late_s), KNOWN).is_followed


def test_tilting_the_other_way_is_recognised():
    reversed_ = response(lambda time_s: -Follower(KNOWN)(time_s), KNOWN)
    assert reversed_.is_reversed and not reversed_.is_followed


def test_a_filmed_follower_passes(verifier, studio):
    result = verifier.examine(Input(studio.scene(follows=KNOWN)), KNOWN).result
    assert (result.verdict, result.checks["challenge"].evidence["seen"]) == ("genuine", " ".join(EDGES))


def test_edges_are_those_of_the_picture_however_the_card_lies(verifier, tmp_path):
    turned = (np.ascontiguousarray(np.rot90(picture)) for picture in shot(follows=KNOWN).camera().film(6))
    result = verifier.examine(Input(write_video(tmp_path / "turned.mp4", turned, 6, {})), KNOWN).result
    anticlockwise = {"left": "bottom", "bottom": "right", "right": "top", "top": "left"}
    assert result.checks["challenge"].evidence["seen"].split() == [anticlockwise[edge] for edge in EDGES]


@pytest.mark.parametrize(
    "settings", [{"duration_s": KNOWN.duration_s}, {"follows": KNOWN, "duration_s": KNOWN.duration_s + 4}]
)
def test_ignoring_the_prompts_or_filming_on_asks_for_a_retry(settings, verifier, studio):
    result = verifier.examine(Input(studio.scene(**settings)), KNOWN).result
    assert (result.verdict, codes(result)) == ("retry", ["challenge_not_followed"])
    assert result.checks["challenge"].status == "fail"


@pytest.mark.parametrize(
    ("likeness", "leak", "is_excused"),
    [(0.4, 0.15, True), (0.8, 0.15, False), (0.1, 0.8, False)],
    ids=["the design in part", "the whole design", "another design"],
)
def test_a_dark_face_is_excused_only_if_the_design_showed_in_part(likeness, leak, is_excused):
    scores = {"wrong_design": 1 - likeness, "rough_design": leak, DEAD_PORTRAIT.code: 1}
    assert narrow_tilting([Finding("design", scores)]).excuses(DEAD_PORTRAIT) == is_excused


@pytest.mark.parametrize(
    ("darkness", "is_excused"),
    [(0.65, True), (0.99, False), (0.1, False)],
    ids=["a glimmer", "a copy", "bright foil"],
)
def test_a_glimmer_is_too_little_to_accuse(darkness, is_excused):
    scores = {NO_FLASHES.code: darkness, WRONG_DESIGN.code: 0.9, "rough_design": 0.8, FEW_STATES.code: 0.9}
    excuses = narrow_tilting([Finding("hologram", scores)]).excuses
    assert excuses(NO_FLASHES) == excuses(WRONG_DESIGN) == is_excused
    assert excuses(FEW_STATES)


@pytest.mark.parametrize(("jump", "is_excused"), [(0.4, True), (0.6, False)])
def test_a_jerk_is_excused_but_not_a_cut(jump, is_excused):
    findings = [Finding("continuity", {CUT.code: jump})]
    assert abrupt_moves(findings).excuses(CUT) == is_excused
    assert not narrow_tilting(findings).excuses(CUT)


def test_the_last_seconds_are_for_rocking_and_count_for_no_move():
    follower = Follower(KNOWN)
    assert KNOWN.model_dump()["rock_at_s"] == KNOWN.moves[-1].at_s + 1.5
    rocking_deg = [follower(time_s) for time_s in np.linspace(KNOWN.rock_at_s + 1.5, KNOWN.duration_s)]
    assert np.ptp(rocking_deg, axis=0).min() > 15
    assert response(follower, KNOWN).slips == 0


def test_a_copy_cannot_follow_the_prompts_for_an_old_recording(verifier, tmp_path):
    copy = list(shot("copy_without_holo", follows=KNOWN, duration_s=KNOWN.rock_at_s + 0.5).camera().film(6))
    joined = [*copy, *[copy[-1]] * 4, *shot(duration_s=4.5).camera().film(6)]  # the freeze hides the cut
    result = verifier.examine(Input(write_video(tmp_path / "joined.mp4", joined, 6, {})), KNOWN).result
    assert (result.checks["challenge"].status, result.verdict) == ("pass", "retry")
