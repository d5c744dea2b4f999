"""What an evaluation's cached work depends on."""

import inspect
from pathlib import Path

from tiltproof.datasets.manifest import Entry
from tiltproof.digests import digest, file_digest, stamp_of


def entry_digest(entry: Entry) -> str:
    stamps = [(str(root.resolve()), stamp_of(root)) for root in (entry.path, entry.markup) if root]
    return digest(stamps, entry.frames_fps, entry.rectified, entry.region_only)


def method_digest(method: object) -> str:
    source = file_digest(Path(inspect.getfile(method if isinstance(method, type) else type(method))))
    return digest(source, getattr(method, "settings", None))
