"""Reading times. One with a zone comes back in UTC and without it, as the gradebook keeps it.

nbgrader's own reader takes +0100 for 100 seconds, and dateutil's takes UTC-5 for +05:00.
"""

import re
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from functools import cache
from pathlib import Path
from zoneinfo import ZoneInfo, available_timezones

from dateutil import parser

from labutils.errors import LabError
from labutils.files import TIMESTAMP

LONGEST_TIMESTAMP = 200
_EXAMPLE = "Write it like 2027-03-01 17:00 +01:00, or 2027-03-01 17:00 Europe/Paris."
_TIME = re.compile(
    r"(?P<clock>\d{4}-\d\d?-\d\d?(?:T|\s+)\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?:\s*[AP]M\b)?)"
    r"\s*(?P<zone>[A-Z+-]\S*)?",
    re.IGNORECASE | re.ASCII,
)
_OFFSET = re.compile(r"(?:UTC|GMT)?([+-])(0?\d|1[0-4])(?::?([0-5]\d))?", re.IGNORECASE)


def read_timestamp(folder: Path, exchange_zone: str = "UTC") -> datetime | None:
    """Return when the work in `folder` was handed in, or None if it has no timestamp.txt.

    `exchange_zone` is c.Exchange.timezone, which says what a name such as CST stands for.
    """
    path = folder / TIMESTAMP
    if not path.is_file():
        return None
    with path.open("rb") as file:
        return parse_timestamp(file.read(LONGEST_TIMESTAMP), TIMESTAMP, exchange_zone)


def parse_timestamp(data: bytes, where: str, exchange_zone: str = "UTC") -> datetime:
    """Read a timestamp.txt. As in nbgrader, a time with no zone is in UTC."""
    return parse_time(data.decode("utf-8-sig", errors="replace"), where, "UTC", exchange_zone)


def format_timestamp(time: datetime) -> bytes:
    return f"{time:%Y-%m-%d %H:%M:%S.%f} UTC".encode()


def parse_time(text: str, where: str, default_zone: str = "", home_zone: str = "UTC") -> datetime:
    """Read year-month-day, a time and a zone. `where` names the text in an error."""
    where = f'{where}: "{text.strip()}"'
    match = _TIME.fullmatch(text.strip().replace("−", "-"))
    if not match:
        raise LabError(f"{where} is not a date, year first, and a time. {_EXAMPLE}")
    if not (name := match["zone"] or default_zone):
        raise LabError(f"{where} has no time zone. {_EXAMPLE}")
    try:
        clock = parser.parse(match["clock"])
        if clock.month != int(match["clock"].split("-")[1]):
            raise ValueError("there is no such month")  # dateutil would take it for the day.
        offsets = _offsets(clock, name, home_zone)
        if len(offsets) == 1:
            return clock - offsets.pop()
    except (ValueError, OverflowError):
        raise LabError(f"{where} is not a real date and time. {_EXAMPLE}") from None
    cause = "can be more than one time" if offsets else "has an unknown time zone"
    raise LabError(f"{where} {cause}. Give its offset from UTC, like +01:00.")


def parse_clock(text: str, where: str, cure: str) -> datetime:
    """Read an LMS's date and time in English, if it reads the same whatever is assumed of it."""
    is_year_first = bool(re.match(r"\d{4}\D", text))
    try:
        first = parser.parse(text, default=datetime(2000, 1, 1, 0))
        second = parser.parse(text, default=datetime(2004, 3, 2, 1), dayfirst=not is_year_first)
    except (ValueError, OverflowError):
        raise LabError(f'{where}: "{text}" is not a date and time in English. {cure}') from None
    if first != second or first.tzinfo:
        raise LabError(f'{where}: "{text}" can be read as more than one time. {cure}')
    return first


def in_utc(clock: datetime, zone: tzinfo) -> list[datetime]:
    """Return what a reading of the clock can mean, earliest first: two as the clocks change."""
    times = {clock.replace(tzinfo=zone, fold=fold).astimezone(UTC) for fold in (0, 1)}
    return sorted(time.replace(tzinfo=None) for time in times)


def find_zone(name: str) -> tzinfo | None:
    """Return the zone for UTC, an offset, or a place such as Europe/London."""
    if name.upper() in ("Z", "UTC", "GMT"):
        return UTC
    if match := _OFFSET.fullmatch(name):
        offset = timedelta(hours=int(match[2]), minutes=int(match[3] or 0))
        return timezone(-offset if match[1] == "-" else offset)
    return _places().get(name.casefold())


def _offsets(clock: datetime, name: str, home_zone: str) -> set[timedelta]:
    if zone := find_zone(name):
        return {clock - time for time in in_utc(clock, zone)}
    # nbgrader's exchange writes abbreviations. One will do if all who use it agree on it.
    for zones in ([find_zone(home_zone) or UTC], _places().values()):
        local = [clock.replace(tzinfo=zone, fold=fold) for zone in zones for fold in (0, 1)]
        if found := {t.utcoffset() or timedelta() for t in local if t.tzname() == name.upper()}:
            return found
    return set()


@cache
def _places() -> dict[str, tzinfo]:
    # The database also has a few abbreviations as zones, such as a CET that keeps summer time.
    return {name.casefold(): ZoneInfo(name) for name in available_timezones() if "/" in name}
