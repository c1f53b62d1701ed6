"""Giving each person one student id."""

import hashlib
from collections import Counter
from collections.abc import Collection

from labutils.assignment import Assignment
from labutils.grading.store.lms_identity import LmsIdentity, read_identity
from labutils.lms.canvas import is_anonymous
from labutils.lms.downloads.names import slug
from labutils.lms.people import name_key
from labutils.lms.systems import SYSTEMS

Key = tuple[str, str]


class Register:
    """A person keeps the id that they had before, or gets one that nobody else has."""

    def __init__(self, assignment: Assignment, groups: Collection[str]) -> None:
        self._assignment, self._groups = assignment, groups
        self._ids: dict[Key, str] = {}
        self._links: dict[Key, str] = {}
        self._taken: set[str] = set()
        for student in assignment.submitters():
            self._enter(student, read_identity(assignment, student))

    def folder_names(self) -> set[str]:
        return {name for system, name in self._ids if system == "folder"}

    def ids_for(self, identities: list[LmsIdentity]) -> list[str]:
        """Return the ids of everyone in a download."""
        elsewhere, namesakes = self._in_other_assignments(), Counter(map(_lasting_key, identities))
        students = [self._ids.get(_key(identity), "") for identity in identities]
        for place, identity in enumerate(identities):
            if not students[place]:
                linked = (self._links.get(key, "") for key in self._link_keys(identity, True))
                key = _lasting_key(identity)
                earlier = elsewhere.get(key, "") if namesakes[key] == 1 else ""
                free = next((student for student in linked if student not in ("", *students)), "")
                students[place] = free or self._new_id(identity, earlier)
                self._enter(students[place], identity)
        return students

    def _in_other_assignments(self) -> dict[Key, str]:
        found: dict[Key, set[str]] = {}
        for other in self._assignment.siblings():
            for student in other.submitters():
                key = _lasting_key(read_identity(other, student), student)
                found.setdefault(key, set()).add(student)
        return {key: students.pop() for key, students in found.items() if len(students) == 1}

    def _new_id(self, identity: LmsIdentity, earlier: str) -> str:
        if earlier and self._is_free(earlier, identity):
            return earlier
        student = slug(identity.name) or "student"
        if identity.lms_id in identity.logins:
            student = slug(identity.lms_id) or student  # What nbgrader's own roster would hold.
        elif identity.lms_id:
            student = f"{slug(identity.name)}-{slug(identity.lms_id)}".lower().lstrip("-")
        if not self._is_free(student, identity):
            student += "-" + hashlib.sha256(repr(_key(identity)).encode()).hexdigest()[:8]
        return student

    def _is_free(self, student: str, identity: LmsIdentity) -> bool:
        if student.casefold() in self._taken:
            return False
        # A killed run can leave a record with no folder beside it.
        stored = read_identity(self._assignment, student)
        return stored == LmsIdentity() or _key(stored) == _key(identity)

    def _enter(self, student: str, identity: LmsIdentity) -> None:
        self._ids[_key(identity, student)] = student
        self._taken.add(student.casefold())
        self._links |= dict.fromkeys(self._link_keys(identity, False), student)

    def _link_keys(self, identity: LmsIdentity, is_seeking: bool) -> list[Key]:
        """Canvas may file the same work under an anonymous id, or under another group member's."""
        name, attachment = name_key(identity.name), str(identity.attachment)
        keys = [("group", name)] if name in self._groups else []
        if identity.attachment:
            kind = "anonymous" if is_anonymous(identity) != is_seeking else "named"
            keys += [(kind, attachment), (f"called {name}", attachment)]
        return keys


def _key(identity: LmsIdentity, student: str = "") -> Key:
    return identity.system, identity.lms_id or identity.name or student


def _lasting_key(identity: LmsIdentity, student: str = "") -> Key:
    if SYSTEMS[identity.system].ids_last:
        return _key(identity, student)
    return identity.system, identity.name
