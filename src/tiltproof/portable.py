"""All that another process needs to judge as this one would, with no file to read again."""

from collections.abc import Sequence
from pathlib import Path
from typing import Self

from pydantic import BaseModel, ConfigDict

from tiltproof.engine.profile import Profile, packed_profile
from tiltproof.engine.shelf import profile_files
from tiltproof.engine.verifier import Verifier
from tiltproof.media import Limits
from tiltproof.methods import find_scorers


class PortableVerifier(BaseModel):
    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    profiles: list[tuple[str, bytes]]  # each one's name and file
    methods: list[str]
    limits: Limits

    @classmethod
    def of(cls, profiles: Sequence[Path], methods: Sequence[str], limits: Limits) -> Self:
        packed = [(file.stem, packed_profile(file)) for file in profile_files(*profiles)]
        return cls(profiles=packed, methods=list(methods), limits=limits)

    def opened(self) -> Verifier:
        profiles = [Profile.unpack(*packed) for packed in self.profiles]
        return Verifier(profiles or None, scorers=find_scorers(self.methods), limits=self.limits)
