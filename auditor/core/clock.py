"""Times are whole microseconds since the Unix epoch. Nothing here reads a clock."""

import re
from datetime import UTC, datetime, timedelta

SECOND = 1_000_000
MINUTE = 60 * SECOND
HOUR = 60 * MINUTE
DAY = 24 * HOUR
# Senders' clocks run a little ahead; beyond this an event is dated in the future.
CLOCK_SKEW = 5 * MINUTE
# More than any wrong time zone. An event that is older when it arrives is more likely from the past.
SLOWEST_CLOCK = DAY

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_UNITS = {"s": SECOND, "m": MINUTE, "h": HOUR, "d": DAY, "w": 7 * DAY}
_NUMBER = re.compile(r"-?\d+(\.\d+)?(E\+?\d+)?")
_DURATION_PART = re.compile(r"(\d+(?:\.\d+)?)\s*([smhdw])(?:ec(?:ond)?|in(?:ute)?|our|r|ay|eek)?s?\s*")


def keeps_pace(arrivals: int, lags: int) -> bool:
    """Given the ranges of each: a wrong clock stays equally far behind, where the past is loaded faster."""
    return arrivals >= SECOND and lags < arrivals / 2


def from_datetime(moment: datetime) -> int:
    """A time without a zone is taken as UTC."""
    since = (moment if moment.tzinfo else moment.replace(tzinfo=UTC)) - _EPOCH
    return since.days * DAY + since.seconds * SECOND + since.microseconds


def to_datetime(time: int) -> datetime:
    return _EPOCH + timedelta(microseconds=time)


def to_rfc3339(time: int) -> str:
    return to_datetime(time).isoformat().replace("+00:00", "Z")


# A day's margin, so that every time can be shown in every zone.
EARLIEST = from_datetime(datetime.min.replace(tzinfo=UTC)) + DAY
LATEST = from_datetime(datetime.max.replace(tzinfo=UTC)) - DAY


def parse_time(value: object) -> int:
    """Read RFC 3339, or Unix time in s, ms, µs or ns, told apart by size."""
    try:
        time = _microseconds(value)
        return time if EARLIEST <= time <= LATEST else max(EARLIEST, min(LATEST, time))
    except (ValueError, OverflowError):
        raise ValueError("expected RFC 3339, such as 2026-03-01T12:00:00Z, or Unix time") from None


def _microseconds(value: object) -> int:
    if isinstance(value, datetime):
        return from_datetime(value)
    if isinstance(value, str):
        text = value.strip().upper()
        if ":" in text or not _NUMBER.fullmatch(text):
            return from_datetime(datetime.fromisoformat(text.removesuffix(" UTC")))
        value = int(text) if text.isdecimal() else float(text)
    if isinstance(value, bool) or not isinstance(value, int | float):
        raise ValueError
    for below, factor in ((1e11, SECOND), (1e14, 1000), (1e17, 1)):
        if abs(value) < below:
            return round(value * factor)
    return int(value) // 1000


def parse_duration(text: str) -> int:
    """Read `90s`, `15m`, `1h30m` or `2 days`. A bare number is seconds."""
    text = text.strip().lower()
    if text.isdecimal():
        return int(text) * SECOND
    if not text or _DURATION_PART.sub("", text):
        raise ValueError("expected a duration such as 90s, 15m, 6h or 2d")
    return round(sum(float(number) * _UNITS[unit] for number, unit in _DURATION_PART.findall(text)))
