"""What the text of a string may stand for. Always the whole text, never a part of it."""

from __future__ import annotations

import re
import unicodedata
from functools import lru_cache

_LONGEST_NAME = 200

BOOLEANS = {"true": True, "false": False}
BOOLEAN_WORDS = {
    **dict.fromkeys(("true", "yes", "y", "on", "1"), True),
    **dict.fromkeys(("false", "no", "n", "off", "0"), False),
}
NULL_WORDS = frozenset({"", "null", "none", "nil", "n/a"})
# Other names for JSON's types, from Python, Java and Go. Case does not count.
TYPE_ALIASES = {
    **dict.fromkeys(("int", "long", "int32", "int64"), "integer"),
    **dict.fromkeys(("float", "double", "float32", "float64"), "number"),
    **dict.fromkeys(("list", "tuple"), "array"),
    **dict.fromkeys(("dict", "map"), "object"),
    "str": "string",
    "bool": "boolean",
    "none": "null",
}

# Marks that only join words. Those at an end (`A-`) or between digits (`1.5`) carry meaning.
_SEPARATOR = re.compile(r"(?<=[^\W\d_])[\s_.-]+(?=[^\W_])|(?<=\d)[\s_.-]+(?=[^\W\d_])")
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[^\W\d_A-Za-z]+")
_DECORATED = re.compile(r"""(?P<mark>['"`]|\*\*|)(?P<word>.*[^\W\d])(?P=mark)[.!]?""")
_LIST_MARK = re.compile(r"[,;|\n，、；]|\s(?:and|or|[&/+•])\s|^\s*[\[{]", re.IGNORECASE)

PLAIN_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:[eE][+-]?[0-9]+)?")
_CURRENCY = r"(?:(?:US|CA|AU|NZ|HK|[ACRS])?\$|[£¤¥₠-₿฿＄￡￥￦])"
_AMOUNT = re.compile(
    rf"""
    (?P<sign> [-+−] )?
    (?P<before> {_CURRENCY} \s? (?(sign) | (?P<late_sign> [-−] )? ) )?
    (?P<digits> [\d.] (?: [\d.,'’_\s]* [\d.] )? )
    (?(before) | (?P<after> \s? {_CURRENCY} )? )
    """,
    re.VERBOSE,
)
_WITH_POINT = re.compile(
    r"""
    (?P<whole> \d*
             | (?!0) \d{1,3} (?P<mark> [,'’_\u00a0\u202f] ) \d{3} (?: (?P=mark) \d{3} )*
             | (?!0) \d{1,2} (?: ,\d\d )+ ,\d{3}   # lakhs and crores
    )
    (?: \. (?P<fraction> \d+ ) )?
    """,
    re.VERBOSE,
)
_WITH_COMMA = re.compile(r"(?P<whole>\d+|(?P<grouped>(?!0)\d{1,3}(?:[.\s]\d{3})+)),(?P<fraction>\d\d?)")
THOUSANDS_OR_FRACTION = re.compile(r"-?[1-9]\d{0,2}[.,]\d{3}")


@lru_cache(maxsize=1024)
def _folded(name: str) -> str:
    return _SEPARATOR.sub("", unicodedata.normalize("NFC", name).strip().strip("_")).casefold()


def spelling_of(name: str) -> str:
    """What `roomId`, `room_id` and `Room ID` have in common."""
    return _folded(name) if len(name) < _LONGEST_NAME else name


def words_in(name: str) -> list[str]:
    """`validation` and `errors` for `validationErrors` and `VALIDATION_ERRORS`."""
    return [word.casefold() for word in _WORD.findall(name)]


def undecorated(text: str) -> str:
    """`paid` for `paid.`, `'paid'` and `**paid**`."""
    decorated = _DECORATED.fullmatch(text)
    return decorated["word"] if decorated else text


def may_be_a_list(text: str) -> bool:
    return _LIST_MARK.search(text.strip()) is not None


def formatted_number(text: str) -> str | None:
    """The JSON for `1,234`, `$12.50` or `1.234,50 €`. None if it has two readings, like `12%` or `1,23`."""
    amount = _AMOUNT.fullmatch(text)
    if not amount:
        return None
    digits, is_money = amount["digits"], amount["before"] or amount["after"]
    if THOUSANDS_OR_FRACTION.fullmatch(digits) and (amount["after"] or (is_money and "." in digits)):
        return None
    parts = _WITH_POINT.fullmatch(digits)
    if not parts:
        parts = _WITH_COMMA.fullmatch(digits)
        if not (parts and (is_money or parts["grouped"])):
            return None
    whole, fraction = (_ascii_digits(parts[name] or "") for name in ("whole", "fraction"))
    sign = "" if (amount["sign"] or amount["late_sign"]) in (None, "+") else "-"
    return sign + (whole.lstrip("0") or "0") + (fraction and f".{fraction}")


def _ascii_digits(text: str) -> str:
    return "".join(str(unicodedata.decimal(character, "")) for character in text)
