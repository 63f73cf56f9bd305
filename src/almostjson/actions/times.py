"""The `//@ action`s that write Python's dates, times and durations as pydantic does, in ISO 8601."""

from __future__ import annotations

import datetime
import re

_DAYS_IN_A_YEAR = 365


def moment(found: re.Match[str]) -> str:
    """A date, a time or both."""
    fields = map(int, found["fields"].split(","))
    if found["type"] == "date":
        return datetime.date(*fields).isoformat()
    build = getattr(datetime, found["type"])
    written: str = build(*fields, tzinfo=_zone(found), fold=int(bool(found["fold"]))).isoformat()
    return re.sub(r"\+00:00$", "Z", written)


def timestamp(found: re.Match[str]) -> str:
    shift = found["shift"] or ""
    zone = "Z" if shift == "+0000" else shift and f"{shift[:3]}:{shift[3:]}"
    return f"{found['day']}T{found['time']}{zone}"


def _zone(found: re.Match[str]) -> datetime.tzinfo | None:
    if found["zone"]:
        from zoneinfo import ZoneInfo

        return ZoneInfo(found["zone"])
    if found["clock"]:
        return datetime.time.fromisoformat(f"00:00{found['clock']}").tzinfo
    if found["hours"]:
        days, hours, minutes = -bool(found["west"]), int(found["hours"]), int(found["minutes"])
        return datetime.timezone(datetime.timedelta(days, hours=hours, minutes=minutes))
    if found["offset"]:
        return datetime.timezone(_timedelta(found["offset"]))
    if found["seconds"] or found["utc"]:
        return datetime.timezone(datetime.timedelta(seconds=int(found["seconds"] or 0)))
    return None


def _timedelta(arguments: str) -> datetime.timedelta:
    units = {unit: int(count) for unit, count in re.findall(r"([a-z]+)=(-?\d+)", arguments)}
    return datetime.timedelta(**units) if units else datetime.timedelta(*map(int, arguments.split(",")))


def duration(found: re.Match[str]) -> str:
    signed = _timedelta(found["units"])
    length = abs(signed)
    years, days = divmod(length.days, _DAYS_IN_A_YEAR)
    minutes, seconds = divmod(length.seconds, 60)
    hours, minutes = divmod(minutes, 60)
    fraction = f"{seconds}.{length.microseconds:06}".rstrip("0").rstrip(".")
    date = _units(Y=str(years), D=str(days))
    time = _units(H=str(hours), M=str(minutes), S=fraction) if length else "0S"
    return f"{'-' if signed.days < 0 else ''}P{date}{'T' if time else ''}{time}"


def _units(**counts: str) -> str:
    return "".join(count + unit for unit, count in counts.items() if count != "0")
