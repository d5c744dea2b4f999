"""The one result type of Python, the command line and HTTP."""

from typing import Literal, Protocol, Self

from pydantic import BaseModel, ConfigDict, JsonValue

from tiltproof.document.quality import Quality

Verdict = Literal["genuine", "attack", "retry", "unverified"]


class Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)


class Cause(Protocol):
    """An error, a failed measure, a doubt or a remark."""

    @property
    def code(self) -> str: ...

    @property
    def message(self) -> str: ...


class Reason(Frozen):
    code: str
    message: str

    @classmethod
    def of(cls, cause: Cause) -> Self:
        return cls(code=cause.code, message=cause.message)


class Check(Frozen):
    status: Literal["pass", "fail", "not_run"]
    score: float | None = None  # 0 to 1; fails above a half
    evidence: dict[str, JsonValue] = {}
    note: str | None = None  # why it failed, or did not run


class Document(Frozen):
    corners: list[tuple[float, float]]  # its own TL, TR, BR, BL, in pixels of the upright best frame
    time_s: float  # of that frame
    portrait: (
        tuple[float, float, float, float] | None
    )  # left, top, right, bottom, as fractions of the document
    found_share: float  # of the sampled frames
    quality: Quality


class Result(Frozen):
    verdict: Verdict
    score: float | None  # 0 to 1, higher is more likely an attack; None on `retry`
    reasons: list[Reason]
    checks: dict[str, Check]
    document: Document | None
    source: str
    sha256: str
    profile: str | None
    version: str
    timings_ms: dict[str, float]
