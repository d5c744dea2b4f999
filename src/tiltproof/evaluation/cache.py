"""Names for cached work. A name changes with the file, the settings or the code behind the work."""

import hashlib
import inspect
from functools import cache
from pathlib import Path

import tiltproof
from tiltproof.datasets.manifest import Entry


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:24]


def entry_digest(entry: Entry) -> str:
    """By size and time of change: reading every clip would cost a good part of judging it."""
    roots = [root.resolve() for root in (entry.path, entry.markup) if root]
    files = [file for root in roots for file in (sorted(root.iterdir()) if root.is_dir() else [root])]
    stamps = [(str(file), file.stat().st_size, file.stat().st_mtime_ns) for file in files if file.exists()]
    return digest(stamps, entry.frames_fps, entry.rectified, entry.region_only)


@cache
def code_digest(*packages: str) -> str:
    root = Path(tiltproof.__file__).parent
    files = (file for package in packages for file in sorted((root / package).rglob("*")))
    return digest([_file_digest(file) for file in files if file.suffix in (".py", ".json", ".onnx")])


def method_digest(method: object) -> str:
    source = _file_digest(Path(inspect.getfile(method if isinstance(method, type) else type(method))))
    return digest(source, getattr(method, "settings", None))


def _file_digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()
