import marshal
import re

import pytest

from almostjson.precompile import program_of
from almostjson.text import regexes

COUNTS_COMPILING = """
import re, almostjson
compile, characters = re.compile, []
re.compile = lambda regex, *flags: characters.append(len(regex)) or compile(regex, *flags)
result = almostjson.repair('Here it is: {"a": "she said "no" twice", b: [1 2} I hope that helps.')
print(result.risk, result.text, sum(characters), sep="\\n")
"""


@pytest.mark.parametrize(
    "regex", ["a", r"(?i)(?P<word>\w+)(,)?\s*(?P=word)", "[，、]|(?<!x)😀{2,}", "(?x) a b"]
)
def test_a_stored_program_is_what_re_compiles(regex):
    loaded, compiled = (
        regexes.loaded(regex, marshal.loads(marshal.dumps(program_of(regex)))),
        re.compile(regex),
    )
    assert (loaded, loaded.groups, loaded.groupindex) == (compiled, compiled.groups, compiled.groupindex)


def test_groups_keep_their_names():
    regex = "(?P<one>a)(b)?(?P<three>c)?"
    assert regexes.loaded(regex, program_of(regex)).match("ac").lastgroup == "three"


def test_the_file_spares_compiling_and_changes_no_answer(copy):
    copy.run("-m", "almostjson.precompile")
    (file,) = copy.package.glob(f"text/regexes.{regexes.TAG}.bin")
    *answer, few = copy.run("-c", COUNTS_COMPILING).splitlines()
    whole = file.read_bytes()
    for damaged in (b"", whole[: len(whole) // 2], marshal.dumps((0, {}))):
        file.write_bytes(damaged)
        *same, many = copy.run("-c", COUNTS_COMPILING).splitlines()
        assert same == answer
        assert int(few) * 20 < int(many)
