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

    @classmethod
    def new(cls) -> Self:
        return cls(id=secrets.token_hex(8), challenge=Challenge.draw(), deadline=now() + UPLOAD_WITHIN)

    def is_at(self, *stages: str) -> bool:
        return self.stage in stages and now() < self.deadline


class Side(BaseModel):
    name: SideName
    profiles: list[str]
    cap: int
    attempts: list[Attempt] = []

    @property
    def result(self) -> Result | None:
        """The latest."""
        return next((attempt.result for attempt in reversed(self.attempts) if attempt.result), None)

    def is_at(self, *stages: str) -> bool:
        return bool(self.attempts) and self.attempts[-1].is_at(*stages)

    @property
    def verdict(self) -> Verdict | None:
        if self.result and self.result.verdict != "retry":
            return self.result.verdict
        return "retry" if len(self.attempts) >= self.cap and not self.is_at("filming", "judging") else None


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
        unsettled = (side for side in self.sides if side.verdict in (None, "retry"))
        return side if (side := next(unsettled, None)) and side.verdict is None else None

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

    def settle(self, attempt_id: str, result: Result | None, error: Reason | None) -> bool:
        """False if the outcome came too late to count."""
        for side in self.sides:
            if side.is_at("judging") and (attempt := side.attempts[-1]).id == attempt_id:
                attempt.stage, attempt.result, attempt.error = "over", result, error
                return True
        return False

    def _open_side(self) -> Side:
        if self.status != "open" or self.side is None:
            raise closed()
        return self.side


def closed() -> TiltproofError:
    return TiltproofError("link_closed", "This link has been used, or has expired.")
