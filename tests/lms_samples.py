"""A simulated class's downloads and grade files in each system's form, and what each system makes
of an upload. Canvas's and Moodle's rules follow their source; the others', their help pages."""

import csv
import io
import re
import zipfile
from dataclasses import dataclass, field
from datetime import datetime

from labutils.files import zipped

PROMPT, LATE = datetime(2027, 3, 1, 9, 26), datetime(2027, 3, 2, 12, 5)


@dataclass
class Student:
    first: str
    last: str
    number: int
    group: str = ""
    # What they sent, for themselves or for their group, by the time of each attempt.
    attempts: dict = field(default_factory=dict)
    status: str = ""

    @property
    def name(self):
        return f"{self.first} {self.last}"

    @property
    def login(self):
        return f"s_{self.number}"


def as_csv(rows, encoding="utf-8", **dialect):
    stream = io.StringIO()
    csv.writer(stream, **dialect).writerows(rows)
    return stream.getvalue().encode(encoding)


def from_csv(data, encoding="utf-8-sig", **dialect):
    return list(csv.DictReader(io.StringIO(data.decode(encoding), newline=""), **dialect))


def roster(students):
    return as_csv([["group", "name", "login"], *([s.group, s.name, s.login] for s in students)])


def unzipped(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def current(students, until):
    """Yield what a system that keeps only the latest attempt holds at some time."""
    for student in students:
        if times := [time for time in student.attempts if time <= until]:
            yield student, max(times), student.attempts[max(times)]


def team(student, students):
    return [s for s in students if s is student or (s.group and s.group == student.group)]


class Canvas:
    def download(self, students, until=LATE):
        files = {}
        for student, time, sent in current(students, until):
            name = re.sub(r"_(\d+)_", r"\1", student.group or f"{student.last}, {student.first}")
            who = re.sub(r"\W", "", name.lower()) + ("_LATE" if time >= LATE else "")
            for n, (file, data) in enumerate(sent.items()):
                files[f"{who}_{student.number}_{time:%y%d%H}{student.number}{n}_{file}"] = data
        return zipped(files)

    def sheet(self, students):
        header = ["Student", "ID", "SIS User ID", "SIS Login ID", "Section"]
        rows = [[*header, "Quiz (7)", "Lab 1 (8)"], ["    Points Possible", *[""] * 4, 5, "20.00"]]
        rows += [[f"{s.last}, {s.first}", s.number, "", s.login, "A", 4, ""] for s in students]
        return as_csv(rows)

    def imported(self, data, students):
        """Any cell in the file replaces the gradebook's, so there must be no other column."""
        points, *rows = from_csv(data)
        assert list(points)[:2] == ["Student", "ID"] and list(points)[-2] == "Section"
        assert "Points Possible" in points["Student"]
        return {int(row["ID"]): float(row["Lab 1 (8)"]) for row in rows}

    def delivered(self, data, students):
        """The first two numbers are the user and one of their attachments; a group shares it."""
        uploads = {
            tuple(name.replace("_LATE", "").split("_"))
            for name in unzipped(self.download(students))
        }
        pages = {}
        for name, page in unzipped(data).items():
            user, attachment, *_ = filter(str.isdecimal, name.rpartition("/")[2].split("_"))
            assert any(user in parts and attachment in parts for parts in uploads)
            (student,) = (s for s in students if s.number == int(user))
            for member in team(student, students):
                pages.setdefault(member.number, []).append(page)
        return pages


class Moodle:
    def download(self, students, until=LATE):
        files = {}
        for student, _, sent in current(students, until):
            # Groups are numbered apart from participants, so a group's id may be anybody's.
            number = (
                students[students.index(student) - 1].number if student.group else student.number
            )
            folder = f"{(student.group or student.name).replace('_', ' ')}_{number}"
            files |= {f"{folder}_assignsubmission_file/{n}": data for n, data in sent.items()}
        return zipped(files)

    def sheet(self, students, until=LATE):
        has_groups = any(student.group for student in students)
        rows = [["Identifier", "Full name", "Email address", "Status", *["Group"] * has_groups]]
        rows[0] += ["Grade", "Maximum Grade", "Grade can be changed", "Last modified (submission)"]
        rows[0] += ["Last modified (grade)", "Feedback comments"]
        for s in students:
            times = [time for _, time, _ in current(team(s, students), until)]
            status = s.status or ("Submitted for grading" if times else "No submission")
            when = f"{max(times):%A, %d %B %Y, %I:%M %p}" if times else "-"
            who = [f"Participant {s.number}", s.name, f"{s.login}@example.org", status]
            group = [s.group or "Default group"] * has_groups
            rows.append([*who, *group, "", "20.00", "Yes", when, "-", ""])
        return as_csv(rows, "utf-8-sig")

    def imported(self, data, students):
        rows = [row for row in from_csv(data) if row["Grade"]]
        marks = {int(row["Identifier"].split()[1]): float(row["Grade"]) for row in rows}
        return {number: mark for number, mark in marks.items() if 0 <= mark <= 20}

    def delivered(self, data, students):
        """Whatever follows the first underscore of a folder's name is the participant."""
        pages = {}
        for name, page in unzipped(data).items():
            _, number, kind, plugin, _ = name.partition("/")[0].split("_", 4)
            assert (kind, plugin) == ("assignsubmission", "file")
            pages.setdefault(int(number), []).append(page)
        return pages


class Blackboard:
    COLUMN = "Lab 1 [Total Pts: 20 Score] |409586"

    def download(self, students, until=LATE):
        files = {}
        for s in students:
            for time in (time for time in s.attempts if time <= until):
                stem = f"Lab_1_{s.group or s.login}_attempt_{time:%Y-%m-%d-%H-%M-%S}"
                who = s.group or f"{s.name} ({s.login})"
                files[f"{stem}.txt"] = f"Name: {who}\r\nAssignment: Lab_1\r\n".encode()
                files |= {f"{stem}_{name}": data for name, data in s.attempts[time].items()}
        return zipped(files)

    def sheet(self, students):
        rows = [["Last Name", "First Name", "Username", "Student ID", "Last Access", self.COLUMN]]
        rows += [[s.last, s.first, s.login, "", "", "Needs Grading"] for s in students]
        return as_csv(rows, "utf-16", delimiter="\t", quoting=csv.QUOTE_ALL)

    def imported(self, data, students):
        numbers = {student.login: student.number for student in students}
        rows = from_csv(data, "utf-16", delimiter="\t")
        return {numbers[row["Username"]]: float(row[self.COLUMN]) for row in rows}


class Brightspace:
    COLUMN = "Lab 1 Points Grade <Numeric MaxPoints:20 Weight:10>"

    def download(self, students, until=LATE):
        files = {"index.html": b"<html>"}
        for s in students:
            for time in (time for time in s.attempts if time <= until):
                when = f"{time:%b} {time.day}, {time:%Y} {time.hour % 12 or 12}{time:%M %p}"
                folder = f"{s.number}-777 - {s.group or s.name} - {when}"
                files |= {f"{folder}/{name}": data for name, data in s.attempts[time].items()}
        return zipped(files)

    def sheet(self, students):
        rows = [["OrgDefinedId", "Username", "Last Name", "First Name", self.COLUMN]]
        rows[0].append("End-of-Line Indicator")
        rows += [[f"#00{s.number}9", f"#{s.login}", s.last, s.first, "", "#"] for s in students]
        return as_csv(rows, "utf-8-sig")

    def imported(self, data, students):
        numbers, rows = {f"#{s.login}": s.number for s in students}, from_csv(data)
        assert all(list(row.items())[-1] == ("End-of-Line Indicator", "#") for row in rows)
        return {numbers[row["Username"]]: float(row[self.COLUMN]) for row in rows}


SYSTEMS = {type(s).__name__.lower(): s for s in (Canvas(), Moodle(), Blackboard(), Brightspace())}
