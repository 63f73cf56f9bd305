"""A match that is called final stays as it is, however the text goes on."""

import re
from itertools import product

import pytest

from almostjson.text.partial import is_final, partial

TEXTS = ["".join(letters) for length in range(6) for letters in product("ab \n", repeat=length)]


@pytest.mark.parametrize(
    "regex",
    [
        *("ab", "a|ab", "a+b?", "a{2,3}", "(?:ab)*a", "(?s:.*?)b", r"a\b", "a$", r"b*\Z", "(?i:A)[^a]"),
        *(
            "a(?=b+ )",
            "a(?!b+ )b",
            "(?<!a)b(?<=bb)a",
            r"([ab]{1,2}) \1",
            "(?!(?!a)b).(?:a|(?=b))b",
            "a(?!)|b",
        ),
    ],
)
def test_a_final_verdict_never_changes(regex):
    pattern, finals = re.compile(regex), 0
    for text, pos in product(TEXTS, (0, 1)):
        whole = pattern.match(text, pos)
        for end in range(pos, len(text)):
            found = partial(pattern).match(text[:end], pos)
            if not found or is_final(found):
                finals += 1
                assert (found and found.span()) == (whole and whole.span()), (text, end)
    assert finals


@pytest.mark.parametrize(("regex", "text"), [("ab", "ab"), ("(?s:.*?)b", "aab"), ("a{2}", "aa"), ("ab", "b")])
def test_it_waits_no_longer_than_it_must(regex, text):
    found = partial(re.compile(regex)).match(text)
    assert not found or is_final(found)
