"""Coverage-guided fuzzing. Usage: fuzz.py -max_total_time=300, or any other libFuzzer flags."""

import sys
from contextlib import suppress

import atheris

with atheris.instrument_imports(include=["almostjson"]):
    import almostjson
    import almostjson.parser.reader
    import almostjson.parser.recovery
    import almostjson.reply.choice
    import almostjson.reply.records
    from almostjson.dialect import NAMES

from tests.support.damage import PIECES
from tests.support.promises import check, check_record


def one_input(data):
    if not data:
        return
    dialect = "llm" if data[0] % 2 else NAMES[data[0] // 2 % len(NAMES)]
    # Bytes above 127 stand for pieces that mutation alone seldom spells.
    text = "".join(chr(byte) if byte < 128 else PIECES[byte % len(PIECES)] for byte in data[1:])
    try:
        check(text, dialect=dialect)
        with suppress(almostjson.RepairError):
            for result in almostjson.repair_all(text, dialect=dialect):
                check_record(result, whole=False)
    except Exception:
        print(f"\n{dialect}: {text!a}", file=sys.stderr)
        raise


if __name__ == "__main__":
    atheris.Setup(
        [sys.argv[0], "-max_len=120", "-len_control=0", "-timeout=10", "-rss_limit_mb=1000", *sys.argv[1:]],
        one_input,
    )
    atheris.Fuzz()
