"""Trains the methods that are too costly to fit once for each fold, on one split of the holders."""

import time
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from tiltproof.checks.method import Lesson, Scorer, Scores, Trainer
from tiltproof.engine.observation import Observation

HELD_OUT_SHARE = 0.25
MIN_HELD_OUT = 6  # holders
MIN_HOLDERS = 2 * MIN_HELD_OUT  # as many again must be left to train on


@dataclass(frozen=True)
class Syllabus:
    """What trained methods get besides the genuine clips."""

    attacks: Sequence[Observation] = ()
    held_out: Collection[str] | None = None  # the holders to calibrate on, if a protocol names them


@dataclass(frozen=True)
class Trained:
    scorers: list[Scorer] = field(default_factory=list)
    held_out: dict[str, Scores] = field(default_factory=dict)  # by the clip's SHA-256
    seconds: dict[str, float] = field(default_factory=dict)  # by method


class Split(NamedTuple):
    genuine: list[Observation]
    attacks: list[Observation]
    held_out: list[Observation]  # genuine, to calibrate on; none of these holders is trained on


def split(clips: Sequence[Observation], syllabus: Syllabus) -> Split:
    holders = list(dict.fromkeys(clip.holder for clip in clips if not clip.annotation.is_support))
    chosen = syllabus.held_out or holders[: max(MIN_HELD_OUT, round(HELD_OUT_SHARE * len(holders)))]
    held_out = [clip for clip in clips if clip.holder in chosen]
    unseen = {clip.holder for clip in held_out}
    attacks = sorted(syllabus.attacks, key=lambda clip: clip.sha256)
    genuine, attacks = ([clip for clip in part if clip.holder not in unseen] for part in (clips, attacks))
    return Split(genuine, attacks, held_out)


def train(trainers: Sequence[Trainer], clips: Split, fitted: Sequence[Scorer]) -> Trained:
    genuine, attacks, held_out = clips
    trained, shared = Trained(), dict[str, Any]()
    for trainer in trainers:
        parts = [
            [clip for clip in part if trainer.name in clip.views]
            for part in (genuine, attacks if trainer.learns_from_attacks else [], held_out)
        ]
        notes = [replace(clip.annotation, is_attack=bool(kind)) for kind in (0, 1) for clip in parts[kind]]
        own, hostile, unseen = ([clip.views[trainer.name] for clip in part] for part in parts)
        started = time.perf_counter()
        scorer, scores = trainer.train(Lesson(own, hostile, unseen, fitted, shared, notes))
        trained.seconds[trainer.name] = time.perf_counter() - started
        trained.scorers.append(scorer)
        for clip, raw in zip(parts[2], scores, strict=True):
            trained.held_out[clip.sha256] = {**trained.held_out.get(clip.sha256, {}), **raw}
    return trained
