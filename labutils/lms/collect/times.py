"""When work was handed in: from nbgrader's timestamp.txt, or Moodle's grading worksheet.

A zip's own times are no use. Both systems stamp entries when they pack the download, or at best
with a file's upload time, and in no stated zone.
"""

import re
from contextlib import suppress
from datetime import UTC, datetime, tzinfo
from pathlib import Path
from zoneinfo import ZoneInfo

from dateutil import parser, tz

from labutils.errors import LabError
from labutils.lms.collect.litter import TIMESTAMP
from labutils.lms.sheets import moodle
from labutils.lms.sheets.reading import recognise

_STAMP = re.compile(r"(\d{4}-\d\d-\d\d[ T][\d:.]{5,15}) ?(?:(Z|[+-][\d:]+)|([A-Za-z][\w/]*))?")


def stamp(time: datetime) -> bytes:
    return f"{time.astimezone(UTC):%Y-%m-%d %H:%M:%S.%f} UTC".encode()


def parse_stamp(data: bytes) -> datetime | None:
    """Read a timestamp.txt. As in nbgrader, a time with no zone is in UTC."""
    match = _STAMP.fullmatch(data.decode("utf-8-sig", errors="replace").strip())
    with suppress(ValueError, OverflowError, OSError):
        if match and (zone := tz.gettz(match[3] or "UTC")):
            time = datetime.fromisoformat(match[1] + (match[2] or ""))
            return time.replace(tzinfo=time.tzinfo or zone).astimezone(UTC)
    return None


def time_in(folder: Path) -> datetime | None:
    path = folder / TIMESTAMP
    return parse_stamp(path.read_bytes()) if path.is_file() else None


def worksheet_times(path: Path, zone: str | None, notes: list[str]) -> dict[str, datetime]:
    """Return each Moodle participant's time of submission."""
    system, table, header = recognise(path)
    if system is not moodle:
        raise LabError(f"{path.name} holds no times: --times takes Moodle's grading worksheet.")
    local = _zone(zone)
    rows = moodle.participants(table, header)
    column = moodle.time_column(table, header, list(rows.values()))
    times = {}
    for lms_id, row in rows.items():
        if row[column] not in ("", "-"):
            where = f'{path.name}, line {row.line}: "{row[column]}"'
            time = _parse(row[column], where).replace(tzinfo=local)
            if time.utcoffset() != time.replace(fold=1).utcoffset():
                notes.append(f"{where} is as the clocks changed; took it to be before they did.")
            times[lms_id] = time.astimezone(UTC)
    return times


def _zone(name: str | None) -> tzinfo:
    try:
        return ZoneInfo(name or "")
    except (KeyError, ValueError, OSError):
        problem = f'"{name}" is not a time zone' if name else "Moodle's times name no zone"
        raise LabError(
            f"{problem}. Give the one in the Moodle profile of whoever downloaded the worksheet, "
            "such as --zone Europe/London."
        ) from None


def _parse(text: str, where: str) -> datetime:
    """Return a time only if it reads the same whatever is assumed of it."""
    cure = "Set your Moodle language to English, download the worksheet again and do not re-save it"
    is_iso = bool(re.match(r"\d{4}\D", text))
    try:
        first = parser.parse(text, default=datetime(2000, 1, 1, 0))
        second = parser.parse(text, default=datetime(2004, 3, 2, 1), dayfirst=not is_iso)
    except (ValueError, OverflowError):
        raise LabError(f"{where} is not a date and time in English. {cure}.") from None
    if first != second or first.tzinfo:
        raise LabError(f"{where} can be read as more than one time. {cure}.")
    return first
