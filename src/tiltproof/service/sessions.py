"""A capture session: which sides are wanted, the attempts at each, and what follows from them."""

import secrets
from datetime import UTC, datetime, timedelta
from typing import Literal, Self

from pydantic import BaseModel

from tiltproof.checks.challenge import Challenge
from tiltproof.engine.result import Reason, Result, Verdict
from tiltproof.errors import TiltproofError

SideName = Literal["front", "back"]
Status = Literal["open", "done", "lapsed"]

MAX_ATTEMPTS = 4  # with more, a recording made beforehand could pass over 1% of sessions
UPLOAD_WITHIN = timedelta(minutes=3)  # of the challenge, which leaves little time to stage a clip for it
MAX_RELEASES = 2
WORST_FIRST: tuple[Verdict, ...] = ("attack", "retry", "unverified", "genuine")


def now() -> datetime:
    return datetime.now(UTC)


class Attempt(BaseModel):
    id: str
    challenge: Challenge
    stage: Literal["filming", "judging", "over"] = "filming"
    deadline: datetime  # of that stage, so that neither a holder nor a dead replica can hold a session
    result: Result | None = None
    error: Reason | None = None
    releases: int = 0

    @classmethod
    def new(cls) -> Self:
        return cls(id=secrets.token_hex(8), challenge=Challenge.draw(), deadline=now() + UPLOAD_WITHIN)

    def is_at(self, *stages: str) -> bool:
        return self.stage in stages and now() < self.deadline

    @property
    def is_accepted(self) -> bool:
        """As the holder sees it: an attack that ignored the prompts is asked for again, like any other."""
        if self.result is None or self.result.verdict == "retry":
            return False
        return self.result.checks["challenge"].status == "pass"


class Side(BaseModel):
    name: SideName
    profiles: list[str]
    cap: int
    attempts: list[Attempt] = []

    @property
    def result(self) -> Result | None:
        """The first attack, which nothing later undoes, or else the latest."""
        results = [attempt.result for attempt in self.attempts if attempt.result]
        return next(iter([r for r in results if r.verdict == "attack"] + results[-1:]), None)

    def is_at(self, *stages: str) -> bool:
        return bool(self.attempts) and self.attempts[-1].is_at(*stages)

    @property
    def is_accepted(self) -> bool:
        return any(attempt.is_accepted for attempt in self.attempts)

    @property
    def is_spent(self) -> bool:
        return len(self.attempts) >= self.cap and not (self.is_accepted or self.is_at("filming", "judging"))

    @property
    def verdict(self) -> Verdict | None:
        if self.result and self.result.verdict != "retry":
            return self.result.verdict
        return "retry" if self.is_spent else None


class Session(BaseModel):
    id: str
    created_at: datetime
    link_expires_at: datetime
    expires_at: datetime
    keep: bool
    return_url: str | None
    sides: list[Side]

    @property
    def side(self) -> Side | None:
        """The one to film. An attack on the front does not skip the back, which would tell the holder."""
        side = next((side for side in self.sides if not side.is_accepted), None)
        return None if side is None or side.is_spent else side

    @property
    def status(self) -> Status:
        if self.side is None:
            return "done"
        return "open" if now() < self.link_expires_at or self.side.is_at("filming", "judging") else "lapsed"

    @property
    def verdict(self) -> Verdict | None:
        """The worst of its sides'. A side that was never settled counts as `retry`."""
        verdicts = (side.verdict or "retry" for side in self.sides)
        return None if self.status == "open" else min(verdicts, key=WORST_FIRST.index)

    def begin(self) -> Attempt | None:
        """Give up any attempt under way, and start another if one is left.

        Each challenge costs an attempt, or one could be drawn after another until a recording fits.
        """
        side = self._open_side()
        if side.is_at("judging"):
            raise TiltproofError("conflict", "A recording is being judged.")
        if side.attempts:
            side.attempts[-1].stage = "over"
        if self.status != "open":
            return None
        side.attempts.append(Attempt.new())
        return side.attempts[-1]

    def awaiting(self, attempt_id: str) -> tuple[Side, Attempt]:
        side = self._open_side()
        if not side.is_at("filming") or side.attempts[-1].id != attempt_id:
            raise TiltproofError("conflict", "This attempt is over, or has its recording already.")
        return side, side.attempts[-1]

    def claim(self, attempt_id: str, within: timedelta) -> tuple[Side, Attempt]:
        side, attempt = self.awaiting(attempt_id)
        attempt.stage, attempt.deadline = "judging", now() + within
        return side, attempt

    def release(self, attempt_id: str) -> bool:
        """After a fault of the service, let the recording be sent again. False if it may not be."""
        attempt = self._judging(attempt_id)
        if attempt is None or attempt.releases >= MAX_RELEASES:
            return False
        attempt.stage, attempt.deadline = "filming", now() + UPLOAD_WITHIN / 2
        attempt.releases += 1
        return True

    def settle(self, attempt_id: str, result: Result | None, error: Reason | None) -> bool:
        """Whether the result now stands for its side. One that comes too late does not count."""
        if attempt := self._judging(attempt_id):
            attempt.stage, attempt.result, attempt.error = "over", result, error
        return result is not None and any(side.result is result for side in self.sides)

    def _judging(self, attempt_id: str) -> Attempt | None:
        attempts = (side.attempts[-1] for side in self.sides if side.is_at("judging"))
        return next((attempt for attempt in attempts if attempt.id == attempt_id), None)

    def _open_side(self) -> Side:
        if self.status != "open" or self.side is None:
            raise closed()
        return self.side


def closed() -> TiltproofError:
    return TiltproofError("link_closed", "This link has been used, or has expired.")
