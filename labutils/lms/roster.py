"""Who is in which group: read from a roster or Moodle's worksheet, and kept with the work."""

from dataclasses import replace
from pathlib import Path

from pydantic import TypeAdapter

from labutils.assignment import Assignment
from labutils.errors import LabError
from labutils.files import write_whole
from labutils.grading.store.lms_identity import LmsIdentity
from labutils.lms.matching import Directory
from labutils.lms.people import Person, name_keys
from labutils.lms.sheets.numbers import plain_id
from labutils.lms.sheets.sheet import Wanted, columns, first_column
from labutils.lms.sheets.table import Row, Table, readings
from labutils.lms.systems import SYSTEMS

GROUP = ("group", "group name", "team", "pair")
NAME = ("name", "full name", "student", "student name", "member")
SPLIT_NAME = ("last name", "first name")
LMS_ID = ("lms id", "canvas user id", "id")
LOGINS = ("login", "username", "login id", "SIS login id", "email", "email address")
NUMBERS = ("student id", "student number", "user id", "SIS user id", "OrgDefinedId", "id number")
_FORMAT = TypeAdapter(list[Person])


def read(path: Path) -> list[Person]:
    """Read a table with a row for each member, or Moodle's grading worksheet."""
    cause = 'it needs a column headed "group", and one headed "name", "login" or "id"'
    for table in readings(path):
        people = None
        if header := SYSTEMS["moodle"].find_header(table):
            sheet = SYSTEMS["moodle"].read_sheet(table, header, Wanted(""))
            people = [student.person for student in sheet.students]
        elif header := next(filter(_is_header, table.rows), None):
            people = _members(table, header)
        if people and not table.damage:
            return people
        if header:
            cause = table.damage or "it lists nobody"
    raise LabError(f"{path.name} cannot be read as a list of groups: {cause}.")


def stored(assignment: Assignment) -> list[Person]:
    path = _path(assignment)
    return _FORMAT.validate_json(path.read_bytes()) if path.is_file() else []


def store(assignment: Assignment, people: list[Person]) -> None:
    if people:
        write_whole(_path(assignment), _FORMAT.dump_json(people, indent=1))


def combined(*lists: list[Person]) -> list[Person]:
    """Take the groups from the last list that has any, and the LMS's ids from all of them."""
    with_ids = {p.lms_id: replace(p, group="") for people in lists for p in people if p.lms_id}
    known = list(with_ids.values())
    grouped = [people for people in lists if any(person.group for person in people)]
    directory, members = Directory(known), []
    for person in grouped[-1] if grouped else []:
        twin = directory.find(LmsIdentity(name=person.name, logins=person.logins)).only
        if not person.lms_id and twin is not None:
            person = replace(known[twin], group=person.group)
        members.append(person)
    listed = {person.lms_id for person in members}
    return members + [person for person in known if person.lms_id not in listed]


def same_person_key(person: Person) -> str:
    """Return what two rows share if they are one person's."""
    known_as = person.lms_id or next(iter(person.logins), "")
    return plain_id(known_as) if known_as else min(name_keys(person.name), default="")


def _is_header(row: Row) -> bool:
    return bool(
        columns(row, *GROUP) and columns(row, *NAME, *SPLIT_NAME, *LMS_ID, *LOGINS, *NUMBERS)
    )


def _members(table: Table, header: Row) -> list[Person]:
    group, name, lms_id = (first_column(header, *names) for names in (GROUP, NAME, LMS_ID))
    people = []
    for row in table.below(header):
        if any(cell.strip() for cell in row.cells[len(header.cells) :]):
            raise LabError(
                f"{table.name}, line {row.line} has more cells than there are headings. Give each "
                "member a row of their own, and put quotation marks round a name with a comma."
            )
        split = ", ".join(filter(None, (row[index] for index in columns(header, *SPLIT_NAME))))
        # A column headed "id" may hold student numbers, so it is tried as a login too.
        logins = (row[i].removeprefix("#") for i in columns(header, *LOGINS, *NUMBERS, "id"))
        person = Person(row[name] or split, plain_id(row[lms_id]), tuple(filter(None, logins)))
        if person.label and row[group]:
            people.append(replace(person, group=row[group]))
    return people


def _path(assignment: Assignment) -> Path:
    submitted = assignment.root / assignment.coursedir.submitted_directory
    return submitted / f".{assignment.name}-roster.json"
