"""A batch's output: one row for each input, however often the run is broken off.

Rows are appended to a journal as they come, and merged into the output, atomically, at the end.
"""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import count, islice
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple, Self

import pyarrow as pa
from filelock import FileLock, Timeout
from pyarrow import parquet

from tiltproof.errors import TiltproofError
from tiltproof.files import replacing

Row = dict[str, Any]

ROWS_AT_ONCE = 5000
_REASON = pa.struct({"code": pa.string(), "message": pa.string()})
AS_JSON = ("checks", "document", "timings_ms")  # their keys vary, and a Parquet column's cannot
SCHEMA = pa.schema(
    {
        "source": pa.string(),
        "verdict": pa.string(),
        "score": pa.float64(),
        "reasons": pa.list_(_REASON),
        "error": _REASON,
    }
    | dict.fromkeys(("profile", "sha256", "version", *AS_JSON, "run_key"), pa.string())
)


class Entry(NamedTuple):
    """What is remembered of a source's last row, which is the one that counts."""

    position: int
    run_key: str
    verdict: str


class Ledger:
    def __init__(self, path: Path, journal: BinaryIO) -> None:
        self.entries: dict[str, Entry] = {}
        self._path, self._journal = path, journal
        self._is_jsonl = path.suffix.lower() == ".jsonl"
        self._positions = count()
        try:
            for row in self._rows():
                self._note(row)
        except (ValueError, KeyError, TypeError):
            message = f"{path} exists and is not a batch's output. Choose another name for -o."
            raise TiltproofError("usage", message) from None

    @classmethod
    @contextmanager
    def open(cls, path: Path) -> Iterator[Self]:
        try:
            lock = FileLock(path.with_name(f".{path.name}.lock")).acquire(timeout=0)
        except Timeout:
            raise TiltproofError("usage", f"Another batch is writing {path}.") from None
        journal_path = path.with_name(f"{path.name}.journal")
        with lock:
            try:
                with journal_path.open("a+b") as journal:
                    journal.seek(0)
                    whole_rows_size = sum(len(line) for line in journal if line.endswith(b"\n"))
                    journal.truncate(whole_rows_size)
                    yield cls(path, journal)
                journal_path.unlink()
            finally:
                if journal_path.exists() and not journal_path.stat().st_size:
                    journal_path.unlink()

    def add(self, row: Row) -> None:
        self._journal.write(json.dumps(row).encode() + b"\n")
        self._journal.flush()
        self._note(row)

    def merge(self) -> None:
        rows = (row for at, row in enumerate(self._rows()) if self.entries[row["source"]].position == at)
        with replacing(self._path) as draft:
            (_write_jsonl if self._is_jsonl else _write_parquet)(draft, rows)

    def _note(self, row: Row) -> None:
        key, verdict = row["run_key"], row.get("verdict") or "error"
        self.entries[row["source"]] = Entry(next(self._positions), key, verdict)

    def _rows(self) -> Iterator[Row]:
        """The output's, and then the journal's."""
        if self._path.exists() and self._path.stat().st_size:
            yield from (_jsonl_rows if self._is_jsonl else _parquet_rows)(self._path)
        self._journal.seek(0)
        yield from map(json.loads, self._journal)


def _jsonl_rows(path: Path) -> Iterator[Row]:
    with path.open("rb") as lines:
        yield from (json.loads(line) for line in lines if line.strip())


def _write_jsonl(path: Path, rows: Iterable[Row]) -> None:
    with path.open("w", encoding="utf-8") as lines:
        lines.writelines(json.dumps(row) + "\n" for row in rows)


def _parquet_rows(path: Path) -> Iterator[Row]:
    with parquet.ParquetFile(path) as table:
        if table.schema_arrow.names != SCHEMA.names:
            raise ValueError("it has other columns")
        for part in table.iter_batches(ROWS_AT_ONCE):
            yield from (
                row | {name: json.loads(row[name] or "null") for name in AS_JSON} for row in part.to_pylist()
            )


def _write_parquet(path: Path, rows: Iterable[Row]) -> None:
    flat = (row | {name: row.get(name) and json.dumps(row[name]) for name in AS_JSON} for row in rows)
    with parquet.ParquetWriter(path, SCHEMA, compression="zstd") as table:
        while part := list(islice(flat, ROWS_AT_ONCE)):
            table.write_table(pa.Table.from_pylist(part, SCHEMA))
