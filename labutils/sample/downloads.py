"""Sample downloads and gradebooks, laid out as Canvas lays out its own."""

import csv
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo


@dataclass(frozen=True)
class Upload:
    """What one student handed in. No files means enrolled, with nothing handed in."""

    name: str
    lms_id: str
    files: dict[str, bytes]
    late: bool = False


def write_canvas_zip(path: Path, people: Sequence[Upload], attempt: int = 1) -> None:
    """Write a "Download Submissions" zip. A higher `attempt` makes it a later download."""

    def entries(person: Upload) -> Iterable[tuple[str, bytes]]:
        name = re.sub(r"\W", "", person.name.lower()) + ("_LATE" if person.late else "")
        # Ending at 99 keeps a student's newest attachment id the same however many files they have.
        for number, (file, data) in enumerate(person.files.items(), 100 - len(person.files)):
            attachment = f"{attempt}{person.lms_id}{number:02}"
            yield f"{name}_{person.lms_id}_{attachment}_{file.replace('/', '_')}", data

    write_zip(path, (entry for person in people for entry in entries(person)), attempt)


def write_canvas_gradebook(path: Path, people: Sequence[Upload], maximum: float) -> None:
    """Write a gradebook export whose "Regression lab (102)" column is empty."""
    header = ["Student", "ID", "SIS User ID", "SIS Login ID", "Section"]
    header += ["Sample quiz (101)", "Regression lab (102)", "Current Score"]
    points = ["    Points Possible", "", "", "", "", "10.00", f"{maximum:.2f}", "(read only)"]
    rows = (
        [p.name, p.lms_id, p.lms_id.zfill(8), f"sample{p.lms_id}", "Sample", "8.50", "", "85.00"]
        for p in people
    )
    write_csv(path, [header, points, *rows], "utf-8")


def write_zip(path: Path, entries: Iterable[tuple[str, bytes]], attempt: int) -> None:
    with ZipFile(path, "w") as archive:
        for name, data in entries:
            info = ZipInfo(name, (2026, 3, 4 + attempt, 9, 0, 0))
            archive.writestr(info, data, ZIP_DEFLATED, compresslevel=1)


def write_csv(path: Path, rows: list[list[str]], encoding: str) -> None:
    with path.open("w", encoding=encoding, newline="") as file:
        csv.writer(file, lineterminator="\n").writerows(rows)
