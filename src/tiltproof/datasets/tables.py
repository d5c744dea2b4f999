"""CSV files, as programs and spreadsheets save them. Nothing else in Tiltproof reads or writes one."""

import csv
import io
import math
import re
from array import array
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import compress, islice
from pathlib import Path
from typing import TypeAlias
from unicodedata import normalize

import chardet

from tiltproof.errors import TiltproofError
from tiltproof.files import replacing

Cell: TypeAlias = str | float | Path | None

# What spreadsheets save. One code page only: a few accents are too little to tell two apart.
ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")
DELIMITERS = ",;\t|"

# How far down the header may be, under titles, notes or a `sep=` line.
MAX_TITLE_LINES = 50

# How Python, R, SQL, spreadsheets and people write "no value".
BLANKS = frozenset({"", "-", "na", "n/a", "#n/a", "nan", "none", "null"})

# A spreadsheet runs such text unless an apostrophe leads. Apostrophes count, so that escaping can be undone.
FORMULA = re.compile(r"['\s]*[=+\-@]")

# A whole number with a thousands separator, or a fraction with a decimal comma?
GROUPED = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")

# 1,234.5, 1.234,5 and 1 234,5 leave no doubt.
BOTH_MARKS = re.compile(r"[+-]?[1-9]\d{0,2}((,\d{3})+\.|([.\s]\d{3})+,)\d+")


def canonical(name: str) -> str:
    """The same for `Bona fide`, `bona-fide` and `BONA_FIDE`, but not for `1` and `-1`."""
    return re.sub(r"[\s_\ufeff]|(?<=\w)-", "", normalize("NFKC", name).casefold())


@dataclass(frozen=True)
class Table:
    """The rows under a header. Columns are named in any case and spacing."""

    path: Path
    delimiter: str
    header: list[str]
    columns: list[list[str]]
    lines: Sequence[int]  # where each row ends in the file, from 1

    def __len__(self) -> int:
        return len(self.lines)

    def __contains__(self, name: str) -> bool:
        return canonical(name) in map(canonical, self.header)

    def text(self, name: str) -> list[str]:
        """A column's cells without padding; all blank if there is no such column."""
        found = list(compress(self.columns, (canonical(title) == canonical(name) for title in self.header)))
        if len(found) > 1:
            raise TiltproofError("bad_table", f"{self.path} has {len(found)} columns '{name}'. Keep one.")
        if not found:
            return [""] * len(self)
        cells = list(map(str.strip, found[0]))
        if "'" not in "".join(cells):
            return cells
        return [cell[1:] if cell.startswith("'") and FORMULA.match(cell) else cell for cell in cells]

    def names(self, name: str) -> list[str | None]:
        """A column of categories. A blank is None, and `Print` and `print` both get the first spelling."""
        cells = self.text(name)
        first: dict[str, str | None] = dict.fromkeys(BLANKS)
        composed = {cell: normalize("NFC", cell) for cell in dict.fromkeys(cells)}
        names = {cell: first.setdefault(text.casefold(), text) for cell, text in composed.items()}
        return list(map(names.__getitem__, cells))

    def numbers(self, name: str) -> Sequence[float]:
        """A column written with decimal points or with decimal commas. A blank is NaN."""
        numbers = array("d")
        for cell in self._with_decimal_points(name):
            try:
                numbers.append(float(cell.replace("\N{MINUS SIGN}", "-") or "nan"))
            except ValueError:
                if cell.casefold() not in BLANKS:
                    fix = "is not a number. Write it like 0.25, or leave it blank."
                    raise self.error("bad_number", len(numbers), name, fix) from None
                numbers.append(math.nan)
        return numbers

    def where(self, name: str, value: str) -> "Table":
        """The rows that hold `value` in a column."""
        cells = self.text(name)
        matches = {cell for cell in set(cells) if canonical(cell) == canonical(value)}
        if not matches:
            seen = ", ".join(islice(dict.fromkeys(cells), 10))
            raise TiltproofError("empty", f"No row of {self.path} has {name} '{value}'. Some have: {seen}.")
        kept = [cell in matches for cell in cells]
        columns = [list(compress(column, kept)) for column in self.columns]
        return Table(self.path, self.delimiter, self.header, columns, list(compress(self.lines, kept)))

    def error(self, code: str, row: int, name: str, complaint: str) -> TiltproofError:
        """An error that names a cell's line, column and value."""
        value = self.text(name)[row]
        return TiltproofError(code, f"{self.path}, line {self.lines[row]}: {name} {value!r} {complaint}")

    def _with_decimal_points(self, name: str) -> list[str]:
        cells = self.text(name)
        if "," not in "".join(cells):
            return cells
        cells = [
            re.sub(r"[.,\s](?=.*[.,])", "", cell) if BOTH_MARKS.fullmatch(cell) else cell for cell in cells
        ]
        rows = [row for row, cell in enumerate(cells) if "," in cell]
        if rows and "." in "".join(cells):
            fix = "has a comma, in a column with points. Use one decimal mark and no thousands separator."
            raise self.error("ambiguous_number", rows[0], name, fix)
        # Spreadsheets separate by semicolons exactly where the comma is the decimal mark.
        if rows and self.delimiter != ";" and all(GROUPED.fullmatch(cells[row]) for row in rows):
            fix = "may hold a decimal comma or a thousands separator. Write a point, or no separator."
            raise self.error("ambiguous_number", rows[0], name, fix)
        return [cell.replace(",", ".") for cell in cells]


def read_table(path: Path, required: Sequence[str], fix: str = "Add or rename it.") -> Table:
    """The table whose header is the first line that names all the `required` columns.

    `fix` is the advice if there is no such line.
    """
    # Not a StringIO, which would hold four bytes a character.
    stream = io.TextIOWrapper(io.BytesIO(read_text(path).encode()), "utf-8", newline="")
    header_line, delimiter, header = _find_header(path, stream, required, fix)
    width = len(header)
    reader = csv.reader(stream, delimiter=delimiter, skipinitialspace=True, strict=True)
    cells: list[str] = []  # flat: a million small lists would keep the garbage collector busy
    lines = array("q")
    try:
        for row in reader:
            if len(row) != width:
                if "".join(row[width:]).strip():
                    raise csv.Error(f"'{delimiter.join(row)}' has more cells than the header's {width}")
                row = (row + [""] * width)[:width]
            if (row[0].strip() or "".join(row).strip()) and row != header:
                cells += row
                lines.append(header_line + reader.line_num)
    except csv.Error as error:
        advice = f"Put a pair of double quotes round each value that holds {delimiter!r}."
        message = f"{path}, line {header_line + reader.line_num}: {error}. {advice}"
        raise TiltproofError("bad_table", message) from None
    if not lines:
        raise TiltproofError("empty", f"{path} has a header but no rows.")
    return Table(path, delimiter, header, [cells[index::width] for index in range(width)], lines)


def write_table(path: Path, header: Sequence[str], rows: Iterable[Sequence[Cell]]) -> None:
    """Write a CSV atomically. None and NaN become blanks, and no text can run as a formula."""
    stream = io.StringIO()
    csv.writer(stream).writerows(map(_as_written, row) for row in (header, *rows))
    text = stream.getvalue()
    with replacing(path) as draft:
        # Excel needs the byte-order mark to show accents. Scripts trip on it, so plain files go without.
        draft.write_bytes(text.encode("ascii" if text.isascii() else "utf-8-sig", "backslashreplace"))


def _as_written(cell: Cell) -> Cell:
    if isinstance(cell, str | Path):
        text = cell.as_posix() if isinstance(cell, Path) else cell
        return f"'{text}" if FORMULA.match(text) else text
    return None if cell is None or math.isnan(cell) else cell


def read_text(path: Path) -> str:
    try:
        data = path.read_bytes()
        encoding = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=ENCODINGS)["encoding"]
        if encoding is None:
            raise TiltproofError("unreadable", f"{path} is not text. Save it as CSV.")
        return data.decode(encoding)
    except OSError as error:
        raise TiltproofError("unreadable", f"{path} cannot be read: {error.strerror}.") from None
    except UnicodeError:
        raise TiltproofError("unreadable", f"{path} has damaged text. Save it as CSV in UTF-8.") from None


def _find_header(
    path: Path, lines: Iterator[str], required: Sequence[str], fix: str
) -> tuple[int, str, list[str]]:
    """The header's line number, delimiter and column names. `lines` is left at the row below."""
    nearest: list[str] = []
    missing = list(required)
    for number, line in enumerate(islice(lines, MAX_TITLE_LINES), start=1):
        for delimiter in DELIMITERS:
            reader = csv.reader([line[: csv.field_size_limit()]], delimiter=delimiter, skipinitialspace=True)
            names = next(reader)
            while names and not names[-1].strip():
                names.pop()
            absent = [name for name in required if canonical(name) not in map(canonical, names)]
            if not absent:
                return number, delimiter, names
            if (len(absent), -len(names)) < (len(missing), -len(nearest)):
                nearest, missing = names, absent
    if not nearest:
        raise TiltproofError("empty", f"{path} is empty.")
    wanted = " or ".join(f"'{name}'" for name in missing)
    message = f"{path} has no column {wanted}. Its header seems to be: {', '.join(nearest):.200}. {fix}"
    raise TiltproofError("missing_column", message)
