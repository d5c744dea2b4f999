"""The captures in a folder, and the pictures of a clip stored as one."""

import os
import re
from pathlib import Path

from tiltproof.media import signatures
from tiltproof.media.source import reading

# A file named like this is listed whatever it holds, so that a broken one gets its error.
PHOTO_SUFFIXES = r"\.(jpe?g|jpe|jfif|mpo|png|webp|tiff?|gif|bmp|avif|hei[cf]|hif)"
VIDEO_SUFFIXES = r"\.(mp4|m4v|mov|qt|3gp|3g2|webm|mkv|avi|m2?ts)"

# Hidden files (AppleDouble among them), and where archivers and file servers keep previews and rubbish.
SYSTEM_NAMES = r"\..*|thumbs\.db|__macosx|@eadir|\$recycle\.bin|system volume information"


def find_captures(folder: Path) -> list[Path]:
    """The videos and photos under `folder`, in natural order. Links to folders are not followed."""
    found = []
    with reading():
        for entry in _entries(folder):
            if entry.is_dir(follow_symlinks=False):
                found += find_captures(Path(entry))
            elif _holds(entry, f"{PHOTO_SUFFIXES}|{VIDEO_SUFFIXES}", signatures.PHOTOS | signatures.VIDEOS):
                found.append(Path(entry))
    return found


def find_pictures(folder: Path) -> list[Path]:
    """The pictures directly in `folder`, in natural order."""
    with reading():
        return [Path(entry) for entry in _entries(folder) if _holds(entry, PHOTO_SUFFIXES, signatures.PHOTOS)]


def _entries(folder: Path) -> list[os.DirEntry[str]]:
    with os.scandir(folder) as entries:
        visible = [entry for entry in entries if not re.fullmatch(SYSTEM_NAMES, entry.name.lower())]
    return sorted(visible, key=lambda entry: (_natural(entry.name), entry.name))


def _natural(name: str) -> list[str | int]:
    parts = re.split(r"([0-9]+)", name.casefold())
    return [int(part) if index % 2 else part for index, part in enumerate(parts)]


def _holds(entry: os.DirEntry[str], suffixes: str, marks: dict[str, bytes]) -> bool:
    path = Path(entry)
    named = bool(re.fullmatch(suffixes, path.suffix.lower()))
    try:
        if not entry.is_file():  # a pipe would block its reader, but a dangling link deserves its error
            return named and not path.exists()
        if named:
            return True
        with path.open("rb") as file:
            return signatures.identify(file.read(signatures.HEAD_BYTES), marks) is not None
    except OSError:
        return named
