"""The action that dates.lark names."""

import datetime


def iso_date(year: int, month: int, day: int) -> str:
    return datetime.date(year, month, day).isoformat()
