"""Dates as spreadsheets write them, respelled as RFC 3339."""

import re
from collections.abc import Iterable
from datetime import datetime, timedelta

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_CLOCK = (
    r"(?:,?[ T]+(?P<hour>\d\d?)(?P<rest>:\d\d(?::\d\d(?:[.,]\d+)?)?)"
    r"\s*(?P<half>[ap]m)?\s*(?P<zone>z|utc|[-+]\d\d:?\d\d)?)?"
)
_YEAR = r"(?P<year>\d{4}|\d\d)"
_EITHER_ORDER, *_ONE_ORDER = (
    re.compile(date + _CLOCK, re.IGNORECASE | re.ASCII)
    for date in (
        rf"(?P<first>\d\d?)[/-](?P<second>\d\d?)[/-]{_YEAR}",
        r"(?P<year>\d{4})[/.-](?P<month>\d\d?)[/.-](?P<day>\d\d?)",
        rf"(?P<day>\d\d?)\.(?P<month>\d\d?)\.{_YEAR}",
        rf"(?P<day>\d\d?)[ -](?P<month>[a-z]{{3,9}})[ -]{_YEAR}",
        rf"(?P<month>[a-z]{{3,9}}) (?P<day>\d\d?),? {_YEAR}",
    )
)
# Excel counts days. As Unix time, five digits would all fall in the first two days of 1970.
_EXCEL_DAYS = re.compile(r"[2-7]\d{4}(?:\.\d+)?", re.ASCII)
_EXCEL_EPOCH = datetime.fromisoformat("1899-12-30T00:00Z")


def is_day_first(dates: Iterable[str]) -> bool | None:
    """What a sample of dates shows about their order, if they agree."""
    orders = {_own_order(match) for date in dates if (match := _EITHER_ORDER.fullmatch(date))} - {None}
    return orders.pop() if len(orders) == 1 else None


def _own_order(date: re.Match[str]) -> bool | None:
    return True if int(date["first"]) > 12 else False if int(date["second"]) > 12 else None


def respell_date(cell: str, day_first: bool | None) -> str:
    """Anything else is returned as it is, for the parser to read or refuse."""
    if _EXCEL_DAYS.fullmatch(cell):
        return (_EXCEL_EPOCH + timedelta(milliseconds=round(float(cell) * 86_400_000))).isoformat()
    if match := _EITHER_ORDER.fullmatch(cell):
        day, month = match["first"], match["second"]
        order = _own_order(match) if day_first is None else day_first
        if order is None and int(day) != int(month):
            raise ValueError(f"in {cell} either the day or the month could be first; write it as YYYY-MM-DD")
        return _rfc3339(match, month, day) if order else _rfc3339(match, day, month)
    for pattern in _ONE_ORDER:
        if match := pattern.fullmatch(cell):
            return _rfc3339(match, match["month"], match["day"])
    return cell


def _rfc3339(date: re.Match[str], month: str, day: str) -> str:
    if (name := month[:3].lower()) in _MONTHS:
        month = str(_MONTHS.index(name) + 1)
    hour = int(date["hour"] or 0)
    if date["half"]:
        hour = hour % 12 + (12 if date["half"].lower() == "pm" else 0)
    year = date["year"] if len(date["year"]) == 4 else f"20{date['year']}"
    zone = (date["zone"] or "").upper().replace("UTC", "Z")
    return f"{year}-{month:0>2}-{day:0>2}T{hour:02}{date['rest'] or ':00'}{zone}"
