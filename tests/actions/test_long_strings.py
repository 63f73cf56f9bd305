"""A string with very many escapes is read in pieces, which must part no escape."""

import json

import pytest

from almostjson import repair

UNITS = {  # as written, and as meant
    "escapes and raw line ends": ('a\\"\\u00e9 \\\\x\r\n', 'a"é \\x\n'),
    "pairs of surrogates": ("\\ud83d\\ude00\t", "😀\t"),
    "commands": ("\\alpha + \\gamma\n", "\\alpha + \\gamma\n"),
}


@pytest.mark.parametrize("shift", range(7))
@pytest.mark.parametrize("kind", UNITS)
def test_no_escape_is_parted(kind, shift):
    written, meant = UNITS[kind]
    result = repair(f'["{"." * shift * 5}{written * (7000 + shift)}"]')
    assert result.value == json.loads(result.text) == ["." * shift * 5 + meant * (7000 + shift)]


def test_a_valid_one_is_left_alone():
    value = ['say "x"\n\\' * 40_000]
    result = repair(json.dumps(value)[:-1] + ",]")
    assert (result.value, [each.rule for each in result.rewrites]) == (value, ["trailing-comma"])
