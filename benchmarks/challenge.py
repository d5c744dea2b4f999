"""How often the challenge passes recordings made beforehand, and honest holders.

python benchmarks/challenge.py [FOLDER]    With a folder, sloppy holders are also filmed there and verified.
"""

import itertools
import os
import sys
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np

from tiltproof import Input, Verifier, enroll
from tiltproof.checks.challenge import (
    MOVES,
    OUTWARDS,
    Challenge,
    Response,
    is_askable,
    read_edges,
    schedule_of,
)
from tiltproof.datasets.outlines import read_hand_motion
from tiltproof.engine.inputs import in_parallel
from tiltproof.simulate.clips import Shot
from tiltproof.simulate.conditions import Conditions
from tiltproof.simulate.follower import Follower
from tiltproof.simulate.motion import Wander
from tiltproof.simulate.presentations import DocumentType

ATTEMPTS = 3
SEED = int(os.environ.get("SEED", 60_000))
DATA = Path(os.environ.get("TILTPROOF_DATA", "../shared/data"))
rng = np.random.default_rng(SEED)


def passes(script, challenge):
    times_s = np.arange(0, challenge.duration_s, 1 / 6)
    away_deg = np.array([script(time_s) for time_s in times_s]) + rng.normal(0, 1, (len(times_s), 2))
    seen = read_edges(times_s, away_deg, schedule_of(challenge))
    return Response([move.edge for move in challenge.moves], seen).is_followed


def report(title, holder, sessions):
    """`holder` is given the session's number and the challenge, and returns how the card tilts."""
    tries = np.array(
        [[passes(holder(n, c := Challenge.draw()), c) for _ in range(ATTEMPTS)] for n in range(sessions)]
    )
    print(f"{title}: {tries.any(axis=1).sum()} of {sessions} sessions, {tries.mean():.2%} of attempts")


def best_possible():
    """The most challenges that one reading passes. It differs from one of them in at most one move."""
    askable = np.array(
        [e for e in itertools.product(range(4), repeat=MOVES) if is_askable([list(OUTWARDS)[i] for i in e])]
    )
    readings = np.array(list(itertools.product(range(4), repeat=MOVES)))
    most = max(
        int(((block[:, None] != askable).sum(axis=2) <= 1).sum(axis=1).max())
        for block in np.array_split(readings, 256)
    )
    print(
        f"Best possible recording: {most} of {len(askable)}; {1 - (1 - most / len(askable)) ** ATTEMPTS:.2%}"
    )


def without_pictures():
    best_possible()
    wobbles = [Wander(rng, 2, 0.1, rng.uniform(0.3, 2)) for _ in range(1000)]
    report("Wobbling every way", lambda n, _: lambda time_s: 15 * wobbles[n](time_s), 1000)
    earlier = [Follower(Challenge.draw(), n) for n in range(1000)]
    report("Another session's recording", lambda n, _: earlier[n], 1000)
    hands = read_hand_motion(DATA / "dlc-2021")
    report("Real hands of DLC-2021", lambda n, _: lambda t: np.degrees(hands[n](t)[:2]), len(hands))
    report("Sloppy holder", lambda n, challenge: Follower(challenge, SEED + n, sloppy=True), 1000)


def filmed(folder, designs=5, holders=20):
    endings, attempts = Counter(), Counter()
    for design in range(SEED, SEED + designs):
        card = DocumentType(design, opaque=design % 3 == 2, width_px=720)

        def enrolled(holder, card=card):
            shot = Shot(card, holder, "genuine", Conditions.draw(card.seed * 100 + holder), None, 6)
            return shot.save(folder / f"{card.seed}-{holder}.mp4")

        verifier = Verifier(enroll(list(in_parallel(enrolled, range(50, 62))), rectified=True))

        def session(holder, card=card, verifier=verifier):
            seed, results = card.seed * 100 + holder, []
            while len(results) < ATTEMPTS and (not results or results[-1].verdict == "retry"):
                challenge = Challenge.draw()
                conditions = replace(Conditions.draw(seed), duration_s=challenge.duration_s)
                script = Follower(challenge, seed, sloppy=True)
                shot = Shot(card, holder, "genuine", conditions, 600, 12, script=script)
                results.append(verifier.examine(Input(shot.save(folder / f"{seed}.mp4")), challenge).result)
            return results

        for results in in_parallel(session, range(holders)):
            endings[results[-1].verdict] += 1
            attempts.update(r.verdict if r.verdict == "genuine" else r.reasons[0].code for r in results)
    print(f"Sloppy holder, filmed and verified: sessions {dict(endings)}; attempts {dict(attempts)}")


if __name__ == "__main__":
    filmed(Path(sys.argv[1])) if sys.argv[1:] else without_pictures()
