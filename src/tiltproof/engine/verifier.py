"""Verification: the whole pipeline, from a capture to a result."""

import time
from collections.abc import Sequence
from dataclasses import dataclass

from tiltproof import __version__
from tiltproof.checks.method import Finding, Scorer
from tiltproof.document.card import TrackedCard
from tiltproof.engine.flaws import damage_notice
from tiltproof.engine.observation import Input, Observation, observe
from tiltproof.engine.panel import Panel
from tiltproof.engine.profile import Profile
from tiltproof.engine.result import Result
from tiltproof.media import Limits, Source
from tiltproof.media.limits import DEFAULT_LIMITS


@dataclass(frozen=True)
class Examination:
    """A result, with the pictures behind it."""

    result: Result
    card: TrackedCard | None
    findings: Sequence[Finding]


class Verifier:
    """Judges captures against one profile, or none. Threads may share it.

    `scorers` are the classes of any methods of your own that the profile was enrolled with.

    Example:
        Verifier(Profile.load("utopia-id.profile")).verify("clip.mp4").verdict
    """

    def __init__(
        self,
        profile: Profile | None = None,
        *,
        scorers: Sequence[type[Scorer]] = (),
        limits: Limits = DEFAULT_LIMITS,
    ) -> None:
        self._panel = Panel.of(profile, scorers)
        self._profile_name = profile.name if profile else None
        self._limits = limits

    def verify(self, source: Source, *, frames_fps: float | None = None, rectified: bool = False) -> Result:
        """Judge a path, bytes or a file object. Raises `TiltproofError` if it cannot be read."""
        return self.examine(Input(source, frames_fps, rectified)).result

    def examine(self, given: Input) -> Examination:
        observation, card = observe(given, self._panel.scorers, self._limits)
        return self.weigh(observation, card)

    def weigh(self, observation: Observation, card: TrackedCard | None = None) -> Examination:
        started, panel = time.perf_counter(), self._panel
        findings = panel.findings(observation)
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
            profile=self._profile_name,
            version=__version__,
            timings_ms={
                stage: round(ms, 1)
                for stage, ms in (timings_ms | {"total": sum(timings_ms.values())}).items()
            },
        )
        return Examination(result, card, findings)
