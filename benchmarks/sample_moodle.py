"""A sample download and worksheet, laid out as Moodle lays out its own."""

import re
from collections.abc import Sequence
from pathlib import Path

from labutils.sample.downloads import Upload, write_csv, write_zip


def write_moodle_zip(path: Path, people: Sequence[Upload], attempt: int = 1) -> None:
    """Write a "Download all submissions" zip. A higher `attempt` makes it a later download."""
    entries = (
        (f"{re.sub('[_/]', ' ', person.name)}_{person.lms_id}_assignsubmission_file/{file}", data)
        for person in people
        for file, data in person.files.items()
    )
    write_zip(path, entries, attempt)


def write_moodle_worksheet(path: Path, people: Sequence[Upload], maximum: float) -> None:
    """Write an unmarked grading worksheet: work came on 2 March 2026, or the 4th if late."""
    header = ["Identifier", "Full name", "Email address", "Status", "Grade", "Maximum Grade"]
    header += ["Grade can be changed", "Last modified (submission)", "Last modified (grade)"]
    rows = [[*header, "Feedback comments"]]
    for person in people:
        day = "Wednesday, 4" if person.late else "Monday, 2"
        status, time = "Submitted for grading", f"{day} March 2026, 2:30 PM"
        if not person.files:
            status, time = "No submission", "-"
        who = [f"Participant {person.lms_id}", person.name, f"sample{person.lms_id}@example.org"]
        rows.append([*who, status, "", f"{maximum:.2f}", "Yes", time, "-", ""])
    write_csv(path, rows, "utf-8-sig")
