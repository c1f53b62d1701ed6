"""No LMS: a folder that holds one folder or zip for each student, named after them."""

import re
from collections import defaultdict

from labutils.errors import LabError
from labutils.grading.store.lms_identity import LmsIdentity
from labutils.lms.downloads.entries import Parts
from labutils.lms.downloads.litter import KIT_FOLDERS, is_notebook, is_zip, why_left_out
from labutils.lms.downloads.unpack import OTHER_ARCHIVES
from labutils.lms.people import name_key
from labutils.lms.system import Claim, Listing, System

_DAY = r"(?:19|20)\d\d[-_.]?[01]\d[-_.]?[0-3]\d|\d\d?[-_. ][^\W_]{1,9}[-_., ]+(?:19|20)\d\d"
_MONTH_FIRST = r"[a-z]{3,9}\.? \d\d?,? (?:19|20)\d\d"
_TIME = r"[-_ T,]+(?:at )?\d\d?[-_.:h]?\d\d(?:[-_.:]?\d\d)?(?: ?[ap]m)?"
MOMENT = re.compile(rf"(?<!\d)(?:{_DAY}|{_MONTH_FIRST}){_TIME}(?!\d)", re.IGNORECASE)
# What tells one attempt from another by the same student.
ATTEMPT = re.compile(
    r"(?<![^\W_])(?:attempt|version|v|try|resubmission|resubmitted)[-_ ]?\d{0,2}(?![^\W_])"
    r"| ?\(\d\)$|(?:19|20)\d\d-[01]\d-[0-3]\d",
    re.IGNORECASE,
)
CURE = (
    "Give a download from Canvas, Moodle, Blackboard or Brightspace, or a folder that holds one "
    "folder or zip for each student, named after them."
)


class Folder(System):
    def claims(self, listing: Listing) -> dict[str, Claim]:
        claims = {}
        for name in listing.names:
            file = name if is_zip((name,)) else ""
            claims[name] = Claim(LmsIdentity(name=name[: -len(".zip")] if file else name), file)
        return claims


def owners(level: list[Parts]) -> set[str]:
    """Return the folders and zips at the top of `level`."""
    tops = {parts[0] for parts in level if len(parts) > 1 or is_zip(parts)}
    return {top for top in tops if not why_left_out((top,)) and top not in (*KIT_FOLDERS, "..")}


def check_are_students(level: list[Parts]) -> None:
    """Refuse a download in which the folders and zips are something other than students."""
    names = owners(level)
    work = [parts for parts in level if _may_be_work(parts)]
    loose = [parts for parts in work if len(parts) == 1 and is_notebook(parts)]
    with_work = {parts[0] for parts in work} & names
    if len(with_work) <= len(loose):
        raise LabError(f"Found no student's work in folders or zips of their own. {CURE}")
    if 2 * len(timed := sorted(filter(MOMENT.search, names))) > len(names):
        raise LabError(f"{timed[0]} is named like an attempt in an LMS that is not known. {CURE}")
    alike = defaultdict(list)
    for name in sorted(names):
        stem = name[: -len(".zip")] if is_zip((name,)) else name
        plain = ATTEMPT.sub("", MOMENT.sub("", stem))
        alike[name_key(plain)].append((name, plain != stem))
    for group in alike.values():
        if len(group) > 1 and any(is_marked for _, is_marked in group):
            raise LabError(
                f"{group[0][0]} and {group[1][0]} look like two attempts by one student. Put them "
                "in one folder named after the student, or rename them if they are two people's."
            )


def _may_be_work(parts: Parts) -> bool:
    others = (".pdf", ".py", ".html", *OTHER_ARCHIVES)
    return is_notebook(parts) or is_zip(parts) or parts[-1].lower().endswith(others)
