"""Telling from the names in a download which files are whose."""

from collections.abc import Collection, Container
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime

from labutils.errors import LabError
from labutils.grading.store.lms_identity import LmsIdentity
from labutils.lms import folder
from labutils.lms.canvas import best_upload
from labutils.lms.downloads.entries import DAMAGE, Entry, Parts
from labutils.lms.downloads.litter import is_notebook, is_zip, why_left_out
from labutils.lms.downloads.result import Collected
from labutils.lms.system import Claim, Listing
from labutils.lms.systems import SYSTEMS, lms_claims
from labutils.times import parse_clock

PAPERWORK = (".csv", ".xlsx", ".xls", ".ods", ".md", "index.html")
LONGEST_RECEIPT = 10**6


@dataclass
class HandIn:
    """One student's entries, with paths of their own, by the time of each attempt."""

    identity: LmsIdentity
    attempts: dict[datetime | None, list[Entry]] = field(default_factory=dict)

    def add(self, claim: Claim, entries: list[Entry]) -> None:
        """Take the entries under one name at the top of the download."""
        # Two downloads may have been unzipped together: the newest attachment speaks for both.
        newest = max(self.identity, claim.identity, key=lambda identity: identity.attachment)
        upload = best_upload([self.identity.upload, claim.identity.upload])
        self.identity = replace(newest, upload=upload)
        cure = "Set your language in the LMS to English, and download again."
        clock = parse_clock(claim.when, entries[0].label, cure) if claim.when else None
        taken, file = self.attempts.setdefault(clock, []), claim.file
        if claim.identity.attachment and any(other.parts[0] == file for other in taken):
            file = f"{claim.identity.attachment}-{file}"
        for entry in [] if claim.is_receipt else entries:
            own = tuple(filter(None, (file, *entry.parts[1:]))) or entry.parts
            taken.append(replace(entry, parts=own))


def sort_out(
    entries: list[Entry], known: Container[str], groups: Collection[str], result: Collected
) -> list[HandIn]:
    """Share a download's entries among students. `known` holds folder names collected before."""
    level = [entry.parts for entry in entries if not why_left_out(entry.parts)]
    wrapper: Parts = ()
    while not (is_lms := _is_lms(level)) and (name := _wrapper(level, known)):
        wrapper += (name,)
        level = _inside(level, name)
    if is_lms:
        files = {entry.parts: entry for entry in entries}
        names = {parts[0] for parts in level}
        claims = lms_claims(Listing(names, lambda name: _read(files.get((*wrapper, name))), groups))
    else:
        folder.check_are_students(level)
        claims = SYSTEMS["folder"].claims(Listing(folder.owners(level)))
        if wrapper:
            where = "/".join(wrapper)
            result.notes.append(f"Took each folder or zip in {where}/ to be one student's.")

    claimed: dict[str, list[Entry]] = {}
    for entry in entries:
        parts = entry.parts[len(wrapper) :] if entry.parts[: len(wrapper)] == wrapper else ()
        if parts and parts[0] in claims:
            claimed.setdefault(parts[0], []).append(replace(entry, parts=parts))
            if claims[parts[0]].is_receipt:
                result.left_out.append((entry.label, "the LMS's receipt"))
        elif reason := why_left_out(entry.parts):
            result.left_out.append((entry.label, reason))
        elif entry.parts[-1].lower().endswith(PAPERWORK):
            result.left_out.append((entry.label, "not a submission"))
        else:
            reason = "is not named as the LMS names work" if is_lms else "is in no student's folder"
            result.unplaced.append((entry.label, entry.refusal or reason))
    hand_ins: dict[str, HandIn] = {}
    for name, own in claimed.items():
        who = claims[name].identity
        hand_ins.setdefault(who.lms_id or who.name, HandIn(who)).add(claims[name], own)
    return list(hand_ins.values())


def _read(entry: Entry | None) -> bytes:
    with suppress(*DAMAGE):
        if entry and not entry.refusal and entry.size < LONGEST_RECEIPT:
            return entry.read()
    return b""


def _inside(level: list[Parts], name: str) -> list[Parts]:
    return [parts[1:] for parts in level if parts[0] == name and parts[1:]]


def _is_lms(level: list[Parts]) -> bool:
    claims = lms_claims(Listing({parts[0] for parts in level}))
    people = {(claim.identity.name, claim.identity.lms_id) for claim in claims.values()}
    # ann_2026_1_lab.zip and bob_2026_1_lab.zip are not both Canvas's user 2026.
    are_ids = 2 * len({lms_id for _, lms_id in people}) > len(people)
    return are_ids and len(claims) >= len(folder.owners(level) - claims.keys())


def _wrapper(level: list[Parts], known: Container[str], depth: int = 8) -> str:
    """Return the one folder at this level if it holds the class, not one student's work."""
    owners = folder.owners(level)
    if len(owners) != 1 or (name := owners.pop()) in known:
        return ""
    inside = _inside(level, name)
    if _is_lms(inside):
        return name
    students = folder.owners([parts for parts in inside if is_notebook(parts) or is_zip(parts)])
    has_own_work = any(len(parts) == 1 and is_notebook(parts) for parts in inside)
    if len(students) > 1 and has_own_work:
        raise LabError(
            f"{name}/ holds both notebooks and folders of them, so it may be one student's work "
            "or a class's. For a class, collect that folder itself; for one student, zip it as "
            f"{name}.zip and collect the folder that holds the zip."
        )
    if len(students) > 1:
        return name
    return name if depth and not has_own_work and _wrapper(inside, known, depth - 1) else ""
