"""Reading one student's files, and the zips among them, within limits."""

import io
from collections.abc import Iterable
from dataclasses import dataclass, field
from zipfile import ZipFile

from labutils.lms.downloads import limits
from labutils.lms.downloads.entries import DAMAGE, Entry, Parts, in_zip
from labutils.lms.downloads.litter import is_notebook, is_zip, why_left_out

OTHER_ARCHIVES = (".7z", ".rar", ".tar", ".tgz", ".gz", ".bz2", ".xz")
MOST_MARKERS = 10
_ZIP_START, _ZIP_ENTRY = b"PK\x03\x04", b"PK\x01\x02"


@dataclass(frozen=True)
class File:
    """A file to place."""

    label: str
    parts: Parts
    data: bytes


@dataclass
class Unpacked:
    """One student's files, and (entry, reason) for those not taken."""

    data_files: frozenset[str]
    files: list[File] = field(default_factory=list)
    left_out: list[tuple[str, str]] = field(default_factory=list)
    unplaced: list[tuple[str, str]] = field(default_factory=list)
    size: int = 0
    count: int = 0
    markers: int = 0

    def add(self, entries: Iterable[Entry], depth: int = 0) -> None:
        # Notebooks first, then the smallest: a limit should cost a video, not the work.
        for entry in sorted(entries, key=lambda e: (not is_notebook(e.parts), e.size, e.parts)):
            if reason := why_left_out(entry.parts, self.data_files):
                self.left_out.append((entry.label, reason))
            elif reason := entry.refusal or self._past_limit(entry):
                self._refuse(entry, reason)
            else:
                self._read(entry, depth)

    def _refuse(self, entry: Entry, reason: str) -> None:
        self.unplaced.append((entry.label, reason))
        # With nothing in its place, a notebook would count as not handed in, and get 0.
        if (is_notebook(entry.parts) or is_zip(entry.parts)) and self.markers < MOST_MARKERS:
            self.markers += 1
            parts = tuple(part for part in entry.parts if part != "..")
            self.files.append(File(entry.label, parts, f"Not collected: it {reason}.".encode()))

    def _past_limit(self, entry: Entry) -> str:
        if self.size + entry.size > limits.STUDENT_BYTES:
            return f"is past the limit of {limits.STUDENT_BYTES / limits.MB:g} MB for one student"
        if self.count >= limits.STUDENT_FILES:
            return f"is past the limit of {limits.STUDENT_FILES:,} files for one student"
        return ""

    def _read(self, entry: Entry, depth: int) -> None:
        self.size += entry.size
        self.count += 1
        try:
            file = File(entry.label, entry.parts, entry.read())
        except DAMAGE as error:
            self._refuse(entry, f"cannot be read: {error}")
            return
        name, problem = file.parts[-1].lower(), ""
        # Word and NumPy files are zips too, so content alone does not decide.
        may_be_zip = is_notebook(file.parts) or "." not in name
        if is_zip(file.parts) or (may_be_zip and file.data.startswith(_ZIP_START)):
            problem = self._unzip(file, depth)
            if not problem:
                return
        elif name.endswith(OTHER_ARCHIVES):
            problem = "is an archive but not a zip: unpack it by hand"
        if problem:
            self.unplaced.append((file.label, problem))
        # An archive that stays shut is kept, for the instructor to look at.
        self.files.append(file)

    def _unzip(self, file: File, depth: int) -> str:
        """Add a zip's entries, or return why not."""
        if depth >= limits.ZIP_DEPTH:
            return f"is past the limit of {limits.ZIP_DEPTH} zips inside each other"
        # Counted before parsing, which takes far more memory than the list itself.
        if file.data.count(_ZIP_ENTRY) > limits.ZIP_ENTRIES:
            return f"is past the limit of {limits.ZIP_ENTRIES:,} entries in one zip"
        try:
            archive = ZipFile(io.BytesIO(file.data))
        except DAMAGE:
            return "is a damaged zip, or not a zip"
        folder = (*file.parts[:-1], file.parts[-1].rpartition(".")[0] or file.parts[-1])
        with archive:
            self.add(in_zip(archive, f"{file.label}/", folder), depth + 1)
        return ""
