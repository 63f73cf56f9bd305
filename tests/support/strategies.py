"""Hypothesis strategies: values, values written in a mix of dialects, and noise."""

import json
import keyword

from hypothesis import strategies as st

from tests.support.damage import PIECES

TRICKY = st.text(" ab1\"'\\/\n\t{}[],:#“”，é😀`", max_size=10)
STRINGS = st.text(max_size=8) | TRICKY
SCALARS = (
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | STRINGS
)


def _containers(children):
    return st.lists(children, max_size=4) | st.dictionaries(STRINGS, children, max_size=4)


CONTAINERS = _containers(st.recursive(SCALARS, _containers, max_leaves=12))
NOISE = st.text(max_size=30) | st.lists(st.sampled_from(PIECES), max_size=25).map("".join)


def _string(draw, text):
    spellings = [json.dumps(text), json.dumps(text, ensure_ascii=False), repr(text), f"u{text!r}"]
    if text.isalnum():
        spellings += [f"“{text}”", f"`{text}`", f"'''{text}'''", f'"{text[:1]}" + "{text[1:]}"']
    return draw(st.sampled_from(spellings))


def _write(draw, value):
    def pick(*choices):
        return draw(st.sampled_from(choices))

    def gap():
        return pick("", "", " ", "\n", "\r\n", " /* c */ ", " // c\n", " # c\n", "\u00a0", "\u200b")

    def key(name):
        return (
            name
            if name.isascii() and name.isidentifier() and not keyword.iskeyword(name) and pick(True, False)
            else pick(json.dumps(name), repr(name))
        )

    if isinstance(value, str):
        return _string(draw, value)
    if type(value) is int:
        return pick(str(value), hex(value), f"{value:_}", f"{value:+}")
    if not isinstance(value, (list, dict)):
        return pick(json.dumps(value), repr(value))
    if isinstance(value, dict):
        entries = [f"{key(name)}{pick(':', '：')}{gap()}{_write(draw, item)}" for name, item in value.items()]
        opener, closer = pick("{}", "{}", "｛｝")
    else:
        entries = [_write(draw, item) for item in value]
        opener, closer = pick("[]", "[]", "()", "［］")
    commas = [pick(",", ",", "，", ",,", "\n") if closer != ")" else "," for _ in entries[1:]]
    commas.append("," if closer == ")" else pick("", ","))
    return (
        opener
        + gap()
        + "".join(entry + comma + gap() for entry, comma in zip(entries, commas, strict=False))
        + closer
    )


@st.composite
def written(draw):
    """A value, and one of the many ways to write it."""
    value = draw(CONTAINERS)
    return value, _write(draw, value)
