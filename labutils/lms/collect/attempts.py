"""Putting a student's files in submitted/ without ever losing an earlier attempt.

An attempt is written beside its folder and swapped in by renaming, and its digest is recorded last,
so collecting again finishes whatever a killed run began.
"""

import hashlib
import shutil
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import count, takewhile
from pathlib import Path, PurePosixPath
from typing import Any

from labutils.assignment import Assignment
from labutils.files import write_whole
from labutils.grading.store.lms_identity import LmsIdentity, read_identity, write_identity
from labutils.lms.collect.competing import Notebooks
from labutils.lms.collect.litter import TIMESTAMP
from labutils.lms.collect.names import distinct, is_anonymous
from labutils.lms.collect.result import Collected
from labutils.lms.collect.times import stamp, time_in


@dataclass(frozen=True)
class Attempt:
    """What a download holds for one student."""

    student: str
    identity: LmsIdentity
    files: dict[str, bytes]
    time: datetime | None

    @property
    def digest(self) -> str:
        # Of contents alone: the same work in another form of download is the same attempt.
        digests = sorted(hashlib.sha256(data).digest() for data in self.files.values())
        return hashlib.sha256(b"".join(digests)).hexdigest()[:32]


def store(assignment: Assignment, new: Attempt, notebooks: Notebooks, result: Collected) -> None:
    """Make `new` the student's current attempt, unless it already is or is older."""
    student, digest = new.student, new.digest
    folder, old = assignment.submitted(student), read_identity(assignment, student)
    identity = replace(new.identity, digests=old.digests)
    if is_anonymous(identity) and old.lms_id:
        identity = replace(identity, lms_id=old.lms_id, name=old.name)
    is_new = not folder.is_dir()
    is_same = not is_new and old.digests[-1:] == (digest,)
    old_time = None if is_new else time_in(folder)
    if not is_new and _is_older(new, digest, old, old_time):
        result.unchanged.append(student)
        if not is_same:
            cure = f"to use it anyway, move {folder} away and collect again"
            result.unplaced.append((student, f"is older than the work already collected; {cure}"))
        return

    if is_same:
        identity = replace(identity, notes=old.notes, packed=identity.packed or old.packed)
        is_changed = identity.late != old.late
    else:
        if old == LmsIdentity() and is_new:
            write_identity(assignment, student, identity)  # So that the folder is never anonymous.
        notes, is_changed = _place(assignment, new, notebooks)
        result.notes += [f"{student}: {note}" for note in notes]
        if old_time and not new.time and is_changed:
            result.notes.append(f"{student}: the earlier attempt had a time; the new one has none.")
        digests = (*(seen for seen in old.digests if seen != digest), digest)
        identity = replace(identity, notes=(*identity.notes, *notes), digests=digests)
    if new.time and new.time != time_in(folder):
        write_whole(folder / TIMESTAMP, stamp(new.time))
        is_changed = True
    write_identity(assignment, student, identity)
    (result.new if is_new else result.updated if is_changed else result.unchanged).append(student)


def _is_older(new: Attempt, digest: str, old: LmsIdentity, old_time: datetime | None) -> bool:
    clues: list[tuple[Any, Any]] = [
        (new.time, old_time),
        (new.identity.attachment, old.attachment),
        (new.identity.packed, old.packed),
    ]
    earlier = [now < before for now, before in clues if now and before and now != before]
    return any(earlier) if earlier else digest in old.digests[:-1]


def _place(assignment: Assignment, new: Attempt, notebooks: Notebooks) -> tuple[list[str], bool]:
    """Swap the new files in. Return notes for the instructor, and whether anything changed."""
    folder = assignment.submitted(new.student)
    kept = list(takewhile(Path.exists, (_kept(folder, new.student, n) for n in count(1))))
    earlier = [path for path in (folder, *reversed(kept)) if path.is_dir()]
    lacking, is_sound = notebooks.lacking(new.files, earlier) if earlier else ([], True)
    carried = lacking if is_sound else []
    paths = [*map(PurePosixPath, new.files), *(PurePosixPath("earlier", p.name) for p in carried)]
    contents = [*new.files.values(), *(path.read_bytes() for path in carried)]
    files = dict(zip(distinct(paths), contents, strict=True))
    outcome = "is carried forward" if is_sound else "is not used, as the new one cannot all be read"
    notes = [f"{path.name}, from an earlier attempt, {outcome}." for path in lacking]
    if folder.is_dir() and _holds(folder, files):
        return notes, False

    staging = folder.with_name(f".{folder.name}.partial")
    shutil.rmtree(staging, ignore_errors=True)
    staging.mkdir(parents=True)
    for name, data in (files | ({TIMESTAMP: stamp(new.time)} if new.time else {})).items():
        (staging / name).parent.mkdir(parents=True, exist_ok=True)
        (staging / name).write_bytes(data)
    if folder.is_dir():
        keep = _kept(folder, new.student, len(kept) + 1)
        keep.parent.mkdir(exist_ok=True)
        folder.rename(keep)
    staging.rename(folder)
    return notes, True


def _holds(folder: Path, files: dict[str, bytes]) -> bool:
    present = {
        path.relative_to(folder).as_posix(): path
        for path in folder.rglob("*")
        if path.is_file() and path != folder / TIMESTAMP
    }
    return present.keys() == files.keys() and all(
        present[name].read_bytes() == data for name, data in files.items()
    )


def _kept(folder: Path, student: str, number: int) -> Path:
    # Where students' folders lie side by side, a visible one would be taken for a student.
    attempts = ".attempts" if folder.name == student else "attempts"
    return folder.parent / attempts / f"{folder.name}-{number}"
