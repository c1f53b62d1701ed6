"""Hand in: zip the saved notebooks, and say what marking will find in that zip."""

import os
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from datetime import datetime
from importlib import metadata
from pathlib import Path

from labkit import location, mode
from labkit.notebook.copies import Copy, StudentFolder, is_solutions, named_for
from labkit.notebook.files import MB
from labkit.notebook.outline import Outline, Role
from labkit.notebook.release import Release, release_of, releases
from labkit.packing import files_to_pack, write_zip
from labkit.rehearsal import Rehearsal, rehearse


def prepare(notebook: str | None = None, seconds: float | None = None) -> None:
    """From a cell of `notebook`: check and pack its assignment, unless a program is running it."""
    # The fresh run is in grading mode, so this also stops it from starting another.
    if mode.grading() or mode.still() or os.environ.get("NBGRADER_EXECUTION"):
        return
    release = release_of(Path(notebook).stem) if notebook else None
    if release and notebook != (last := release.outlines[-1].filename):
        print(f"Save this notebook. You hand it in with the others, at the end of {last}.")
    else:
        hand_in(release.assignment if release else None, seconds)


def hand_in(assignment: str | None = None, seconds: float | None = None) -> list[bool]:
    """Pack one assignment, or each that has a notebook here. Say of each zip if all is right."""
    if location.course_folder():
        print("This is a master, so nothing is packed. `reglab start` opens a student's copy.")
        return []
    if not releases():
        print("Nothing was checked or packed. Use the labkit folder that came with the notebooks.")
        return []
    if assignment not in (None, *releases()):
        print(f"There is no assignment {assignment} here. Choose from: {', '.join(releases())}.")
        return []
    folder = StudentFolder.at_home(Path.cwd())
    damaged = {named_for(name, folder.outlines) for name in folder.damaged}
    present = [
        release
        for release in releases().values()
        if assignment in (None, release.assignment)
        and any(folder.copies(o.name) or o.name in damaged for o in release.outlines)
    ]
    if not present:
        print("Nothing to pack. Run this in the folder that holds your notebooks.")
    return [done for release in present if (done := _pack(folder, release, seconds)) is not None]


def _pack(folder: StudentFolder, release: Release, seconds: float | None) -> bool | None:
    # An earlier week's notebook goes too, since this week's loads the student's functions from it.
    notebooks = {name for outline in release.outlines for name in (outline.name, *outline.reuses)}
    names, too_large = files_to_pack(folder, notebooks, release)
    archive = folder.root / f"{release.assignment}-hand-in.zip"
    try:
        write_zip(archive, folder.root, names)
    except OSError as error:
        print(f"Cannot write {archive}: {error.strerror}. Close it if it is open, and try again.")
        return None
    hazards = [*(f"{name} is too large to pack." for name in too_large), *_hazards(folder, release)]
    is_all_right, found = not hazards, 0
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        _unpack_as_marking_will(archive, folder.root, release, Path(scratch))
        for outline in release.outlines:
            found += any(not copy.alignment.guest for copy in folder.copies(outline.name))
            is_all_right &= _report(folder, outline, Path(scratch), release, seconds)
    for line in [*hazards, *_versions(release)]:
        print(line)
    print(
        f"Packed {found} of {len(release.outlines)} notebooks, in these files: {', '.join(names)}"
    )
    print(f"Upload this file: {archive}")
    print("It holds them as last SAVED. If you have typed since, save and run this again.")
    if not is_all_right:
        print("You can hand it in as it is, or mend what is listed, save, and run this again.")
    return is_all_right


def _unpack_as_marking_will(archive: Path, home: Path, release: Release, scratch: Path) -> None:
    """A file that was not packed must be missed here, and not first in marking."""
    with zipfile.ZipFile(archive) as packed:
        packed.extractall(scratch)
    # The published solutions stand in for the functions that marking lends.
    solutions = [p.relative_to(home) for p in home.glob("*/*.ipynb") if is_solutions(p.parent.name)]
    for name in (*map(Path, release.given), *solutions):
        if (home / name).is_file():
            (scratch / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(home / name, scratch / name)


def _report(
    folder: StudentFolder, outline: Outline, scratch: Path, release: Release, seconds: float | None
) -> bool:
    """Say how one notebook stands, and return whether all is right with it."""
    copies = folder.copies(outline.name)
    problems = [
        f"{name} CANNOT BE READ: it {why}. Open it and save it again, or restore a backup."
        for name, why in folder.damage(outline.name).items()
    ]
    if all(copy.alignment.guest for copy in copies) and not problems:
        problems.append(f"NOT FOUND, so not packed. Save it in {folder.root}.")
    title = outline.filename
    if copies:
        rehearsal = rehearse(scratch, copies, release, seconds or 2 * release.cell_seconds)
        title = _title(folder, outline, rehearsal.name)
        problems += [*_failures(rehearsal), *_unanswered(outline, copies)]
    print(title)
    for line in problems or ["Every check passes, and every written question has an answer."]:
        print("  - " + line.replace("\n", "\n    "))
    print(flush=True)
    return not problems


def _title(folder: StudentFolder, outline: Outline, name: str) -> str:
    saved = datetime.fromtimestamp((folder.root / name).stat().st_mtime)
    title = f"{name}, as saved on {saved:%d %b at %H:%M}"
    if name != outline.filename:
        title = f"{outline.filename}, from {title}"
    if others := [copy.name for copy in folder.work(outline.name) if copy.name != name]:
        title += (
            f"\n  This copy's code counts: it does no worse than {', '.join(others)}."
            "\n  The marker sees the written answers of them all."
        )
    return title


def _failures(rehearsal: Rehearsal) -> Iterator[str]:
    if blank := [name for name, state, _ in rehearsal.findings if state == "not attempted"]:
        yield f"Not attempted: {', '.join(blank)}"
    for _, state, text in rehearsal.findings:
        if state == "waiting":
            yield text.splitlines()[0]
        elif state in ("wrong", "slow"):
            yield text
    if any(state == "waiting" for _, state, _ in rehearsal.findings):
        yield (
            "Marking will try a waiting answer with a right version of what it waits for. It may "
            "have faults of its own, which you will see once you mend that."
        )
    yield from rehearsal.remarks


def _unanswered(outline: Outline, copies: list[Copy]) -> Iterator[str]:
    for index in outline.indices(Role.MANUAL):
        cell = outline.cells[index]
        if cell.is_solution and not any(copy.alignment.is_attempted(index) for copy in copies):
            what = "Not attempted" if cell.cell_type == "code" else "Written question not answered"
            yield f"{what}: {cell.grade_id.replace('_', ' ')}"


def _hazards(folder: StudentFolder, release: Release) -> Iterator[str]:
    for name, checksum in release.given.items():
        path = folder.root / name
        if path.is_file() and zlib.crc32(path.read_bytes()) != checksum:
            yield f"You have changed {name}, and marking uses the original. Move your changes."
    for name in dict.fromkeys(copy.name for copy in folder.copies()):
        if (folder.root / name).stat().st_size > release.notebook_mb * MB:
            yield f"{name} is over {release.notebook_mb} MB. Clear its outputs, and save it."


def _versions(release: Release) -> Iterator[str]:
    """Code that works with one version of a library can fail with the next."""
    for library, theirs in release.libraries.items():
        ours = next((found.version for found in metadata.distributions(name=library)), theirs)
        if ours.split(".")[:2] != theirs.split(".")[:2]:
            yield (
                f"You have {library} {ours}, and marking has {theirs}. To be sure of these "
                "checks, run `pip install -r requirements.txt`, and hand in again."
            )
