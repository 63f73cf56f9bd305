"""The promises that hold for any input, as one check. The tests and the fuzzer share it."""

import json

import almostjson


def _no_constant(name):
    raise AssertionError(f"{name} is not JSON")


def check_record(result, whole=True):
    """The rewrites are sorted, do not overlap, and turn the source into the text, which gives the value."""
    source = result.source
    done, end = (0, len(source)) if whole else result.span
    pieces = []
    for rewrite in result.rewrites:
        assert done <= rewrite.start <= rewrite.end <= end
        assert rewrite.original == source[rewrite.start : rewrite.end]
        assert rewrite.original != rewrite.replacement or rewrite.risk != "safe"  # it may only record a doubt
        pieces += [source[done : rewrite.start], rewrite.replacement]
        done = rewrite.end
    assert "".join(pieces) + source[done:end] == result.text
    assert json.dumps(json.loads(result.text, parse_constant=_no_constant)) == json.dumps(result.value)


def check(text, **options):
    """The result, or None for a refusal. Any other exception escapes."""
    try:
        strict = [json.loads(text, parse_constant=_no_constant)]
    except (ValueError, AssertionError, RecursionError):
        strict = []
    try:
        result = almostjson.repair(text, **options)
    except almostjson.RepairError as error:
        assert not strict, "valid JSON was refused"
        assert 0 <= error.pos <= len(text)
        return None
    check_record(result)
    assert bool(result.rewrites) != bool(strict)
    return result
