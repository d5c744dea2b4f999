"""Names for cached work. A name changes with the file, the settings or the code behind the work."""

import hashlib
from functools import cache
from pathlib import Path


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:24]


def stamp_of(path: Path) -> str:
    """Of a file or a folder's files, by size and time: reading them would cost too much."""
    files = sorted(path.iterdir()) if path.is_dir() else [path]
    return digest(
        [(file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in files if file.exists()]
    )


@cache
def code_digest(*packages: str) -> str:
    files = (file for package in packages for file in sorted(Path(__file__).with_name(package).rglob("*")))
    return digest([file_digest(file) for file in files if file.suffix in (".py", ".json", ".onnx")])


def file_digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()
