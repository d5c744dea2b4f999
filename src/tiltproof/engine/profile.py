"""A profile: one zip file of JSON and plain arrays. Loading it runs no code."""

import io
import os
import zipfile
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

import numpy as np
from pydantic import Field, JsonValue, NonNegativeInt

from tiltproof.arrays import Array
from tiltproof.checks.method import State
from tiltproof.engine.calibration import Calibration
from tiltproof.engine.result import Frozen, Reason
from tiltproof.errors import TiltproofError
from tiltproof.files import replacing
from tiltproof.media.source import reading

FORMAT = 1
MAX_BYTES = 256 * 2**20  # packed or unpacked
MAX_HEADER_BYTES = 2**20
HEADER = "profile.json"


class Enrolment(Frozen):
    """What a profile was made from, and how it did on those clips."""

    clips: NonNegativeInt
    from_artwork: bool
    asked_rate: Annotated[float, Field(gt=0, lt=1)]  # the false-reject rate that the threshold aims at
    tested: NonNegativeInt  # clips scored without their own holder
    rejected: NonNegativeInt  # of those, by a threshold set without them
    interval: tuple[float, float]  # 95% Clopper-Pearson interval of the measured rate
    disagreeing: NonNegativeInt  # clips left out as unlike the rest
    networks: tuple[str, ...] = ()  # the methods whose networks were trained on holders' pictures

    @property
    def is_extrapolated(self) -> bool:
        return self.interval[1] > self.asked_rate


class LeftOut(Frozen):
    source: str
    reason: Reason

    def __str__(self) -> str:
        return f"Left out {self.source} ({self.reason.code}): {self.reason.message}"

    @classmethod
    def unreadable(cls, source: str, error: TiltproofError) -> "LeftOut":
        return cls(source=source, reason=Reason.of(error))


class _Layout(Frozen):
    dtype: Literal["bool", "uint8", "int16", "int32", "int64", "float16", "float32", "float64"]
    shape: list[NonNegativeInt]


class _StoredScorer(Frozen):
    settings: dict[str, JsonValue]
    arrays: dict[str, _Layout]


class _Versioned(Frozen):
    format: int


class _Header(_Versioned):
    scorers: dict[str, _StoredScorer]
    calibration: Calibration
    enrolment: Enrolment


@dataclass(frozen=True)
class Profile:
    states: Mapping[str, State]  # by scorer name
    calibration: Calibration
    enrolment: Enrolment
    name: str = "unsaved"  # the file's name without its extension, once loaded
    left_out: tuple[LeftOut, ...] = ()  # never saved: a file's name may be its holder's

    def save(self, path: str | os.PathLike[str]) -> None:
        with replacing(Path(path)) as draft:
            draft.write_bytes(self.packed())

    def packed(self) -> bytes:
        if (
            sum(array.nbytes for state in self.states.values() for array in state.arrays.values())
            > MAX_BYTES - MAX_HEADER_BYTES
        ):
            raise TiltproofError(
                "limit_exceeded", f"A profile holds at most {MAX_BYTES // 2**20} MB. Choose smaller networks."
            )
        scorers = {
            name: {
                "settings": {
                    key: list(v) if isinstance(v, tuple) else v for key, v in state.settings.items()
                },
                "arrays": {key: {"dtype": a.dtype.name, "shape": a.shape} for key, a in state.arrays.items()},
            }
            for name, state in self.states.items()
        }
        header = _Header.model_validate(
            {
                "format": FORMAT,
                "scorers": scorers,
                "calibration": self.calibration,
                "enrolment": self.enrolment,
            }
        )
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr(HEADER, header.model_dump_json(indent=1))
            for name, state in self.states.items():
                for key, array in state.arrays.items():
                    archive.writestr(f"{name}/{key}", array.astype(array.dtype.newbyteorder("<")).tobytes())
        return packed.getvalue()

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Profile":
        return cls.unpack(Path(path).stem, packed_profile(Path(path)))

    @classmethod
    def unpack(cls, name: str, packed: bytes) -> "Profile":
        """From the bytes of its file."""
        try:
            _refuse_over(len(packed), MAX_BYTES)
            with zipfile.ZipFile(io.BytesIO(packed)) as archive:
                header = _read_header(archive)
                states = {key: _read_state(archive, key, stored) for key, stored in header.scorers.items()}
        except (
            zipfile.BadZipFile,
            zlib.error,
            EOFError,
            OSError,
            KeyError,
            ValueError,
            RuntimeError,
        ) as error:
            cause = str(error).partition("\n")[0]
            raise TiltproofError(
                "bad_profile", f"The profile '{name}' is damaged, or is not a profile: {cause}."
            ) from error
        return cls(states, header.calibration, header.enrolment, name=name)


def packed_profile(path: Path) -> bytes:
    if not path.is_file():
        raise TiltproofError("not_found", f"There is no profile at {path}.")
    with reading(), path.open("rb") as file:
        return file.read(min(path.stat().st_size, MAX_BYTES + 1))


def may_be_replaced(path: Path) -> bool:
    """Whether a new profile may replace this file: an empty one, or a profile, even a damaged one."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        start = file.read(64)
    return not start or path.suffix == ".profile" or (start.startswith(b"PK") and HEADER.encode() in start)


def _refuse_over(size: int, limit: int) -> None:
    if size > limit:
        raise ValueError(f"it is larger than the limit of {limit // 2**20} MB")


def _read(archive: zipfile.ZipFile, member: str) -> bytes:
    """Members are read into memory, never onto the disk, and never past their stated size."""
    entry = archive.getinfo(member)
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError("it is packed in an unknown way")
    with archive.open(entry) as stream:
        return stream.read(entry.file_size + 1)


def _read_header(archive: zipfile.ZipFile) -> _Header:
    _refuse_over(sum(entry.file_size for entry in archive.infolist()), MAX_BYTES)
    _refuse_over(archive.getinfo(HEADER).file_size, MAX_HEADER_BYTES)
    text = _read(archive, HEADER)
    if _Versioned.model_validate_json(text).format > FORMAT:
        raise TiltproofError("newer_profile", "A newer Tiltproof made this profile. Upgrade to read it.")
    return _Header.model_validate_json(text)


def _read_state(archive: zipfile.ZipFile, name: str, stored: _StoredScorer) -> State:
    arrays: dict[str, Array] = {}
    for key, layout in stored.arrays.items():
        dtype = np.dtype(layout.dtype).newbyteorder("<")
        arrays[key] = np.frombuffer(_read(archive, f"{name}/{key}"), dtype).reshape(layout.shape)
        if not np.isfinite(arrays[key]).all():
            raise ValueError(f"'{key}' holds values that are not numbers")
    return State(stored.settings, arrays)
