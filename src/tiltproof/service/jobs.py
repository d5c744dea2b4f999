"""What the service and its workers say to each other, one line of JSON each."""

from pydantic import BaseModel

from tiltproof.checks.challenge import Challenge
from tiltproof.engine.result import Reason, Result
from tiltproof.portable import PortableVerifier


class Message(BaseModel):
    model_config = PortableVerifier.model_config  # bytes travel as base64

    def line(self) -> bytes:
        return self.model_dump_json().encode() + b"\n"


class Setup(Message):
    verifier: PortableVerifier
    timeout_s: float


class Job(Message):
    """The capture itself travels as an open file."""

    source: str
    profiles: list[str] = []  # none means all
    rectified: bool = False
    challenge: Challenge | None = None
    wants_report: bool = False
    wants_picture: bool = False


class Outcome(Message):
    result: Result | None = None
    error: Reason | None = None  # if there is no result
    report: bytes | None = None
    picture: bytes | None = None
