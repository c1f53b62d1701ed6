"""Three weeks, from the zips that students get to three filled columns."""

import csv
import sys
import zipfile

from classroom import FIRST, Work, exported, run
from labutils.authoring.build import build
from labutils.cli.collect import collect
from labutils.cli.export import export_into
from labutils.cli.grade import grade
from labutils.course.folder import open_assignments
from labutils.files import write_all
from labutils.sample import downloads
from labutils.sample.marker import mark_written_answers

SHEET = """\
Student,ID,SIS User ID,SIS Login ID,Section,Regression 1 (11),Regression 2 (12),Regression 3 (13)
    Points Possible,,,,,35.00,42.00,23.00
Sample Keen,1,,keen,Sample,,,
Sample Absent,2,,absent,Sample,,,
"""


def test_a_term(tmp_path, masters):
    run(tmp_path, "reglab", "init", "course", "--weekly")
    weeks = open_assignments(tmp_path / "course")
    (tmp_path / "sheet.csv").write_text(SHEET)
    keen, absent = Work(masters), Work(masters)
    keen.slip("polyFeatureGen", "powers from 1")
    columns = []
    for week, master in zip(weeks, masters, strict=True):
        build(week, solutions=False)
        uploads = []
        for number, (name, work) in enumerate(
            {"Sample Keen": keen, "Sample Absent": absent}.items(), 1
        ):
            if work is absent and master.name == FIRST:
                continue
            with zipfile.ZipFile(week.archive) as archive:
                assert [n for n in archive.namelist() if n.endswith(".ipynb")] == [
                    f"regression/{master.filename}"
                ]
                archive.extractall(tmp_path / name)
            home = tmp_path / name / "regression"
            write_all(home, {master.filename: work.files()[master.filename]})
            cell = f"from labkit import handin; handin.prepare({master.filename!r})"
            assert "Packed 1 of 1" in run(home, sys.executable, "-c", cell).stdout
            zipped = f"{week.name}-hand-in.zip"
            uploads.append(
                downloads.Upload(name, str(number), {zipped: (home / zipped).read_bytes()})
            )
        downloads.write_canvas_zip(tmp_path / "download.zip", uploads)
        collect(week, tmp_path / "download.zip")
        grade(week)
        mark_written_answers(week)
        export_into(week, tmp_path / "sheet.csv", tmp_path / "filled.csv", None)
        with (tmp_path / "filled.csv").open(newline="") as file:
            header, _, *rows = csv.reader(file)
        columns.append((header[-1], [row[-1] for row in rows]))
        assert not any(row["note"] for row in exported(week).values())
    assert columns == [
        ("Regression 1 (11)", ["32.00"]),
        ("Regression 2 (12)", ["42.00", "42.00"]),
        ("Regression 3 (13)", ["23.00", "23.00"]),
    ]
