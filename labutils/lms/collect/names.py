"""Student ids and file names that are safe on every system, in globs and in URLs."""

import hashlib
import re
import unicodedata
from collections.abc import Iterable
from itertools import takewhile
from pathlib import PurePosixPath

from labutils.assignment import Assignment
from labutils.grading.store.lms_identity import LmsIdentity, read_identity
from labutils.lms.collect.unpack import File

_DEVICE = re.compile(r"(?:con|prn|aux|nul|com\d|lpt\d)(?:\..*)?", re.IGNORECASE)
DEEPEST = 6
LONGEST_BYTES = 90


class Register:
    """Gives each person one id: the one they had before, or one that nobody else has."""

    def __init__(self, assignment: Assignment) -> None:
        self._assignment = assignment
        self._ids: dict[tuple[str, str], str] = {}
        self._attachments: dict[tuple[int, bool], str] = {}
        self._taken: set[str] = set()
        for student in assignment.submitters():
            self._enter(student, read_identity(assignment, student))

    def folder_names(self) -> set[str]:
        return {name for system, name in self._ids if system == "folder"}

    def id_for(self, identity: LmsIdentity) -> str:
        # Attachment ids link Canvas's anonymous downloads to its named ones.
        link = (identity.attachment, not is_anonymous(identity))
        student = self._ids.get(_identity(identity)) or self._attachments.get(link)
        if student is None:
            student = _slug(identity.name) or "student"
            if identity.lms_id:
                student = f"{_slug(identity.name)}-{_slug(identity.lms_id)}".lower().lstrip("-")
            if not self._is_free(student, identity):
                student += "-" + hashlib.sha256(repr(_identity(identity)).encode()).hexdigest()[:8]
            self._enter(student, identity)
        return student

    def _is_free(self, student: str, identity: LmsIdentity) -> bool:
        if student.casefold() in self._taken:
            return False
        # A killed run can leave a record with no folder beside it.
        stored = read_identity(self._assignment, student)
        return stored == LmsIdentity() or _identity(stored) == _identity(identity)

    def _enter(self, student: str, identity: LmsIdentity) -> None:
        self._ids[_identity(identity, student)] = student
        self._taken.add(student.casefold())
        if identity.attachment:
            self._attachments[identity.attachment, is_anonymous(identity)] = student


def is_anonymous(identity: LmsIdentity) -> bool:
    return identity.lms_id.startswith("anon_")


def placed(files: list[File]) -> dict[str, bytes]:
    """Give each file a safe path of its own, without the folders that all of them share."""
    levels = zip(*(file.parts[:-1] for file in files), strict=False)
    shared = len(list(takewhile(lambda names: len(set(names)) == 1, levels)))
    paths = [PurePosixPath(*map(_safe, file.parts[shared:][-DEEPEST:])) for file in files]
    return dict(zip(distinct(paths), (file.data for file in files), strict=True))


def distinct(paths: list[PurePosixPath]) -> Iterable[str]:
    """Rename any path that a file system blind to case would confuse with another."""
    taken = {str(folder).casefold() for path in paths for folder in path.parents}
    for number, path in enumerate(paths):
        while str(path).casefold() in taken:
            path = path.with_name(f"{number}-{path.name}")
        taken.add(str(path).casefold())
        yield str(path)


def _identity(identity: LmsIdentity, student: str = "") -> tuple[str, str]:
    return identity.system, identity.lms_id or identity.name or student


def _slug(name: str) -> str:
    kept = (c if c in "_.@" or unicodedata.category(c)[0] in "LMN" else " " for c in name)
    return _safe("-".join("".join(kept).split())).strip("-._") if name else ""


def _safe(name: str) -> str:
    name = re.sub(r'[<>:"\\|?*]', "_", name).strip(". ") or "_"
    if len(raw := name.encode()) > LONGEST_BYTES:
        name = (raw[: LONGEST_BYTES - 21] + b"-" + raw[-20:]).decode(errors="ignore")
    return re.sub(r"^[^.]*", r"\g<0>-0", name) if _DEVICE.fullmatch(name) else name
