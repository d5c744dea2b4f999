"""Verification: the whole pipeline, from a capture to a result."""

import copy
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

from tiltproof import __version__
from tiltproof.checks.challenge import Challenge, response_of
from tiltproof.checks.method import Finding, Scorer
from tiltproof.document.card import TrackedCard
from tiltproof.engine.challenging import abrupt_moves, challenged, narrow_tilting, shortcomings
from tiltproof.engine.flaws import damage_notice
from tiltproof.engine.observation import Input, Observation, observe
from tiltproof.engine.profile import Profile
from tiltproof.engine.result import Result
from tiltproof.engine.shelf import Match, Shelf
from tiltproof.errors import TiltproofError
from tiltproof.media import Limits, Source
from tiltproof.media.limits import DEFAULT_LIMITS


@dataclass(frozen=True)
class Examination:
    """A result, with the pictures behind it."""

    result: Result
    card: TrackedCard | None
    findings: Sequence[Finding]


class Verifier:
    """Judges captures against one profile, several or none. Threads may share it.

    `scorers` are the classes of any methods of your own that the profile was enrolled with.

    Example:
        Verifier(Profile.load("utopia-id.profile")).verify("clip.mp4").verdict
    """

    def __init__(
        self,
        profile: Profile | Iterable[Profile] | None = None,
        *,
        scorers: Sequence[type[Scorer]] = (),
        limits: Limits = DEFAULT_LIMITS,
    ) -> None:
        self.profiles = [profile] if isinstance(profile, Profile) else list(profile or ())
        if profile is not None and not self.profiles:
            raise TiltproofError("usage", "The set of profiles is empty.")
        self._shelf = Shelf.of(self.profiles, scorers)
        self._limits = limits

    def among(self, names: Iterable[str]) -> Self:
        """The same verifier, with only the profiles of these names."""
        narrowed = copy.copy(self)
        narrowed._shelf = self._shelf.only(names)
        narrowed.profiles = [profile for profile in self.profiles if profile.name in narrowed._shelf.panels]
        return narrowed

    def verify(self, source: Source, *, frames_fps: float | None = None, rectified: bool = False) -> Result:
        """Judge a path, bytes or a file object. Raises `TiltproofError` if it cannot be read."""
        return self.examine(Input(source, frames_fps, rectified)).result

    def examine(self, given: Input, challenge: Challenge | None = None) -> Examination:
        observation, card = observe(given, lambda card: self._match(card).panel.scorers, self._limits)
        return self.weigh(observation, card, challenge)

    def weigh(
        self, observation: Observation, card: TrackedCard | None = None, challenge: Challenge | None = None
    ) -> Examination:
        started = time.perf_counter()
        panel, profile_name = self._match(card)
        findings = panel.findings(observation)
        if challenge:
            judgement = panel.judge(observation, findings, narrow_tilting(findings), abrupt_moves(findings))
            response, lacking = response_of(card, challenge), shortcomings(panel, card, challenge)
            judgement = challenged(judgement, response, panel.flaws(observation), lacking)
        else:
            judgement = panel.judge(observation, findings)
        damage = [damage_notice(observation)] if observation.damaged_frames else []
        timings_ms = observation.timings_ms | {"score": 1000 * (time.perf_counter() - started)}
        result = Result(
            verdict=judgement.verdict,
            score=judgement.score,
            reasons=list(dict.fromkeys(judgement.reasons + damage + panel.notices)),
            checks=judgement.checks,
            document=observation.document,
            source=observation.source,
            sha256=observation.sha256,
            profile=profile_name,
            version=__version__,
            timings_ms={
                stage: round(ms, 1)
                for stage, ms in (timings_ms | {"total": sum(timings_ms.values())}).items()
            },
        )
        return Examination(result, card, findings)

    def _match(self, card: TrackedCard | None) -> Match:
        return card.view(self._shelf.match) if card else self._shelf.match(None)
