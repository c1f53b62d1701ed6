"""Telling from the names in a download which files are whose."""

import re
from collections import defaultdict
from collections.abc import Container
from dataclasses import dataclass, field, replace

from labutils.errors import LabError
from labutils.grading.store.lms_identity import LmsIdentity
from labutils.lms.collect.entries import Entry, Parts
from labutils.lms.collect.litter import KIT_FOLDERS, is_notebook, is_zip, why_left_out
from labutils.lms.collect.result import Collected

# Canvas writes names in lower case, so "LATE" is never part of one.
CANVAS = re.compile(
    r"(?:(?P<name>[^A-Z\s.]*?)_)??(?P<late>LATE_)?(?P<id>[1-9]\d*|anon_[A-Za-z\d]{5})_"
    r"(?:(?P<attachment>[1-9]\d{0,30})_|(?=(?:text|link)\.html$))(?P<file>.+)"
)
MOODLE = re.compile(r"(?P<name>.*?)_(?P<id>\d+)_assignsubmission_[a-z\d]+_?(?P<file>.*)")
PAPERWORK = (".csv", ".xlsx", ".xls", ".ods", ".md")


@dataclass
class Submission:
    """One student's entries, by Canvas attachment id (0 elsewhere), with paths of their own."""

    identity: LmsIdentity
    uploads: dict[int, list[Entry]] = field(default_factory=lambda: defaultdict(list))


def lms_name(name: str) -> re.Match[str] | None:
    return MOODLE.fullmatch(name) or CANVAS.fullmatch(name)


def sort_out(entries: list[Entry], known: Container[str], result: Collected) -> list[Submission]:
    """Share a download's entries among students. `known` holds folder names collected before."""
    useful = [entry for entry in entries if not why_left_out(entry.parts) and not entry.refusal]
    level = [entry.parts for entry in useful]
    wrapper: Parts = ()
    while not (is_lms := _is_lms(level)) and (folder := _wrapper(level, known)):
        wrapper += (folder,)
        level = [parts[1:] for parts in level if parts[0] == folder and parts[1:]]
    if wrapper and not is_lms:
        result.notes.append(f"Took each folder or zip in {'/'.join(wrapper)}/ to be one student's.")

    submissions: dict[tuple[str, str], Submission] = {}
    for entry in entries:
        parts = entry.parts[len(wrapper) :] if entry.parts[: len(wrapper)] == wrapper else ()
        claim = parts and (_from_lms(parts) if is_lms else _from_folder(parts))
        if claim:
            identity, own = claim
            key = (identity.system, identity.lms_id or identity.name)
            submission = submissions.setdefault(key, Submission(identity))
            submission.uploads[identity.attachment].append(replace(entry, parts=own))
            # Two downloads may have been unzipped together: the newest attachment speaks for both.
            if identity.attachment > submission.identity.attachment:
                submission.identity = identity
        elif reason := why_left_out(entry.parts):
            result.left_out.append((entry.label, reason))
        elif entry.parts[-1].lower().endswith(PAPERWORK):
            result.left_out.append((entry.label, "not a submission"))
        else:
            reason = "is not named as the LMS names work" if is_lms else "is in no student's folder"
            result.unplaced.append((entry.label, entry.refusal or reason))
    return list(submissions.values())


def _from_lms(parts: Parts) -> tuple[LmsIdentity, Parts] | None:
    match = None if parts[0].startswith("._") else lms_name(parts[0])
    if not match:
        return None
    own = tuple(filter(None, (match["file"], *parts[1:]))) or parts
    if match.re is MOODLE:
        return LmsIdentity("moodle", match["id"], match["name"]), own
    late, attachment = bool(match["late"]), int(match["attachment"] or 0)
    return LmsIdentity("canvas", match["id"], match["name"] or "", late, attachment=attachment), own


def _from_folder(parts: Parts) -> tuple[LmsIdentity, Parts] | None:
    if why_left_out(parts[:1]) or parts[0] in (*KIT_FOLDERS, ".."):
        return None
    if len(parts) > 1:
        return LmsIdentity(name=parts[0]), parts[1:]
    return (LmsIdentity(name=parts[0][: -len(".zip")]), parts) if is_zip(parts) else None


def _owners(level: list[Parts]) -> set[str]:
    """Return the folders and zips at the top of `level`."""
    return {parts[0] for parts in level if _from_folder(parts)}


def _is_lms(level: list[Parts]) -> bool:
    matches = {name: match for name in {parts[0] for parts in level} if (match := lms_name(name))}
    people = {(match["name"], match["id"]) for match in matches.values()}
    # ann_2026_1_lab.zip and bob_2026_1_lab.zip are not both Canvas's user 2026.
    are_ids = 2 * len({lms_id for _, lms_id in people}) > len(people)
    return are_ids and len(matches) >= len(_owners(level) - matches.keys())


def _wrapper(level: list[Parts], known: Container[str], depth: int = 8) -> str:
    """Return the one folder at this level if it holds the class, not one student's work."""
    owners = _owners(level)
    if len(owners) != 1 or (folder := owners.pop()) in known:
        return ""
    inside = [parts[1:] for parts in level if parts[0] == folder and parts[1:]]
    if _is_lms(inside):
        return folder
    students = _owners([parts for parts in inside if is_notebook(parts) or is_zip(parts)])
    has_own_work = any(len(parts) == 1 and is_notebook(parts) for parts in inside)
    if len(students) > 1 and has_own_work:
        raise LabError(
            f"{folder}/ holds both notebooks and folders of them, so it may be one student's work "
            "or a class's. For a class, collect that folder itself; for one student, zip it as "
            f"{folder}.zip and collect the folder that holds the zip."
        )
    if len(students) > 1:
        return folder
    return folder if depth and not has_own_work and _wrapper(inside, known, depth - 1) else ""
