"""Putting a student's files in submitted/ without ever losing an earlier attempt.

An attempt is written beside its folder and swapped in by renaming, and its digest is recorded last,
so collecting again finishes whatever a killed run began.
"""

import hashlib
import shutil
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import count, takewhile
from pathlib import Path, PurePosixPath
from typing import Any

from labutils.assignment import Assignment
from labutils.errors import LabError
from labutils.files import TIMESTAMP, Files, write_whole
from labutils.grading.store.lms_identity import LmsIdentity, read_identity, write_identity
from labutils.lms.canvas import is_anonymous
from labutils.lms.downloads.carrying import Carrier
from labutils.lms.downloads.names import distinct
from labutils.lms.downloads.result import Collected
from labutils.times import parse_timestamp


@dataclass(frozen=True)
class Attempt:
    """What one student handed in at one time. `stamp` is for its timestamp.txt."""

    student: str
    identity: LmsIdentity
    files: Files
    stamp: bytes | None

    @property
    def digest(self) -> str:
        # Of contents alone: the same work in another form of download is the same attempt.
        digests = sorted(hashlib.sha256(data).digest() for data in self.files.values())
        return hashlib.sha256(b"".join(digests)).hexdigest()[:32]


def store(
    assignment: Assignment, new: Attempt, carrier: Carrier, result: Collected, is_last: bool
) -> bool:
    """Make `new` the current attempt, unless it already is or is older. Tell if anything changed.

    `is_last` is false where the download has a later attempt by the same student.
    """
    student, digest = new.student, new.digest
    folder, old = assignment.submitted(student), read_identity(assignment, student)
    identity = replace(new.identity, digests=old.digests)
    if is_anonymous(identity) and old.lms_id:
        identity = replace(identity, lms_id=old.lms_id, name=old.name, upload=old.upload)
    is_new = not folder.is_dir()
    is_same = not is_new and old.digests[-1:] == (digest,)
    old_stamp = (folder / TIMESTAMP).read_bytes() if (folder / TIMESTAMP).is_file() else None
    if not is_new and _is_older(new, digest, old, _time(old_stamp)):
        if not is_same and (is_last or digest not in old.digests):
            cure = f"to use it anyway, move {folder} away and collect again"
            result.unplaced.append((student, f"is older than the work already collected; {cure}"))
        return False

    if is_same:
        identity = replace(identity, notes=old.notes, packed=identity.packed or old.packed)
        if not identity.clock:  # Collected without the worksheet this time.
            identity = replace(identity, clock=old.clock, due=old.due, draft=old.draft)
        is_changed = any(getattr(identity, x) != getattr(old, x) for x in ("late", "due", "draft"))
    else:
        if old == LmsIdentity() and is_new:
            write_identity(assignment, student, identity)  # So that the folder is never anonymous.
        notes, is_changed = _place(assignment, new, carrier)
        result.notes += [f"{student}: {note}" for note in notes if is_last]
        if old_stamp and not new.stamp and is_changed:
            result.notes.append(f"{student}: the earlier attempt had a time; the new one has none.")
        digests = (*(seen for seen in old.digests if seen != digest), digest)
        identity = replace(identity, notes=(*identity.notes, *notes), digests=digests)
    is_mended = is_same and _time(old_stamp) and not _time(new.stamp)
    if new.stamp and new.stamp != old_stamp and not is_mended:
        write_whole(folder / TIMESTAMP, new.stamp)
        is_changed = True
    write_identity(assignment, student, identity)
    return is_changed


def _time(stamp: bytes | None) -> datetime | None:
    with suppress(LabError):
        return parse_timestamp(stamp or b"", TIMESTAMP)
    return None


def _is_older(new: Attempt, digest: str, old: LmsIdentity, old_time: datetime | None) -> bool:
    if new.identity.clock and old.clock:
        # Not by the timestamps, which differ if only --zone has been put right.
        if new.identity.clock != old.clock:
            return new.identity.clock < old.clock
        old_time = None
    clues: list[tuple[Any, Any]] = [
        (_time(new.stamp), old_time),
        (new.identity.attachment, old.attachment),
        (new.identity.packed, old.packed),
    ]
    earlier = [now < before for now, before in clues if now and before and now != before]
    return any(earlier) if earlier else digest in old.digests[:-1]


def _place(assignment: Assignment, new: Attempt, carrier: Carrier) -> tuple[list[str], bool]:
    """Swap the new files in. Return notes for the instructor, and whether anything changed."""
    folder = assignment.submitted(new.student)
    kept = list(takewhile(Path.exists, (_kept(folder, new.student, n) for n in count(1))))
    files, notes = new.files, []
    if earlier := [path for path in (*kept, folder) if path.is_dir()]:
        carried = carrier.carry(new.files, earlier)
        paths = distinct([*map(PurePosixPath, (*files, *carried.files))])
        files = dict(zip(paths, [*files.values(), *carried.files.values()], strict=True))
        notes = carried.notes
    if folder.is_dir() and _holds(folder, files):
        return notes, False

    staging = folder.with_name(f".{folder.name}.partial")
    shutil.rmtree(staging, ignore_errors=True)
    staging.mkdir(parents=True)
    for name, data in (files | ({TIMESTAMP: new.stamp} if new.stamp else {})).items():
        (staging / name).parent.mkdir(parents=True, exist_ok=True)
        (staging / name).write_bytes(data)
    if folder.is_dir():
        keep = _kept(folder, new.student, len(kept) + 1)
        keep.parent.mkdir(exist_ok=True)
        folder.rename(keep)
    staging.rename(folder)
    return notes, True


def _holds(folder: Path, files: Files) -> bool:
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
