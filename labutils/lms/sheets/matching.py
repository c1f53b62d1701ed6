"""Deciding which row is whose, without ever choosing between two students."""

import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from labutils.lms.sheets.numbers import plain_id
from labutils.lms.sheets.sheet import Person, Sheet
from labutils.reports.student_grade import Status, StudentGrade

IDENTITY_COLUMNS = 12


@dataclass
class Matches:
    """By a row's line: the students it may belong to, and the one it surely does."""

    possible: dict[int, list[StudentGrade]] = field(default_factory=lambda: defaultdict(list))
    certain: dict[int, StudentGrade] = field(default_factory=dict)
    rowless: list[StudentGrade] = field(default_factory=list)


def match(sheet: Sheet, grades: list[StudentGrade]) -> Matches:
    by_id = _index(sheet, lambda person: [person.lms_id])
    by_login = _index(sheet, lambda person: map(plain_id, person.logins))
    by_name = _index(sheet, lambda person: _orders(person.name))
    by_cell = _index(sheet, lambda person: map(_name_key, person.row.cells[:IDENTITY_COLUMNS]))
    matches, sure = Matches(), defaultdict(list)
    for grade in grades:
        identity = grade.identity
        name = identity.name or grade.student_id
        key, is_doubtful = _name_key(name), False
        if identity.system == sheet.system:
            lines = by_id.get(plain_id(identity.lms_id), set())
            # Moodle files a group's work under the group's id, which may also be a participant's.
            named = [index[key] for index in (by_name, by_cell) if key in index]
            is_doubtful = bool(named) and not any(lines <= rows for rows in named)
        else:
            lines = by_login.get(plain_id(name)) or by_name.get(key, set())
        if not lines:
            matches.rowless.append(grade)
        for line in lines:
            matches.possible[line].append(grade)
            if len(lines) == 1 and not is_doubtful:
                sure[line].append(grade)
    for line, claims in sure.items():
        # A name on the roster with no work is no rival to a submission.
        claims = [claim for claim in claims if claim.status != Status.MISSING] or claims[:1]
        if len(claims) == 1:
            matches.certain[line] = claims[0]
    return matches


def _index(sheet: Sheet, keys: Callable[[Person], Iterable[str]]) -> dict[str, set[int]]:
    index = defaultdict(set)
    for person in sheet.people:
        for key in filter(None, keys(person)):
            index[key].add(person.row.line)
    return index


def _orders(name: str) -> set[str]:
    """Return a name as written, and with the family name moved to the other end."""
    before, _, after = name.partition(",") if "," in name else name.rpartition(" ")
    return {_name_key(name), _name_key(after + before)}


def _name_key(name: str) -> str:
    # Canvas's downloads keep only a name's letters and digits, in lower case.
    letters = unicodedata.normalize("NFKC", name).casefold()
    return "".join(letter for letter in letters if unicodedata.category(letter)[0] in "LMN")
