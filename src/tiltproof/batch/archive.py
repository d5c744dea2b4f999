"""The captures of a folder, a manifest or an S3 prefix."""

import os
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import TypedDict

from pyarrow import fs

from tiltproof.datasets.manifest import read_manifest
from tiltproof.digests import stamp_of
from tiltproof.engine.inputs import expanded
from tiltproof.engine.observation import Input
from tiltproof.errors import TiltproofError
from tiltproof.media import Limits
from tiltproof.media.folders import PHOTO_SUFFIXES, SYSTEM_NAMES, VIDEO_SUFFIXES

S3 = "s3://"


class Item(TypedDict):
    source: str  # an absolute path, or a URL
    frames_fps: float  # 0 unless it is a folder of frames
    rectified: bool
    stamp: str  # changes when the capture does


def items_of(source: str, rectified: bool) -> list[Item]:
    if source.startswith(S3):
        items = list(_objects(source, rectified))
    elif Path(source).is_dir():
        items = [_local(given) for given in expanded(source, None, rectified) if given.source != Path(source)]
    else:
        items = [_local(e.input) for e in read_manifest(Path(source), rectified=rectified, must_exist=False)]
    if not items:
        raise TiltproofError("not_found", f"{source} holds no video or photo.")
    return list({item["source"]: item for item in items}.values())


def source_of(item: Item) -> str:
    """As its row has it. A file's name may hold bytes that are no text, which Parquet cannot store."""
    return item["source"].encode(errors="backslashreplace").decode()


def input_of(item: Item, limits: Limits) -> Input:
    source = item["source"]
    if not source.startswith(S3):
        return Input(source, item["frames_fps"] or None, item["rectified"])
    try:
        with _s3().open_input_file(source.removeprefix(S3)) as stored:
            limits.enforce("bytes", stored.size())
            return Input(stored.read(), None, item["rectified"])
    except OSError as error:
        raise TiltproofError("unavailable", f"The object cannot be fetched: {error}") from error


def _local(given: Input) -> Item:
    path = Path(os.path.abspath(str(given.source)))  # noqa: PTH100 (links keep their names)
    stamp = stamp_of(path)
    return Item(
        source=str(path), frames_fps=float(given.frames_fps or 0), rectified=given.rectified, stamp=stamp
    )


def _objects(url: str, rectified: bool) -> Iterator[Item]:
    try:
        found = _s3().get_file_info(fs.FileSelector(url.removeprefix(S3).rstrip("/"), recursive=True))
    except (OSError, ValueError) as error:
        raise TiltproofError("not_found", f"{url} cannot be listed: {error}") from error
    for stored in sorted(found, key=lambda stored: stored.path):
        # Object stores often key uploads by an id alone.
        is_capture = re.fullmatch(f"|{PHOTO_SUFFIXES}|{VIDEO_SUFFIXES}", Path(stored.path).suffix.lower())
        if stored.is_file and is_capture and not re.fullmatch(SYSTEM_NAMES, stored.base_name.lower()):
            stamp = f"{stored.size} {stored.mtime_ns}"
            yield Item(source=S3 + stored.path, frames_fps=0.0, rectified=rectified, stamp=stamp)


@cache
def _s3() -> fs.S3FileSystem:
    return fs.S3FileSystem(endpoint_override=os.environ.get("AWS_ENDPOINT_URL"))
