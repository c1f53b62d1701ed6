"""A CSV file whose cells can be replaced without changing any other byte."""

import csv
import io
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from labutils.errors import LabError

SEPARATORS = ",;\t|"
BYTE_ORDER_MARK = "\ufeff"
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
    separator: str
    rows: list[Row]
    damage: str = ""

    def replaced(self, column: int, values: list[tuple[Row, str]]) -> str:
        """Return the text with new values in one column, given in the order of the rows."""
        pieces, done = [], 0
        for row, value in values:
            start, end = self._span(row, min(column, len(row.cells) - 1))
            if self.separator in value or self.text.startswith('"', start):
                value = f'"{value}"'
            if column >= len(row.cells):
                start, value = end, self.separator * (column - len(row.cells) + 1) + value
            pieces += [self.text[done:start], value]
            done = end
        return "".join([*pieces, self.text[done:]])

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
        text = data.decode()
    except OSError as error:
        raise LabError(f"Cannot read {path}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise LabError(
            f"{path.name} is not in UTF-8. "
            'Give the file as the LMS exported it, or save it as "CSV UTF-8".'
        ) from error
    csv.field_size_limit(LONGEST_CELL)
    for separator in SEPARATORS:
        yield _parse(path.name, text, separator)


def _parse(name: str, text: str, separator: str) -> Table:
    start, line = int(text.startswith(BYTE_ORDER_MARK)), 1
    stream = io.StringIO(text, newline="")
    stream.seek(start)
    reader = csv.reader(stream, delimiter=separator, strict=True)
    rows = []
    try:
        for cells in reader:
            if any(cell.strip() for cell in cells):
                rows.append(Row(cells, line, start))
            start, line = stream.tell(), reader.line_num + 1
    except csv.Error:
        return Table(name, text, separator, rows, f"line {line} has a stray quotation mark")
    return Table(name, text, separator, rows)
