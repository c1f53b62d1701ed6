"""A CSV file whose cells can be replaced without changing any other byte."""

import csv
import io
import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from labutils.errors import LabError

SEPARATORS = ",;\t|"
WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
LONGEST_CELL = 2**26  # Moodle's worksheet holds each student's online text, images and all.


@dataclass(frozen=True)
class Row:
    """One record: its cells, its first line, and its offset in the text."""

    cells: list[str]
    line: int
    start: int

    def __getitem__(self, column: int | None) -> str:
        """Return a cell without its padding; spreadsheets drop empty cells at the end of a row."""
        return "" if column is None or column >= len(self.cells) else self.cells[column].strip()


@dataclass(frozen=True)
class Table:
    """A file's text, and those of its rows that are not empty."""

    name: str
    text: str
    encoding: str
    separator: str
    rows: list[Row]
    damage: str = ""

    def below(self, header: Row) -> list[Row]:
        """Return the rows under the header, less any repeat of it."""
        return [row for row in self.rows if row.line > header.line and row.cells != header.cells]

    def replaced(self, column: int, values: list[tuple[Row, str]]) -> bytes:
        """Return the file with new values in one column, given in the order of the rows."""
        pieces, done = [], 0
        for row, value in values:
            start, end = self._span(row, min(column, len(row.cells) - 1))
            if self.separator in value or self.text.startswith('"', start):
                value = f'"{value}"'
            if column >= len(row.cells):
                start, value = end, self.separator * (column - len(row.cells) + 1) + value
            pieces += [self.text[done:start], value]
            done = end
        return "".join([*pieces, self.text[done:]]).encode(self.encoding)

    def _span(self, row: Row, column: int) -> tuple[int, int]:
        end = row.start - 1
        for cell in row.cells[: column + 1]:
            start = end + 1
            quotes = cell.count('"') + 2 if self.text.startswith('"', start) else 0
            end = start + len(cell) + quotes
        return start, end


def readings(path: Path) -> Iterator[Table]:
    """Yield the file as read with each separator, for the caller to pick the one that fits."""
    try:
        data = path.read_bytes()
        if data.startswith(WORKBOOKS):
            raise LabError(
                f"{path.name} is a workbook or a zip, not a CSV file. "
                'Give the file as the LMS exported it, or save it as "CSV UTF-8".'
            )
        encoding = json.detect_encoding(data)  # Blackboard writes UTF-16.
        text = data.decode(encoding)
    except OSError as error:
        raise LabError(f"Cannot read {path}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise LabError(
            f"{path.name} is not in UTF-8. "
            'Give the file as the LMS exported it, or save it as "CSV UTF-8".'
        ) from error
    csv.field_size_limit(LONGEST_CELL)
    for separator in SEPARATORS:
        yield _parse(path.name, text, encoding, separator)


def as_csv(rows: Iterable[list[str]], separator: str = ",", quote_all: bool = False) -> str:
    stream = io.StringIO()
    dialect = "unix" if quote_all else "excel"
    csv.writer(stream, dialect, delimiter=separator, lineterminator="\r\n").writerows(rows)
    return stream.getvalue()


def _parse(name: str, text: str, encoding: str, separator: str) -> Table:
    stream = io.StringIO(text, newline="")
    reader = csv.reader(stream, delimiter=separator, strict=True)
    rows, start, line, damage = [], 0, 1, ""
    try:
        for cells in reader:
            if any(cell.strip() for cell in cells):
                rows.append(Row(cells, line, start))
            start, line = stream.tell(), reader.line_num + 1
    except csv.Error:
        damage = f"line {line} has a stray quotation mark"
    return Table(name, text, encoding, separator, rows, damage)
