"""A path, bytes or a stream, opened as one thing that several readers can share."""

import hashlib
import io
import os
import threading
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO, TypeAlias

from tiltproof.errors import TiltproofError
from tiltproof.media.limits import Limits

Source: TypeAlias = str | os.PathLike[str] | bytes | BinaryIO

# Large enough that a thread seldom waits for the interpreter lock between reads.
CHUNK_BYTES = 2**20


@dataclass(frozen=True)
class Content:
    """The `size` bytes of `file` from `start` on."""

    file: BinaryIO
    start: int
    size: int
    _lock: threading.Lock = field(default_factory=threading.Lock)

    def read(self, offset: int, count: int) -> bytes:
        count = min(count, self.size - offset)
        if count <= 0:
            return b""
        with self._lock, reading():
            self.file.seek(self.start + offset)
            return self.file.read(count)


class Cursor(io.RawIOBase):
    """A decoder's own position in some content. It has no name, so no decoder can guess by extension."""

    def __init__(self, content: Content) -> None:
        self._content = content
        self._position = 0
        self._failed = False

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET, /) -> int:
        origin = (0, self._position, self._content.size)[whence]
        self._position = max(0, origin + offset)
        return self._position

    def read(self, size: int = -1, /) -> bytes:
        # FFmpeg reads on after an error, and PyAV prints every exception but the last.
        if self._failed:
            return b""
        try:
            data = self._content.read(self._position, size if size >= 0 else self._content.size)
        except TiltproofError:
            self._failed = True
            raise
        self._position += len(data)
        return data


def name_of(source: Source) -> str:
    if isinstance(source, str | os.PathLike):
        return os.fspath(source)
    if isinstance(source, bytes):
        return "<bytes>"
    name = getattr(source, "name", None)
    return name if isinstance(name, str) else "<stream>"


@contextmanager
def reading() -> Iterator[None]:
    """Give the system's complaints about a file their codes."""
    try:
        yield
    except (FileNotFoundError, NotADirectoryError) as error:
        raise TiltproofError("not_found", "There is no such file or folder.") from error
    except IsADirectoryError as error:
        raise TiltproofError(
            "unreadable", "This is a folder, and no video or photo was read from it."
        ) from error
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or str(error)
        raise TiltproofError("unreadable", f"The input cannot be read: {cause.rstrip('.')}.") from error


@contextmanager
def open_content(source: Source, limits: Limits) -> Iterator[Content]:
    """A caller's stream is read from where it stands, and left open."""
    with ExitStack() as stack:
        with reading():
            if isinstance(source, str | os.PathLike):
                source = stack.enter_context(Path(source).open("rb"))
            elif isinstance(source, bytes):
                source = io.BytesIO(source)
            content = _measure(source, limits)
        limits.enforce("bytes", content.size)
        if content.size <= 0:
            raise TiltproofError("unreadable", "The file is empty.")
        yield content


def sha256_of(contents: Iterable[Content]) -> str:
    digest = hashlib.sha256()
    for content in contents:
        cursor = Cursor(content)
        while chunk := cursor.read(CHUNK_BYTES):
            digest.update(chunk)
    return digest.hexdigest()


def _measure(file: BinaryIO, limits: Limits) -> Content:
    if isinstance(file, io.TextIOBase):
        raise ValueError("it is open as text, not as bytes")
    if hasattr(file, "seekable") and file.seekable():
        start = file.tell()
        file.seek(0, os.SEEK_END)
        return Content(file, start, file.tell() - start)
    # An MP4's index is often at its end, and personal data must not be spooled to disk.
    held = io.BytesIO()
    while chunk := file.read(CHUNK_BYTES):
        held.write(chunk)
        limits.enforce("bytes", held.tell())
    return Content(held, 0, held.tell())
