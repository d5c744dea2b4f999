"""What the service and its workers say to each other, one line of JSON each."""

from pathlib import Path

from pydantic import BaseModel, ConfigDict

from tiltproof.checks.challenge import Challenge
from tiltproof.engine.result import Reason, Result
from tiltproof.engine.shelf import load_profiles
from tiltproof.engine.verifier import Verifier
from tiltproof.media import Limits
from tiltproof.methods import find_scorers


class Message(BaseModel):
    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    def line(self) -> bytes:
        return self.model_dump_json().encode() + b"\n"


class Setup(Message):
    profiles: list[Path]
    methods: list[str]
    limits: Limits
    timeout_s: float

    def verifier(self) -> Verifier:
        profiles = load_profiles(*self.profiles) if self.profiles else None
        return Verifier(profiles, scorers=find_scorers(self.methods), limits=self.limits)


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
