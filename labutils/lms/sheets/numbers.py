"""Numbers as an LMS or a spreadsheet writes them."""

import re
from decimal import ROUND_HALF_UP, Decimal

from labutils.errors import LabError
from labutils.lms.sheets.table import Row, Table

_NUMBER = re.compile(
    r"(?P<whole>\d{1,9}|\d{1,3}(?:[.,'\s]\d{3}){1,2})"
    r"(?:(?P<mark>[.,])(?P<part>\d{1,15}))?(?P<power>[Ee]\+?0?\d)?"
)


def number(cell: str) -> Decimal | None:
    match = _NUMBER.fullmatch(cell)
    if match is None:
        return None
    whole = re.sub(r"\D", "", match["whole"])
    return Decimal(f"{whole}.{match['part'] or 0}{match['power'] or ''}")


def maximum_in(table: Table, row: Row, text: str) -> Decimal:
    """Return the points that some text in a row says are possible."""
    value, where = number(text), f'{table.name}, line {row.line}: "{text}"'
    if not value:
        raise LabError(
            f"{where} is no maximum to scale marks to. "
            "Have the LMS mark the assignment out of some points, and export again."
        )
    if re.fullmatch(r"[1-9][.,]\d{3}", text):
        raise LabError(f"{where} may or may not be in thousands. Write it with two decimals.")
    return value


def decimal_mark(cells: list[str]) -> str:
    """Return the first mark used in `cells`, or a point if they are all whole numbers."""
    matches = filter(None, map(_NUMBER.fullmatch, cells))
    return next((match["mark"] for match in matches if match["mark"]), ".")


def scaled(score: float, out_of: float, maximum: Decimal) -> Decimal:
    """Return a score out of the sheet's maximum, to two places or as many as the maximum has."""
    places = min(max(2, -int(maximum.as_tuple().exponent)), 5)
    value = Decimal(str(score)) * maximum / Decimal(str(out_of))
    return value.quantize(Decimal(10) ** -places, ROUND_HALF_UP)


def plain_id(cell: str) -> str:
    """Undo what spreadsheets do to an id: 0012, 12 and 12.0 are the same, as are 1234 and 1,234."""
    match = re.fullmatch(r"'?(\d{1,3}(?:[.,'\s]\d{3})+|\d+)(?:[.,]0{1,2})?", cell)
    return re.sub(r"\D", "", match[1]).lstrip("0") if match else cell.casefold()
