"""A batch's output: one row for each input, however often the run is broken off.

Rows are appended to a journal as they come, and merged into the output, atomically, at the end.
"""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, BinaryIO, Self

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


@dataclass(frozen=True)
class Ledger:
    path: Path
    journal: BinaryIO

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

    def rows(self) -> Iterator[Row]:
        """The output's, and then the journal's: for each source, the last one counts."""
        if self.path.exists() and self.path.stat().st_size:
            try:
                for row in _jsonl_rows(self.path) if self._is_jsonl else _parquet_rows(self.path):
                    yield {**row, "source": row["source"], "run_key": row["run_key"]}
            except (ValueError, KeyError, TypeError):
                message = f"{self.path} exists and is not a batch's output. Choose another name for -o."
                raise TiltproofError("usage", message) from None
        self.journal.seek(0)
        yield from map(json.loads, self.journal)

    def add(self, line: str) -> None:
        self.journal.write(line.encode() + b"\n")
        self.journal.flush()

    def merge(self) -> None:
        last = {row["source"]: index for index, row in enumerate(self.rows())}
        rows = (row for index, row in enumerate(self.rows()) if last[row["source"]] == index)
        with replacing(self.path) as draft:
            (_write_jsonl if self._is_jsonl else _write_parquet)(draft, rows)

    @property
    def _is_jsonl(self) -> bool:
        return self.path.suffix.lower() == ".jsonl"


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
