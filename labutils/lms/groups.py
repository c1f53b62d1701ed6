"""Giving each member of a group the grade of the work that the group handed in once."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from labutils.assignment import Assignment
from labutils.grading.store.lms_identity import LmsIdentity
from labutils.lms import roster
from labutils.lms.downloads.names import slug
from labutils.lms.matching import Directory
from labutils.lms.people import Person
from labutils.lms.systems import SYSTEMS
from labutils.reports.student_grade import Status, StudentGrade


def for_each_member(assignment: Assignment, grades: Iterable[StudentGrade]) -> list[StudentGrade]:
    """Replace each group's grade by one for each of its members. Other grades are unchanged."""
    return share_out(roster.stored(assignment), list(grades))


def share_out(people: list[Person], grades: list[StudentGrade]) -> list[StudentGrade]:
    if not grades or not any(person.group for person in people):
        return grades
    groups = _Groups(people, grades)
    result = list(groups.individuals)
    taken = {grade.student_id for grade in grades}
    for place, member in enumerate(groups.members):
        own = groups.own.get(place)
        if not own or own.status is Status.MISSING:
            student = own.student_id if own else _new_id(member, taken)
            taken.add(student)
            result.append(groups.grade_of(place, student))
    # Work that reached no member must not vanish from the list.
    shared = {grade.identity.shared_from for grade in result}
    result += [grade for grade in groups.under_group_names if grade.student_id not in shared]
    return sorted(result, key=lambda grade: grade.student_id)


class _Groups:
    """Each group's work, which is filed under the group's name or under the member who sent it."""

    def __init__(self, people: list[Person], grades: list[StudentGrade]) -> None:
        rows = defaultdict(list)
        for person in people:
            if person.group:
                rows[roster.same_person_key(person)].append(person)
        self.members = [listed[0] for listed in rows.values()]
        self._groups_of = [sorted({p.group for p in listed}) for listed in rows.values()]
        self._work: dict[str, list[StudentGrade]] = defaultdict(list)
        self._typical = max(grades, key=lambda grade: grade.status is not Status.MISSING)
        self.own: dict[int, StudentGrade] = {}
        self.individuals: list[StudentGrade] = []
        self.under_group_names: list[StudentGrade] = []
        by_group, by_member = Directory(people), Directory(self.members)
        for grade in grades:
            group = by_group.group_named(grade.identity)
            place = None if group else by_member.find(grade.identity, grade.student_id).only
            if grade.status is not Status.MISSING:
                self._file(grade, group, place)
            elif place is not None:
                self.own.setdefault(place, grade)
            elif not group:
                self.individuals.append(grade)

    def _file(self, grade: StudentGrade, group: str, place: int | None) -> None:
        (self.under_group_names if group else self.individuals).append(grade)
        if group:
            self._work[group].append(grade)
        elif place is not None:
            self.own[place] = grade
            for name in self._groups_of[place]:
                self._work[name].append(grade)

    def grade_of(self, place: int, student: str) -> StudentGrade:
        member, groups = self.members[place], self._groups_of[place]
        work = [grade for group in groups for grade in self._work[group]]
        grade = work[0] if work else self._typical
        who = LmsIdentity(grade.identity.system, member.lms_id, member.name, logins=member.logins)
        if why := self._doubt(groups, work):
            status = Status.NEEDS_ATTENTION if work or len(groups) > 1 else Status.MISSING
            return StudentGrade(student, status, grade.max_score, identity=who, note=why)
        # Canvas passes a reply on to the members only of a group that it knows of.
        upload = grade.identity.upload if grade in self.under_group_names else ""
        who = replace(who, draft=grade.identity.draft, upload=upload, shared_from=grade.student_id)
        notes = [f"in {groups[0]}, graded as {grade.student_id}", grade.note]
        return replace(grade, student_id=student, identity=who, note="; ".join(filter(None, notes)))

    def _doubt(self, groups: list[str], work: list[StudentGrade]) -> str:
        """Say why it is not certain which work is a member's, if it is not."""
        if len(groups) > 1:
            return f"in more than one group: {' and '.join(groups)}"
        if len(work) != 1:
            handed_in = " and ".join(grade.student_id for grade in work) or "nothing"
            return f"in {groups[0]}, which handed in {handed_in}"
        (grade,) = work
        if any(own is grade and len(self._groups_of[n]) > 1 for n, own in self.own.items()):
            return f"in {groups[0]} with {grade.student_id}, who is in more than one group"
        if SYSTEMS[grade.identity.system].ids_may_be_groups and not grade.identity.lms_id:
            return "in Moodle's default group, which holds everyone in no group or in several"
        return ""


def _new_id(member: Person, taken: set[str]) -> str:
    student = slug(f"{member.name} {member.lms_id}" if member.name else member.label).lower()
    if member.logins and not member.lms_id:
        student = slug(member.logins[0])
    while not student or student in taken:
        student = f"{student}-member".lstrip("-")
    return student
